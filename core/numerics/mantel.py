"""Mantel's correlation of two sets of distances, and its partial form (Smouse et al. 1986)."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from core.base.arrays import Floats, Ints
from core.numerics.distances import euclidean
from core.numerics.restricted_shuffles import shuffles


class Mantel:
    """Some distances, less what the Euclidean distances of each control explain of them.

    A control is samples × columns. Its distances are made anew when needed, to save memory.
    """

    def __init__(self, distances: Floats, controls: Sequence[Floats] = ()) -> None:
        self._lower, self._controls = np.tri(len(distances), k=-1, dtype=bool), controls
        size = len(controls)
        products = [self._with_controls(self._pairs(own)) for own in controls]
        self._inverse = np.linalg.pinv(np.reshape(products, (size, size)), 1e-10, hermitian=True)
        whole = distances[self._lower]
        left = whole - whole.mean()
        for slope, own in zip(self._inverse @ self._with_controls(left), controls, strict=True):
            left -= slope * self._pairs(own)
        self._target = left / _length(left @ left, whole @ whole)

    def _pairs(self, values: Floats) -> Floats:
        pairs = euclidean(values)[self._lower]
        return pairs - pairs.mean()

    def _with_controls(self, centred: Floats) -> Floats:
        tables = (np.ascontiguousarray(own.T)[None] for own in self._controls)
        return np.array([_distance_sums(table, centred)[0, 2] for table in tables])

    def correlation(self, values: Floats) -> float:
        """Return r with the Euclidean distances of samples × columns, beyond the controls."""
        pairs = self._pairs(values)
        held, squares = self._with_controls(pairs), pairs @ pairs
        return float(pairs @ self._target / _length(squares - held @ self._inverse @ held, squares))

    def _scores(self, tables: Floats) -> Floats:
        """Return the semi-partial r of each table, which is r itself without controls."""
        total, squares, along = _distance_sums(np.ascontiguousarray(tables.mT), self._target).T
        return along / _length(squares - total**2 / len(self._target), squares)

    def p_value(
        self,
        values: Floats,
        others: Floats,
        subjects: Ints,
        permutations: int,
        rng: np.random.Generator,
    ) -> float:
        """Test for a positive r, by shuffles that keep to the subjects and the `others`."""
        if (observed := self._scores(values[None])[0]) <= 0:
            return 1.0
        beaten = sum(
            int(np.sum(self._scores(batch) >= observed - 1e-9))
            for batch in shuffles(values, others, subjects, permutations, rng)
        )
        return (1 + beaten) / (1 + permutations)


def _length(squares: Floats, before: Floats) -> Floats:
    """What is only rounding error counts as endless, so that it correlates with nothing."""
    return np.sqrt(np.where(squares > 1e-10 * before, squares, np.inf))


@njit(cache=True, nogil=True, fastmath=True)
def _distance_sums(columns: Floats, target: Floats) -> Floats:
    """Sum each table's distances, their squares and their products with a lower triangle."""
    tables, width, size = columns.shape
    sums, squares = np.zeros((tables, 3)), np.empty(size)
    for a in range(1, size):
        targets = target[a * (a - 1) // 2 :]
        for table in range(tables):
            for b in range(a):
                squares[b] = 0.0
            for column in range(width):
                own, here = columns[table, column], columns[table, column, a]
                for b in range(a):
                    squares[b] += (own[b] - here) * (own[b] - here)
            total = squared = along = 0.0
            for b in range(a):
                distance = np.sqrt(squares[b])
                total += distance
                squared += squares[b]
                along += distance * targets[b]
            sums[table, 0] += total
            sums[table, 1] += squared
            sums[table, 2] += along
    return sums
