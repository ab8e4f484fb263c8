"""Bray–Curtis distances between samples, their PCoA, and PERMANOVA."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analyses.overview.permanova import Permanova, permanova
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.base.params import Params
from core.numerics.distances import principal_coordinates
from core.study.distances import MAX_SAMPLES, distance_matrix
from core.study.groups import groups_of

TASK = "Similarity"


class OrdinationParams(Params):
    outcome: str | None = None


@dataclass(frozen=True)
class Ordination:
    """The first two principal coordinates of up to `MAX_SAMPLES` samples."""

    coordinates: pd.DataFrame
    explained: Floats
    of_samples: int
    permanova: Permanova | None = None

    @property
    def summary(self) -> str:
        """The result in a sentence or two."""
        sentence = (
            f"The two axes show {self.explained.sum():.0%} of the differences between samples."
        )
        if len(self.coordinates) < self.of_samples:
            sentence += f" A random {len(self.coordinates):,} of the {self.of_samples:,} are used."
        return f"{self.permanova.summary} {sentence}" if self.permanova else sentence


def _pcoa(dataset: Dataset, _params: Params, context: Context) -> tuple[Ordination, Ints, Floats]:
    if dataset.n_samples < 3:
        raise InputError("Comparing samples needs at least 3 of them. Add samples.")
    rows = np.sort(context.rng.permutation(dataset.n_samples)[:MAX_SAMPLES])
    distances = distance_matrix(dataset.with_samples(rows), "bray-curtis", context)
    if not distances.any():
        raise InputError("All samples have the same composition. Choose a lower rank.")
    axes, explained = principal_coordinates(distances)
    axes = axes * np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1)  # either sign is an answer
    coordinates = pd.DataFrame(axes, dataset.metadata.index[rows], ["pcoa1", "pcoa2"])
    return Ordination(coordinates, explained, dataset.n_samples), rows, distances


PCOA = Analysis("pcoa", _pcoa, Params)


def _ordination(dataset: Dataset, params: OrdinationParams, context: Context) -> Ordination:
    context = context.task(TASK)
    context.progress(0.02, "Comparing samples")
    plain = replace(dataset.bare(), found_design=None)
    ordination, rows, distances = context.run(PCOA, plain, Params())
    if params.outcome is None:
        return ordination
    groups = groups_of(dataset.metadata[params.outcome]).iloc[rows].rename(params.outcome)
    known = groups.notna().to_numpy()
    if not 1 < groups.nunique() < known.sum():
        return ordination
    context.progress(0.7, "Shuffling labels")
    design = dataset.design[rows[known]]
    found = permanova(distances[np.ix_(known, known)], groups[known], design, context)
    return replace(ordination, permanova=found)


ORDINATION = Analysis("ordination", _ordination, OrdinationParams)
