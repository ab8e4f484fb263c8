"""Shuffle some columns so that they keep their ties to subjects and to other terms.

Subjects' means move among subjects, and departures from those means stay with their subject.
What the other terms predict stays in place, so any statistic can be tested beyond those terms.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import group_means, orthonormal, residuals, with_intercept

_SUBJECTS_TO_FLIP = 12
_BATCH_VALUES = 100_000


@dataclass(frozen=True)
class _Residuals:
    """What a basis leaves of some rows, which are shuffled within `blocks`, or flipped by block."""

    values: Floats
    basis: Floats
    blocks: Ints
    flips: bool = False

    def changes(self, count: int, rng: np.random.Generator) -> Floats:
        blocks = self.blocks
        if self.flips:
            drawn = self.values * rng.choice([-1, 1], (count, blocks.max() + 1))[:, blocks, None]
        else:
            order = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
            drawn = self.values[order[:, np.argsort(np.argsort(blocks, kind="stable"))]]
        drawn = residuals(drawn, self.basis)
        sizes = np.linalg.norm(drawn, axis=1, keepdims=True)
        scale = np.linalg.norm(self.values, axis=0) / np.where(sizes > 1e-9, sizes, np.inf)
        return drawn * scale - self.values


def shuffles(
    values: Floats, others: Floats, subjects: Ints, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield `count` shuffles of samples × columns, in batches of shuffles × samples × columns."""
    means, known = group_means(values, subjects), group_means(others, subjects)
    basis = with_intercept(known)
    # Among subjects that agree in all other terms, shuffling is exact, if enough of them do.
    cells = np.unique(
        np.column_stack([known.round(9), 0 * means[:, 0]]), axis=0, return_inverse=True
    )[1]
    blocks = cells if 3 * (cells.max() + 1) <= len(cells) else 0 * cells
    between, within = _Residuals(residuals(means, basis), basis, blocks), None
    departures = values - means[subjects]
    if varying := len(np.unique(subjects[np.abs(departures).max(axis=1) > 1e-9])):
        basis = orthonormal(others - known[subjects])
        # Flipping survives a drift over time, but would turn a class into something else.
        are_classes = all(len(np.unique(column)) <= 2 for column in values.T)
        flips = varying >= _SUBJECTS_TO_FLIP and not are_classes
        within = _Residuals(residuals(departures, basis), basis, subjects, flips)
    step = max(1, _BATCH_VALUES // values.size)
    for done in range(0, count, step):
        size = min(step, count - done)
        drawn = values + between.changes(size, rng)[:, subjects]
        yield drawn + within.changes(size, rng) if within else drawn
