"""Distances between samples, their map by PCoA or NMDS, and PERMANOVA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core.analyses.overview.permanova import Permanova, permanova
from core.analyses.overview.settings import AXES, OrdinationParams
from core.analyses.overview.terms import find_terms
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.numerics.distances import axis_signs, principal_coordinates
from core.numerics.nmds import nmds
from core.study.distances import (
    DISTANCE_TITLES,
    MAX_SAMPLES,
    DistanceParams,
    distance_matrix,
    measurable,
)

TASK = "Similarity"
_MOST_FOR_RESTARTS, _RESTARTS = 300, 10
_COLLAPSED = 0.03
_STRESS = {
    0.005: "but some samples lie so far from the rest that these shrink to a point; use PCoA",
    0.1: "so it keeps the order of the distances well",
    0.2: "so it keeps the order of the distances fairly well",
    np.inf: "so it keeps the order of the distances poorly",
}


@dataclass(frozen=True)
class Ordination:
    """Up to `MAX_SAMPLES` samples on their principal coordinates and, if asked for, by NMDS."""

    coordinates: pd.DataFrame
    explained: Floats
    of_samples: int
    permanova: Permanova | None = None
    nmds: pd.DataFrame | None = None
    stress: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """The result in a few sentences."""
        return " ".join([*([self.permanova.summary] if self.permanova else []), self.map_summary()])

    def map_summary(self, axes: Sequence[int] = (0, 1)) -> str:
        share = self.explained[sorted(set(axes))].sum()
        text = f"The two axes show {share:.0%} of the differences between samples."
        if self.nmds is not None and self.stress is not None:
            radii = np.hypot(*(self.nmds - self.nmds.median()).to_numpy().T)
            stress = self.stress * (np.quantile(radii, 0.9) > _COLLAPSED * radii.max())
            verdict = next(words for limit, words in _STRESS.items() if stress < limit)
            text = f"The map has a stress of {self.stress:.3f}, {verdict}."
        if len(self.coordinates) < self.of_samples:
            text += f" A random {len(self.coordinates):,} of the {self.of_samples:,} are used."
        return text


def _pcoa(
    dataset: Dataset, params: DistanceParams, context: Context
) -> tuple[Ordination, Ints, Floats]:
    if dataset.n_samples < 3:
        raise InputError("Comparing samples needs at least 3 of them. Add samples.")
    rows = np.sort(context.rng.permutation(dataset.n_samples)[:MAX_SAMPLES])
    distances = distance_matrix(dataset.with_samples(rows), params.distance, context)
    if distances.max() < 1e-12:
        raise InputError(
            f"All samples are the same by {DISTANCE_TITLES[params.distance]} distance. Choose a "
            "lower rank, or another distance."
        )
    axes, explained = principal_coordinates(distances, min(AXES, len(rows) - 1))
    return (
        Ordination(
            _framed(axes, dataset.metadata.index[rows], "pcoa"), explained, dataset.n_samples
        ),
        rows,
        distances,
    )


PCOA = Analysis("pcoa", _pcoa, DistanceParams)


def _framed(axes: Floats, samples: pd.Index, name: str) -> pd.DataFrame:
    axes = axes * axis_signs(axes)
    return pd.DataFrame(axes, samples, [f"{name}{n + 1}" for n in range(axes.shape[1])])


def _nmds(dataset: Dataset, params: DistanceParams, context: Context) -> tuple[pd.DataFrame, float]:
    found, rows, distances = context.run(PCOA, dataset, params)
    context.progress(0.55, "Placing samples")
    restarts = context.rng.normal(
        size=(_RESTARTS * (len(rows) <= _MOST_FOR_RESTARTS), len(rows), 2)
    )
    fits = context.map(partial(nmds, distances), [found.coordinates.to_numpy()[:, :2], *restarts])
    axes, stress = min(fits, key=lambda fit: fit[1])
    return _framed(axes, found.coordinates.index, "nmds"), stress


NMDS = Analysis("nmds", _nmds, DistanceParams)


def _ordination(dataset: Dataset, params: OrdinationParams, context: Context) -> Ordination:
    context = context.task(TASK)
    context.progress(0.02, "Comparing samples")
    dataset = measurable(replace(dataset, notes=()), params.distance)
    plain, distance = replace(dataset.bare(), found_design=None), DistanceParams.part_of(params)
    found, rows, distances = context.run(PCOA, plain, distance)
    found = replace(found, notes=dataset.notes)
    if params.ordination == "nmds":
        places, stress = context.run(NMDS, plain, distance)
        found = replace(found, nmds=places, stress=stress)
    if params.outcome is None:
        return found
    context.progress(0.7, "Shuffling")
    terms = find_terms(dataset.with_samples(rows), params)
    return replace(found, permanova=permanova(distances, terms, params, context))


ORDINATION = Analysis("ordination", _ordination, OrdinationParams)
