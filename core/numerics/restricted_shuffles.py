"""Shuffle some columns so that they keep their ties to subjects and to other terms.

What the other terms predict stays in place, so any statistic can be tested beyond those terms.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.folds import shuffles_within
from core.numerics.linear_models import group_means, orthonormal, residuals, with_intercept

_SUBJECTS_TO_MIRROR = 12
_BATCH_VALUES = 100_000
Changes = Callable[[int, np.random.Generator], Floats]


def shuffles(
    values: Floats, others: Floats, subjects: Ints, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield `count` shuffles of samples × columns, in batches of shuffles × samples × columns."""
    parts, step = _parts(values, others, subjects), max(1, _BATCH_VALUES // values.size)
    for done in range(0, count, step):
        yield values + sum(part(min(step, count - done), rng) for part in parts)


def _parts(values: Floats, others: Floats, subjects: Ints) -> list[Changes]:
    """Subjects' means move among subjects, and departures from them stay with their subject.

    That would break up a measurement's drift over time, so many subjects are mirrored instead.
    """
    means, known = group_means(values, subjects), group_means(others, subjects)
    departures = values - means[subjects]
    varying = len(np.unique(subjects[np.abs(departures).max(axis=1) > 1e-9]))
    if varying >= _SUBJECTS_TO_MIRROR and any(len(np.unique(own)) > 2 for own in values.T):
        return [partial(_mirrored, values, with_intercept(others), subjects)]
    # Among subjects that agree in all other terms, shuffling is exact, if enough of them do.
    rows = np.column_stack([known.round(9), np.zeros(len(known))])
    cells = np.unique(rows, axis=0, return_inverse=True)[1]
    blocks = cells if 3 * (cells.max() + 1) <= len(cells) else 0 * cells
    between = partial(_permuted, means, with_intercept(known), blocks)
    parts: list[Changes] = [lambda count, rng: between(count, rng)[:, subjects]]
    if varying:
        parts.append(
            partial(_permuted, departures, orthonormal(others - known[subjects]), subjects)
        )
    return parts


def _permuted(
    values: Floats, basis: Floats, blocks: Ints, count: int, rng: np.random.Generator
) -> Floats:
    left = residuals(values, basis)
    return _changes(left, left[shuffles_within(blocks, count, rng)], basis)


def _mirrored(
    values: Floats, basis: Floats, subjects: Ints, count: int, rng: np.random.Generator
) -> Floats:
    """Give half the subjects the residuals of opposite rank: a sign flip that keeps any skew."""
    left = residuals(values, basis)
    order = np.argsort(left.round(9), axis=0, kind="stable")
    opposite = np.empty_like(left)
    np.put_along_axis(opposite, order, np.take_along_axis(left, order[::-1], axis=0), axis=0)
    is_mirrored = rng.random((count, subjects.max() + 1)) < 0.5
    return _changes(left, np.where(is_mirrored[:, subjects, None], opposite, left), basis)


def _changes(left: Floats, drawn: Floats, basis: Floats) -> Floats:
    """Free drawn residuals of the basis again, at the real ones' size, and subtract those."""
    drawn = residuals(drawn, basis)
    sizes = np.linalg.norm(drawn, axis=1, keepdims=True)
    return drawn * (np.linalg.norm(left, axis=0) / np.where(sizes > 1e-9, sizes, np.inf)) - left
