"""Least squares on many variables at once, for samples that may repeat a subject."""

import numpy as np
from scipy.sparse import csr_array

from core.base.arrays import Floats, Ints

_RANK_TOLERANCE = 1e-6
_MOST_LIKENESS = 0.95


def orthonormal(terms: Floats, beyond: Floats | None = None) -> Floats:
    """Return a basis of what some terms span, less what the basis `beyond` spans already."""
    scale = max(float(np.abs(terms).max(initial=0)), 1)
    basis, sizes, _ = np.linalg.svd(
        terms if beyond is None else residuals(terms, beyond), full_matrices=False
    )
    return basis[:, sizes > _RANK_TOLERANCE * scale]


def orthonormal_rows(rows: Floats, beyond: Floats) -> Floats:
    """Free each of many sets × rows × samples of a basis, and orthonormalise its rows in order."""
    rows = rows - rows @ beyond @ beyond.T
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.mT + 1e-9 * np.eye(rows.shape[1]))) @ rows


def with_intercept(terms: Floats) -> Floats:
    """Return an orthonormal basis of a constant and some terms."""
    return orthonormal(np.column_stack([np.ones(len(terms)), terms]))


def residuals(values: Floats, basis: Floats) -> Floats:
    """Return what an orthonormal basis leaves of each column."""
    return values - basis @ (basis.T @ values)


def residual_products(gram: Floats, basis: Floats) -> Floats:
    """Return the samples' inner products that an orthonormal basis leaves."""
    return residuals(residuals(gram, basis).T, basis)


def standardised(values: Floats) -> Floats:
    """Give each column mean 0 and variance 1. A constant one becomes 0."""
    deviation = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(deviation > 1e-9, deviation, np.inf)


def group_sums(values: Floats, groups: Ints) -> Floats:
    """Return groups × columns. Groups are numbered from 0, with none left out."""
    size = len(groups)
    return csr_array((np.ones(size), (groups, np.arange(size)))) @ values


def group_means(values: Floats, groups: Ints) -> Floats:
    return group_sums(values, groups) / np.bincount(groups)[:, None]


def intraclass_correlation(left: Floats, groups: Ints, basis: Floats) -> float:
    """Return how alike a group's samples are, pooled over the residuals that a basis has left."""
    sizes = np.bincount(groups)
    between = float(sizes @ np.square(group_means(left, groups)).sum(axis=1))
    freedom = len(sizes) - float(sizes @ np.square(group_means(basis, groups)).sum(axis=1))
    rest = len(left) - basis.shape[1] - freedom
    if min(freedom, rest) < 0.5 or not left.any():
        return 0.0
    ratio = (between / freedom) / max((np.square(left).sum() - between) / rest, 1e-12)
    usual_size = (len(left) - sizes @ sizes / len(left)) / (len(sizes) - 1)
    return float(np.clip((ratio - 1) / (ratio - 1 + usual_size), 0, _MOST_LIKENESS))


def whitened(values: Floats, groups: Ints, icc: float) -> Floats:
    """Shrink each group's mean, until rows that are so alike within a group become uncorrelated.

    Least squares on the result is generalised least squares with a random intercept.
    """
    if not icc:
        return values
    shrinkage = 1 - (1 + np.bincount(groups) * icc / (1 - icc)) ** -0.5
    return values - (shrinkage[:, None] * group_means(values, groups))[groups]
