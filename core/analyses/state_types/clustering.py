"""Define types by k-means, for a study that has none."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.base.params import Params
from core.models.composition import composition

TASK = "Defining types"
_MOST_TRIED = 10
_SILHOUETTE_SAMPLES = 2000
_MOST_TAXA = 500


class ClusterParams(Params):
    types: int | None
    smallest: int


@dataclass(frozen=True)
class Clusters:
    """Each sample's type, largest first, or -1 in a cluster too small to learn.

    Attributes:
        search: For each number of clusters tried: that number, its mean silhouette, and the share
            of the variance that remains within clusters.
    """

    types: Ints
    names: list[str]
    search: Floats
    chosen: int


def _cluster(dataset: Dataset, params: ClusterParams, context: Context) -> Clusters:
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.metrics import pairwise_distances, silhouette_score

    context = context.task(TASK)
    shares = composition(dataset)
    varied = np.argsort(-shares.var(axis=0), kind="stable")[:_MOST_TAXA]
    shares = shares[:, varied].astype(np.float32)
    seed = int(context.rng.integers(2**31))
    some = context.rng.permutation(len(shares))[:_SILHOUETTE_SAMPLES]
    distances = pairwise_distances(shares[some])
    most = min(len(np.unique(shares[some], axis=0)), len(shares) // params.smallest)
    if (params.types or 2) > most:
        raise InputError(
            f"These samples are too few or too alike for {params.types or 2} types of at least "
            f"{params.smallest} samples. Ask for fewer types, or add samples."
        )
    counts = sorted({*range(2, min(_MOST_TRIED, most) + 1), params.types or 2})

    def attempt(k: int) -> tuple[Ints, list[float]]:
        with threadpool_limits(1, "openmp"):
            fit = KMeans(k, n_init=5, random_state=seed).fit(shares)
        context.progress(k / counts[-1], f"{k} types")
        found = fit.labels_[some]
        width = silhouette_score(distances, found, metric="precomputed") if np.ptp(found) else -1
        return fit.labels_, [k, width, fit.inertia_ / len(shares) / shares.var(axis=0).sum()]

    labels, rows = zip(*context.map(attempt, counts), strict=True)
    search = np.array(rows, np.float32)
    learnable = np.array([np.sum(np.bincount(found) >= params.smallest) > 1 for found in labels])
    silhouettes = np.where(learnable, search[:, 1], -np.inf)
    best = counts.index(params.types) if params.types else int(silhouettes.argmax())
    if not learnable[best]:
        raise InputError(
            "k-means only splits a few outliers from one large type. Ask for more types, or work "
            "at a higher rank."
        )
    sizes = np.bincount(labels[best])
    types = np.full(len(shares), -1)
    names: list[str] = []
    for cluster in np.argsort(-sizes, kind="stable")[: np.sum(sizes >= params.smallest)]:
        members = labels[best] == cluster
        marker = varied[np.argmax(shares[members].mean(axis=0) - shares.mean(axis=0))]
        types[members] = len(names)
        names.append(f"{len(names) + 1}: {dataset.labels[marker]}")
    context.progress(1, "Done")
    return Clusters(types, names, search, counts[best])


CLUSTERS = Analysis("state-type clusters", _cluster, ClusterParams)
