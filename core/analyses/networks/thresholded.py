"""The part that the plain correlations share: a transform, a test and a cut."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import betainc

from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.network import Network
from core.base.params import Fdr, Params
from core.numerics.false_discovery import discovery_cut
from core.numerics.normal_scores import normal_scores, scaled_reads
from core.numerics.random_matrix import random_matrix_threshold
from core.study.transforms import clr

_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "scaled": scaled_reads,
    "clr": clr,
    "scores": normal_scores,
}


class ThresholdParams(Params):
    transform: Literal["shares", "scaled", "clr", "scores"] = Field("shares", title="Transform")
    """How counts are transformed first. All shares fall when one taxon blooms, which the other
    choices undo. Use “scaled” for rank correlations, since clr and normal scores order the zeros by
    depth."""
    fdr: Fdr = 0.05
    cut: Literal["fdr", "random-matrix"] = Field("fdr", title="Cut")
    """Whether to keep every significant pair, or only those above a threshold that random matrix
    theory chooses."""
    threshold: float = Field(0, ge=0, le=1, title="Weakest correlation")
    """An edge also needs a correlation, positive or negative, at least this strong."""


def thresholded_network(
    correlate: Callable[[Floats], Floats],
    dataset: Dataset,
    params: ThresholdParams,
    context: Context,
) -> Network:
    """Keep the pairs whose correlation is significant by Student's t, and strong enough."""
    transform = _TRANSFORMS.get(params.transform)
    correlation = correlate(dataset.transformed(transform) if transform else dataset.shares())
    context.progress(0.4, "Testing")
    r = correlation[np.triu_indices(dataset.n_taxa, 1)]
    p_values = betainc((dataset.n_samples - 2) / 2, 0.5, 1 - r**2)
    rule = f"Correlations had to pass a false discovery rate of {params.fdr:g}"
    least = params.threshold
    if params.cut == "random-matrix":
        found, tested = random_matrix_threshold(correlation)
        least = max(least, found)
        rule += f", and the random-matrix threshold is {found:g}"
        rule += "" if tested else " (where too few taxa were left to test)"
    rule += f", and reach ±{params.threshold:g}." if params.threshold else "."
    kept = (p_values <= discovery_cut(p_values, params.fdr)) & (np.abs(r) >= least)
    return Network.from_tests(dataset.taxa, r, p_values, kept, rule)
