"""Fit, calibrate, score and explain the classifiers, on samples already typed and split."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax

from core.analyses.state_types import perturbation
from core.analyses.state_types.classifiers import Classifier, Forest, NearestCentroid
from core.analyses.state_types.model import About, Evaluation, Inputs, Model
from core.analyses.state_types.reference import build_reference
from core.analyses.state_types.settings import CLASSIFIERS, FitParams
from core.analyses.state_types.split import HOLDOUT, TRAIN, TUNE, part_sizes
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, taxa_count
from core.models.composition import composition
from core.numerics.classification import (
    calibration_error,
    confusion_matrix,
    fit_inverse_temperature,
)
from core.study.filters import least_prevalence

TYPE, PART = "type", "part"
NETWORK_TASK, OTHERS_TASK = CLASSIFIERS["network"], "Forest and map"
TASKS = (NETWORK_TASK, OTHERS_TASK, perturbation.TASK)
MOST_TAXA = 2000
_DOMINANT_SHARE = 0.1


class ModelParams(FitParams):
    type_names: tuple[str, ...]
    min_prevalence: int | None


def _fit(dataset: Dataset, params: ModelParams, context: Context) -> Model:
    """The metadata is only `TYPE` and `PART`, as numbers."""
    context.task(NETWORK_TASK).progress(0, "Starting")
    from core.analyses.state_types.neural import train_network

    types, parts = (dataset.metadata[name].to_numpy() for name in (TYPE, PART))
    everything = composition(dataset)
    used = _usable_taxa(everything[parts == TRAIN], params.min_prevalence)
    shares = np.ascontiguousarray(everything[:, used], np.float32)
    train, tune, scored = (
        (shares[parts == part], types[parts == part])
        for part in (TRAIN, TUNE, HOLDOUT if HOLDOUT in parts else TUNE)
    )
    network_rng, others_rng = context.rng.spawn(2)

    def report(done: float, losses: Floats) -> None:
        context.task(NETWORK_TASK).progress(done, f"Epoch {len(losses)}", losses.tolist())

    def network() -> Any:
        trained = train_network(train, tune, params, network_rng, report)
        context.task(NETWORK_TASK).progress(1, "Done", trained.losses.tolist())
        return trained

    def others() -> Any:
        task = context.task(OTHERS_TASK)
        task.progress(0.05, "Growing trees")
        forest = Forest.fit(*train, params.class_weights, others_rng)
        task.progress(0.6, "Laying out the samples")
        reference = build_reference(*train, shares[parts != TRAIN], others_rng)
        task.progress(1, "Done")
        return forest, reference

    jobs: list[Callable[[], Any]] = [network, others]
    trained, (forest, reference) = context.map(lambda job: job(), jobs)
    centroid = NearestCentroid.fit(*train)
    fitted: list[Classifier] = [trained.network, forest, centroid]
    inverse_temperature = [
        fit_inverse_temperature(classifier.scores(tune[0]), tune[1]) for classifier in fitted
    ]
    probabilities = [
        softmax(c.scores(scored[0]) * s, axis=1)
        for c, s in zip(fitted, inverse_temperature, strict=True)
    ]
    n_types = len(params.type_names)
    explained = fitted[[*CLASSIFIERS].index(params.classifier)]
    evaluation = Evaluation(
        np.array(inverse_temperature, np.float32),
        np.array(
            [confusion_matrix(scored[1], p.argmax(axis=1), n_types) for p in probabilities],
            np.int32,
        ),
        np.array([calibration_error(p, scored[1]) for p in probabilities], np.float32),
        part_sizes(types, parts),
        trained.losses,
        perturbation.perturbation_falls(
            explained, *scored, params.repeats, context.task(perturbation.TASK)
        ),
        np.empty((0, 3), np.float32),
    )
    about = About(
        types=list(params.type_names),
        taxa=dict(zip(dataset.taxa, dataset.taxonomy.to_numpy(object).tolist(), strict=True)),
        ranks=dataset.taxonomy.columns.tolist(),
        classifier=params.classifier,
        device=trained.device,
        seed=context.seed,
    )
    inputs = Inputs(everything[parts == TRAIN].mean(axis=0, dtype=np.float32), used)
    return Model(about, inputs, trained.network, forest, centroid, reference, evaluation)


def _usable_taxa(shares: Floats, min_prevalence: int | None) -> Ints:
    """By default a rare taxon stays if it ever dominates, since it may define a rare type."""
    least = least_prevalence(len(shares), min_prevalence)
    usable = np.count_nonzero(shares, axis=0) >= least
    if min_prevalence is None:
        usable |= shares.max(axis=0) >= _DOMINANT_SHARE
    usable &= np.ptp(shares, axis=0) > 1e-9
    if usable.sum() < 2:
        raise InputError(
            f"Training needs 2 taxa that vary and occur in {least:,} training samples, and there "
            f"{'is' if usable.any() else 'are'} {taxa_count(int(usable.sum()))}. Lower the minimum "
            "prevalence, or choose a lower rank."
        )
    by_abundance = np.argsort(-shares.mean(axis=0), kind="stable")
    return by_abundance[usable[by_abundance]][:MOST_TAXA].astype(np.int32)


FIT = Analysis("state-type model", _fit, ModelParams)
