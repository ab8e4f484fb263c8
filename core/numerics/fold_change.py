"""Rank scores of abundances, and the fold change with its interval that a test of them implies.

As for Hodges and Lehmann (1963, Ann. Math. Stat. 34:598), the estimate is the fold whose undoing
leaves the test nothing to see, and the interval holds every fold that the test would not reject.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from core.base.arrays import Floats, Ints
from core.numerics.comparison import Comparison

LEVEL = 0.05
_FURTHEST = 24  # log2 folds
_REFINEMENTS = 4
_ANCHOR = 9  # this many samples may lie beyond the one that the others are thinned to match


def rank_scores(abundance: Floats) -> tuple[Floats, Floats]:
    """Return each taxon's normal scores among all samples, and among those that hold it."""
    columns, size = np.ascontiguousarray(abundance.T), len(abundance)
    order = np.argsort(columns, axis=1)
    ordered, places = np.take_along_axis(columns, order, axis=1), np.arange(size)
    starts = np.ones((len(columns), size + 1), bool)
    starts[:, 1:-1] = ordered[:, 1:] > ordered[:, :-1]
    first = np.maximum.accumulate(places * starts[:, :-1], axis=1)
    last = np.minimum.accumulate(np.where(starts[:, 1:], places, size)[:, ::-1], axis=1)[:, ::-1]
    doubled = np.empty_like(order)
    np.put_along_axis(doubled, order, first + last + 1, axis=1)
    among_all = ndtri(np.arange(2 * size) / (2 * size))[doubled]
    is_held = columns > 0
    holders = is_held.sum(axis=1, keepdims=True)
    quantiles = (doubled / 2 - (size - holders)) / np.maximum(holders, 1)
    among_holders = np.zeros_like(among_all)
    among_holders[is_held] = ndtri(quantiles[is_held])
    return among_all.T, among_holders.T


def summed_scores(abundance: Floats) -> Floats:
    """The first score notices presence. The second keeps a change from drowning in the zeros."""
    among_all, among_holders = rank_scores(abundance)
    return among_all + among_holders


def fold_changes(
    abundance: Floats,
    reads: Floats,
    outcome: Floats,
    comparison: Comparison,
    rng: np.random.Generator,
) -> Floats:
    """Return taxa × the log2 fold for each unit of the outcome, and its 95% interval's ends.

    A fold is undone by scaling down the samples that it raised. What then falls under one read is
    seen only by chance, as it would have been, so zeros do not shrink the estimate. An end is
    infinite if no fold is too large, as for a taxon that one class lacks. If the fold may also be
    none, the test says nothing of its size, and the estimate is the slope of the plain logs.
    """
    chances, ordered = rng.random((len(outcome), 1)), np.sort(outcome)
    anchor = min(_ANCHOR, len(outcome) // 10)
    can_be_missed = (reads == 0).any(axis=0)

    def z_scores(folds: Floats, taxa: Ints) -> Floats:
        origins = np.where(folds > 0, ordered[anchor], ordered[-1 - anchor])
        kept = np.exp2(-folds * (outcome[:, None] - origins))
        left = reads[:, taxa] * kept
        is_faint = (left < 1) & (left > 0) & (kept < 1) & can_be_missed[taxa]
        scale = np.divide(chances < left, left, out=np.ones_like(left), where=is_faint)
        return comparison.z_scores(summed_scores(abundance[:, taxa] * kept * scale))[0]

    none = np.zeros(abundance.shape[1])
    observed, critical = z_scores(none, np.arange(len(none))), comparison.critical_z(LEVEL)
    step = 2 / np.sqrt(comparison.information)
    estimate, low, high = (
        _crossing(z_scores, observed, target, step) for target in (0, critical, -critical)
    )
    near, far = np.where(observed > 0, [low, high], [-high, -low])
    is_loose = np.isinf(estimate) | (np.isinf(far) & (near <= 0))
    plain = np.abs(comparison.slopes(_floored_logs(abundance))[0])
    estimate = np.where(
        is_loose, np.sign(observed) * np.fmax(plain, near.clip(max=_FURTHEST)), estimate
    )
    return np.column_stack([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])


def _floored_logs(abundance: Floats) -> Floats:
    floor = abundance.min(axis=0, where=abundance > 0, initial=max(abundance.max(), 1)) / 2
    return np.log2(np.maximum(abundance, floor))


def _crossing(
    z_scores: Callable[[Floats, Ints], Floats], at_zero: Floats, target: float, step: float
) -> Floats:
    """Find for each column the fold nearest 0 at which a falling z-score meets a target."""
    sign = np.where(at_zero > target, 1.0, -1.0)
    near, far = np.zeros(len(sign)), np.full(len(sign), np.inf)
    near_gap, far_gap = sign * (at_zero - target), np.zeros(len(sign))

    def probe(distances: Floats, columns: Ints) -> None:
        gaps = sign[columns] * (z_scores(sign[columns] * distances, columns) - target)
        for ends, own, rows in ((near, near_gap, gaps > 1e-9), (far, far_gap, gaps <= 1e-9)):
            ends[columns[rows]], own[columns[rows]] = distances[rows], gaps[rows]

    distance = min(step, _FURTHEST)
    while distance <= _FURTHEST and len(columns := np.flatnonzero(np.isinf(far))):
        probe(np.full(len(columns), distance), columns)
        distance *= 2
    columns = np.flatnonzero(np.isfinite(far))
    for _ in range(_REFINEMENTS if len(columns) else 0):
        probe((near[columns] + far[columns]) / 2, columns)
    share = near_gap[columns] / np.maximum(near_gap - far_gap, 1e-9)[columns]
    far[columns] = near[columns] + share.clip(0, 1) * (far[columns] - near[columns])
    return sign * far
