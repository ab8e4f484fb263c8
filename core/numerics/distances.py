"""Distances between samples, and what they show."""

import numpy as np
from numba import njit

from core.base.arrays import Flags, Floats, Ints


@njit(cache=True, nogil=True, fastmath=True)
def manhattan_rows(values: Floats, first: int, end: int, distances: Floats) -> None:
    """Fill in the Manhattan distances from rows `first` to `end` to all earlier rows.

    A block of rows stays in the processor's cache while the others stream past it, which makes
    this several times faster than SciPy's `pdist`, and lets blocks run side by side.
    """
    for b in range(end):
        for a in range(max(first, b + 1), end):
            difference = 0.0
            for column in range(values.shape[1]):
                difference += abs(values[a, column] - values[b, column])
            distances[a, b] = distances[b, a] = difference


def as_bray_curtis(manhattan: Floats, values: Floats) -> Floats:
    totals = values.sum(axis=1)
    return manhattan / np.maximum(totals[:, None] + totals, 1e-300)


def euclidean(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    products = centred @ centred.T
    squares = products.diagonal()
    return np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))


def jaccard(present: Flags, weights: Floats) -> Floats:
    """Return the weight of what only one of two rows has, as a share of what either has."""
    roots = present * np.sqrt(weights)
    shared = roots @ roots.T
    either: Floats = shared.diagonal()[:, None] + shared.diagonal() - shared
    return np.maximum(either - shared, 0) / np.maximum(either, 1e-300)


def gower_centred(distances: Floats) -> Floats:
    """Return the inner products that the distances imply, about the samples' centroid."""
    centred = np.square(distances) / -2
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


def principal_coordinates(distances: Floats, count: int = 2) -> tuple[Floats, Floats]:
    """Return the first axes of PCoA, and each one's share of the total variance."""
    from scipy.linalg import eigh  # slow to import

    centred = gower_centred(distances)
    variances, axes = eigh(centred, subset_by_index=(len(centred) - count, len(centred) - 1))
    variances = variances[::-1].clip(0)
    return axes[:, ::-1] * np.sqrt(variances), variances / centred.trace()


def axis_signs(axes: Floats) -> Ints:
    """Either sign of an axis is an answer. Choose the one with its furthest point positive."""
    return np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1)


def yue_clayton(first: Floats, second: Floats, elsewhere: Floats | float = 0.0) -> Floats:
    """Return Σpq / (Σp² + Σq² − Σpq) for each row p of `first` and each row q of `second`.

    `elsewhere` is each p's sum of squares over the taxa that have no column here.
    """
    products = first @ second.T
    squares = (np.square(first).sum(axis=1) + elsewhere)[:, None] + np.square(second).sum(axis=1)
    return products / np.maximum(squares - products, 1e-30)
