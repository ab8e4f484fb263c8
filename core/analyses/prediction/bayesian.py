"""Fit Bayesian neural networks, and judge whether their chains converged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri, softmax

from core.analyses.prediction.learners import Fit, plain_forest
from core.analyses.prediction.parts import AsinhScaler, Bayesian
from core.analyses.prediction.rows import Rows
from core.analyses.prediction.settings import Pipeline
from core.base.analysis import Context
from core.base.arrays import Floats, Ints
from core.numerics.convergence import r_hat
from core.numerics.device import on_device

CHAINS, MOST_R_HAT = 4, 1.05
MOST_INPUTS = {"small": 200, "paper": 100}
_KEPT = {"small": 200, "paper": 25}
_UNITS, _PAPER_LAYERS, _PAPER_WIDTH = 16, 5, 3


@dataclass(frozen=True)
class Sampling:
    """How one network's chains behaved.

    Attributes:
        r_hat: That of each prediction for the training rows.
        trace: Chains × draws of the prediction whose R-hat is worst.
    """

    r_hat: Floats
    trace: Floats
    acceptance: float
    divergence: float
    device: str


def fit_networks(
    folds: Sequence[Rows], pipeline: Pipeline, context: Context
) -> list[tuple[Fit, Sampling]]:
    """Sample small networks all at once, and the paper's large ones one after another."""
    batches = [folds] if pipeline.network == "small" else [[rows] for rows in folds]
    fits = []
    for number, batch in enumerate(batches):
        fits += _fit_batch(batch, pipeline, context, number / len(batches), 1 / len(batches))
    return fits


def _fit_batch(
    folds: Sequence[Rows], pipeline: Pipeline, context: Context, done: float, share: float
) -> list[tuple[Fit, Sampling]]:
    from core.analyses.prediction.posterior import Posterior

    reads = [_screened(rows, MOST_INPUTS[pipeline.network], context.rng) for rows in folds]
    scalers = [
        AsinhScaler.learned(rows.values[rows.is_real][:, read])
        for rows, read in zip(folds, reads, strict=True)
    ]
    even = [
        replace(rows, values=scaler(rows.values[:, read]))
        for rows, read, scaler in zip(folds, reads, scalers, strict=True)
    ]
    hidden = (
        [_UNITS] if pipeline.network == "small" else [_PAPER_WIDTH * len(reads[0])] * _PAPER_LAYERS
    )
    seed = int(context.rng.integers(2**63))

    def report(fraction: float) -> None:
        context.progress(done + share * fraction, "Warming up" if fraction < 1 / 3 else "Sampling")

    def work(device: str) -> list[tuple[Bayesian, float, float]]:
        posterior = Posterior(even, hidden, CHAINS, device)
        chains = posterior.sampled(seed, pipeline.iterations, _KEPT[pipeline.network], report)
        found = []
        for fold, (read, scaler) in enumerate(zip(reads, scalers, strict=True)):
            own = slice(fold * CHAINS, (fold + 1) * CHAINS)
            pairs, relevance, noise = posterior.network(
                chains.draws[:, own].transpose(0, 1).flatten(0, 1)
            )
            layers = [np.concatenate([b.mT.numpy(), w.mT.numpy()], axis=1) for b, w in pairs]
            layers[0] = layers[0][:, : 1 + len(read)]
            part = Bayesian(
                read,
                scaler,
                tuple(layers),
                relevance[:, : len(read)].numpy(),
                noise.flatten().numpy(),
            )
            found.append(
                (part, float(chains.acceptance[own].mean()), float(chains.divergence[own].mean()))
            )
        return found

    found, device = on_device(pipeline.device, work)
    return list(map(partial(_judged, device), folds, found))


def _screened(rows: Rows, most: int, rng: np.random.Generator) -> Ints:
    """Of too many inputs, keep those that matter most to a forest."""
    size = rows.values.shape[1]
    if size <= most:
        return np.arange(size)
    return np.sort(
        np.argsort(-plain_forest(rows, rng).parts[0].importance(size), kind="stable")[:most]
    )


def _judged(device: str, rows: Rows, found: tuple[Bayesian, float, float]) -> tuple[Fit, Sampling]:
    part, acceptance, divergence = found
    draws = part.draws(rows.values, not rows.n_classes)
    by_chain = draws[:, rows.is_real].reshape(CHAINS, len(draws) // CHAINS, -1)
    r_hats = r_hat(by_chain)
    sampling = Sampling(r_hats, by_chain[:, :, r_hats.argmax()], acceptance, divergence, device)
    choice = (
        f"a network of {' × '.join(str(layer.shape[2]) for layer in part.layers[:-1])} units "
        f"on {len(part.read):,} inputs"
    )
    return Fit((part,), (1.0,), _left_out(part, draws, rows), choice), sampling


def _left_out(part: Bayesian, draws: Floats, rows: Rows) -> Floats:
    """Predict each row as if it had been left out, weighting a draw by its inverse likelihood."""
    if rows.n_classes:
        chance = (draws * rows.targets).sum(axis=2) + (rows.n_classes == 2) * (
            1 - rows.targets[:, 0]
        ) * (1 - draws[:, :, 0])
        surprise = -np.log(np.maximum(chance, 1e-12))
    else:
        noise = part.noise[:, None]
        surprise = ((draws[:, :, 0] - rows.outcome) / noise) ** 2 / 2 + np.log(noise)
    return np.einsum("dr,dro->ro", softmax(surprise, axis=0), draws)


def predictive_interval(part: Bayesian, values: Floats, is_number: bool) -> Floats:
    """Return the 95% ends × rows × outputs: of a probability, or of a new measurement."""
    draws = part.draws(values, is_number)
    if is_number:
        spread_out = (np.arange(1, len(draws) + 1) * (5**0.5 - 1) / 2) % 1
        draws = draws + (part.noise * ndtri(spread_out))[:, None, None]
    return np.quantile(draws, [0.025, 0.975], axis=0)
