"""Beta diversity: how much each two samples differ."""

from typing import Literal

import numpy as np
from pydantic import Field

from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.distances import as_bray_curtis, euclidean, jaccard, manhattan_rows
from core.study.phylogeny import branch_shares, on_tree
from core.study.transforms import clr

Distance = Literal["bray-curtis", "jaccard", "aitchison", "unweighted-unifrac", "weighted-unifrac"]
DISTANCE_TITLES: dict[Distance, str] = {
    "bray-curtis": "Bray–Curtis",
    "jaccard": "Jaccard",
    "aitchison": "Aitchison",
    "unweighted-unifrac": "unweighted UniFrac",
    "weighted-unifrac": "weighted UniFrac",
}
MAX_SAMPLES = 3000
_ROWS_PER_TASK = 32


class DistanceParams(Params):
    distance: Distance = Field("bray-curtis", title="Distance")
    """How two samples are compared. Bray–Curtis uses the taxa's shares, Jaccard their presence, and
    Aitchison their log ratios. The two UniFracs also use the phylogenetic tree."""


def measurable(dataset: Dataset, distance: Distance) -> Dataset:
    """Return the part of a study that a distance can use, or say why there is none."""
    return on_tree(dataset, "UniFrac")[0] if distance.endswith("unifrac") else dataset


def distance_matrix(dataset: Dataset, distance: Distance, context: Context) -> Floats:
    """Return samples × samples. The caller keeps the samples to `MAX_SAMPLES`."""
    if distance == "bray-curtis":
        return as_bray_curtis(_manhattan(dataset.shares(), context), dataset.shares())
    if distance == "jaccard":
        return jaccard(dataset.values > 0, np.ones(dataset.n_taxa))
    if distance == "aitchison":
        return euclidean(dataset.with_taxa(dataset.prevalence > 0).transformed(clr))
    shares, lengths = branch_shares(*on_tree(dataset, "UniFrac"))
    if distance == "unweighted-unifrac":
        return jaccard(shares > 0, lengths)
    return _manhattan(shares * lengths, context)


def _manhattan(values: Floats, context: Context) -> Floats:
    values, distances = np.ascontiguousarray(values), np.zeros((len(values), len(values)))

    def measure(first: int) -> None:
        manhattan_rows(values, first, min(first + _ROWS_PER_TASK, len(values)), distances)
        context.progress(0.5 * (first / len(values)) ** 2, "Comparing samples")

    context.map(measure, range(0, len(values), _ROWS_PER_TASK))
    return distances
