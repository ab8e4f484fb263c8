"""Cross-validation, in which each fold learns everything afresh from its own training samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analyses.prediction.bayesian import Sampling
from core.analyses.prediction.predictor import Trained, train_each
from core.analyses.prediction.settings import Pipeline
from core.analyses.prediction.target import OUTCOME
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.folds import bands, held_out_folds, shuffled_labels
from core.study.design.balance import balancing_weights


class FitParams(Params):
    pipeline: Pipeline
    n_classes: int


class ValidationParams(FitParams):
    folds: int
    repeats: int
    shuffled: bool = False


@dataclass(frozen=True)
class HeldOut:
    """Each sample's prediction in each repeat, by a model that never saw its subject.

    The folds depend only on the outcome, the subjects and the seed, so all pipelines share them.

    Attributes:
        truth, fold: Repeats × samples. Folds are numbered on through the repeats.
        weights: Repeats × samples: what each counts for in a score, so that no factor helps.
        predicted, low, high: Repeats × samples × classes, or × 1 for a number.
        inner_loss: For each fold, `Trained.inner_loss`.
    """

    truth: Floats | Ints
    fold: Ints
    weights: Floats
    predicted: Floats
    low: Floats
    high: Floats
    inner_loss: Floats
    samplings: tuple[Sampling, ...] = ()


def _validate(dataset: Dataset, params: ValidationParams, context: Context) -> HeldOut:
    outcome, subjects = dataset.metadata[OUTCOME].to_numpy(), dataset.design.subjects
    truths, folds = [], []
    for repeat in range(params.repeats):
        truth = shuffled_labels(outcome, subjects, context.rng) if params.shuffled else outcome
        strata = truth if params.n_classes else bands(truth, subjects, params.folds)
        folds += [
            (repeat, rows) for rows in held_out_folds(strata, subjects, params.folds, context.rng)
        ]
        truths.append(truth)

    def training_samples(number: int) -> Dataset:
        repeat, held = folds[number]
        return replace(
            dataset, metadata=dataset.metadata.assign(**{OUTCOME: truths[repeat]})
        ).with_samples(~held)

    def test(number: int, trained: Trained) -> tuple[Floats, float, Sampling | None]:
        unseen = replace(dataset, metadata=dataset.metadata.drop(columns=OUTCOME)).with_samples(
            folds[number][1]
        )
        return (
            trained.predictor.predict(unseen, params.pipeline),
            trained.inner_loss,
            trained.sampling,
        )

    tested = train_each(
        training_samples, len(folds), params.pipeline, params.n_classes, test, context
    )
    predicted = np.empty((3, params.repeats, dataset.n_samples, params.n_classes or 1))
    fold_of = np.empty((params.repeats, dataset.n_samples), int)
    for number, ((repeat, held), (found, _, _)) in enumerate(zip(folds, tested, strict=True)):
        predicted[:, repeat, held], fold_of[repeat, held] = found, number
    losses = np.array([loss for _, loss, _ in tested])
    samplings = tuple(sampling for _, _, sampling in tested if sampling)
    weights = np.array([balancing_weights(t, params.n_classes, dataset.design) for t in truths])
    middle, low, high = predicted
    return HeldOut(np.array(truths), fold_of, weights, middle, low, high, losses, samplings)


def _fit(dataset: Dataset, params: FitParams, context: Context) -> Trained:
    return train_each(
        lambda _: dataset, 1, params.pipeline, params.n_classes, lambda _, trained: trained, context
    )[0]


VALIDATION = Analysis("cross-validation", _validate, ValidationParams)
FINAL_FIT = Analysis("final model", _fit, FitParams)


def best_in_each_fold(runs: Sequence[HeldOut]) -> HeldOut:
    """Take each fold's predictions from the run that did best within its training samples."""
    picks = np.argmin([run.inner_loss for run in runs], axis=0)
    cells = (picks[runs[0].fold], *np.indices(runs[0].fold.shape))
    picked = {
        name: np.array([getattr(run, name) for run in runs])[cells]
        for name in ("predicted", "low", "high")
    }
    samplings = tuple(
        runs[pick].samplings[fold] for fold, pick in enumerate(picks) if runs[pick].samplings
    )
    return replace(runs[0], samplings=samplings, **picked)


def majority_baseline(like: HeldOut, n_classes: int) -> HeldOut:
    """Always predict the commonest class, or the mean of the fold's training samples."""
    predicted = np.zeros_like(like.predicted)
    runs = zip(like.truth, like.fold, like.weights, predicted, strict=True)
    for truth, folds, weights, guesses in runs:
        if n_classes:
            guesses[:, np.bincount(truth).argmax()] = 1
            continue
        for fold in np.unique(folds):
            guesses[folds == fold] = np.average(truth, weights=weights * (folds != fold))
    return replace(like, predicted=predicted, samplings=())
