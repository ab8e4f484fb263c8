"""Distance-based redundancy analysis (McArdle and Anderson 2001), and variance partitioning.

`gram` is `gower_centred`. Its negative eigenvalues count towards every sum, as in vegan's `dbrda`.
"""

from typing import NamedTuple

import numpy as np

from core.base.arrays import Floats
from core.numerics.distances import axis_signs
from core.numerics.linear_models import (
    orthonormal,
    residual_products,
    residuals,
    standardised,
    with_intercept,
)
from core.numerics.term_test import explained


class Share(NamedTuple):
    """A share of all the variation, as it is and less what chance gives so many terms."""

    r2: float
    adjusted_r2: float


class Biplot(NamedTuple):
    """Two axes, of which the first `constrained` follow the terms, and any other what they leave.

    Attributes:
        scores: Samples × axes: each community's own place, not the one that the terms predict.
        shares: Each axis's share of all the variation.
        arrows: Terms × axes: each term's correlation with the predicted places.
    """

    scores: Floats
    shares: Floats
    arrows: Floats
    constrained: int


def share_beyond(gram: Floats, terms: Floats, others: Floats) -> Share:
    """Return what some terms add to the others. Ezekiel's formula adjusts both models."""

    def fitted(columns: Floats) -> Floats:
        basis = with_intercept(columns)
        r2 = explained(gram, basis) / gram.trace()
        return np.array([r2, 1 - (1 - r2) * (len(gram) - 1) / (len(gram) - basis.shape[1])])

    return Share(*(fitted(np.hstack([terms, others])) - fitted(others)).tolist())


def partition(gram: Floats, first: Floats, second: Floats, others: Floats) -> dict[str, Share]:
    """Split all the variation in five (Peres-Neto et al. 2006). The `others` take theirs first."""
    own_first = share_beyond(gram, first, np.hstack([second, others]))
    own_second = share_beyond(gram, second, np.hstack([first, others]))
    both = share_beyond(gram, np.hstack([first, second]), others)
    rest = share_beyond(gram, others, others[:, :0])
    return {
        "first": own_first,
        "second": own_second,
        "shared": Share(*(np.subtract(both, own_first) - own_second).tolist()),
        "others": rest,
        "unexplained": Share(*(1 - np.add(both, rest)).tolist()),
    }


def biplot(gram: Floats, terms: Floats, others: Floats) -> Biplot:
    """Find the two directions in which the terms explain most of what the others leave."""
    known = with_intercept(others)
    basis = orthonormal(terms, known)
    variances, turns = np.linalg.eigh(basis.T @ gram @ basis)
    kept = np.flatnonzero(variances > 1e-9 * gram.trace())[::-1][:2]
    variances, axes = variances[kept], basis @ turns[:, kept]
    scores = residuals(gram @ axes, known) / np.sqrt(variances)
    if missing := 2 - len(kept):
        from scipy.linalg import eigh  # slow to import

        left = residual_products(gram, np.hstack([known, basis]))
        more, free = eigh(left, subset_by_index=(len(left) - missing, len(left) - 1))
        more, free = more[::-1].clip(0), free[:, ::-1]
        variances, axes = np.append(variances, more), np.hstack([axes, 0 * free])
        scores = np.hstack([scores, free * np.sqrt(more)])
    arrows = standardised(residuals(terms, known)).T @ axes / np.sqrt(len(gram))
    signs = axis_signs(scores)
    return Biplot(scores * signs, variances / gram.trace(), arrows * signs, len(kept))
