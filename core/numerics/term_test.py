"""Test a term of a linear model on distances, given the others, by shuffles that fit the design.

What the other terms leave of the term is shuffled, and freed of them again (Smith's method; Winkler
et al. 2014, NeuroImage 92:381). With repeated samples, the term has a part between subjects, which
is shuffled among their centroids, and a part within them. The statistic adds up the two.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.folds import shuffles_within
from core.numerics.linear_models import (
    group_means,
    orthonormal,
    orthonormal_rows,
    residual_products,
    residuals,
    with_intercept,
)

PERMUTATIONS, LEVEL = 999, 0.05
_SUBJECTS_TO_FLIP = 12
_BATCH_VALUES = 2_000_000
_TIE = 1e-5


class TermTest(NamedTuple):
    """A term's degrees of freedom and sum of squares, and its test. NaN where there can be none.

    `smallest_p` is the least p-value that these shuffles could have given.
    """

    df: int
    squares: float
    p_value: float
    smallest_p: float


def explained(gram: Floats, basis: Floats) -> float:
    """Return the sum of squares along an orthonormal basis, given the samples' inner products."""
    return float(np.sum(basis * (gram @ basis)))


def term_test(
    gram: Floats,
    term: Floats,
    others: Floats,
    subjects: Ints,
    rng: np.random.Generator,
    permutations: int = PERMUTATIONS,
) -> TermTest:
    """Test a term, as samples × columns. `gram` is `gower_centred`; `others` need no intercept."""
    known = with_intercept(others)
    contrasts = orthonormal(term, known)
    strata = _strata(gram, contrasts, known, subjects)
    df, squares = contrasts.shape[1], explained(gram, contrasts)
    if not strata:
        return TermTest(df, squares, np.nan, np.nan)
    observed = sum(stratum.score(stratum.contrasts[None])[0] for stratum in strata)
    batches = np.array_split(
        np.arange(permutations), permutations * contrasts.size // _BATCH_VALUES + 1
    )
    chance = np.concatenate(
        [
            np.sum([own.score(own.shuffled(len(batch), rng)) for own in strata], axis=0)
            for batch in batches
        ]
    )
    beaten = np.sum(chance >= observed - _TIE * abs(observed))
    ties = np.sum(np.abs(chance - observed) <= _TIE * abs(observed))
    return TermTest(df, squares, (1 + beaten) / (1 + permutations), (1 + ties) / (1 + permutations))


@dataclass(frozen=True)
class _Stratum:
    """Comparable rows: samples, subjects' centroids, or samples about their subject's centroid.

    Attributes:
        left: The inner products that the other terms, whose basis is `known`, leave.
        contrasts: An orthonormal basis of the term, whose `weights` are its shares in this stratum.
        subjects: Each row's subject, where rows must stay within theirs.
    """

    left: Floats
    known: Floats
    contrasts: Floats
    weights: Floats
    freedom: int
    subjects: Ints | None

    def shuffled(self, count: int, rng: np.random.Generator) -> Floats:
        size, subjects = len(self.contrasts), self.subjects
        if subjects is None:
            return self.contrasts[rng.permuted(np.tile(np.arange(size), (count, 1)), axis=1)]
        varies = np.bincount(subjects, np.square(self.contrasts).sum(axis=1)) > 1e-4 / size
        if varies.sum() >= _SUBJECTS_TO_FLIP:  # unlike shuffling, this survives a drift over time
            return self.contrasts * rng.choice([-1, 1], (count, len(varies)))[:, subjects, None]
        return self.contrasts[shuffles_within(subjects, count, rng)]

    def score(self, contrasts: Floats) -> Floats:
        """Return, for each set of contrasts, their weighted squares over the residual's mean."""
        rows = orthonormal_rows(contrasts.mT, self.known)
        pulled = rows.reshape(-1, len(self.left)).astype(np.float32) @ self.left
        squares = np.einsum("bij,bij->bi", pulled.reshape(rows.shape), rows)
        rest = np.maximum(1 - squares.sum(axis=1), 1e-4)
        return squares @ self.weights * self.freedom / rest


def _strata(gram: Floats, contrasts: Floats, known: Floats, subjects: Ints) -> list[_Stratum]:
    count = int(subjects.max()) + 1

    def between(rows: Floats) -> Floats:
        return group_means(rows, subjects) if count < len(subjects) else rows

    def within(rows: Floats) -> Floats:
        return rows - between(rows)[subjects]

    found = []
    for part, size in ((between, count), (within, len(subjects) - count)):
        if not size:
            continue
        basis = orthonormal(part(known))
        own, lengths, _ = np.linalg.svd(residuals(part(contrasts), basis), full_matrices=False)
        own, weights = own[:, lengths > 1e-6], np.square(lengths[lengths > 1e-6])
        freedom = size - basis.shape[1] - len(weights)
        if not len(weights) or freedom < 1:
            continue
        left = residual_products(part(part(gram).T), basis)
        if (total := left.trace()) > 1e-9 * gram.trace():
            rows = subjects if part is within else None
            found.append(
                _Stratum((left / total).astype(np.float32), basis, own, weights, freedom, rows)
            )
    return found


def f_ratio(gram: Floats, squares: float, df: int, everything: Floats) -> float:
    """Return a term's pseudo-F, against what the whole model leaves."""
    basis = with_intercept(everything)
    rest, freedom = gram.trace() - explained(gram, basis), len(gram) - basis.shape[1]
    return float(squares / df * freedom / rest) if df and freedom and rest > 1e-12 else np.nan
