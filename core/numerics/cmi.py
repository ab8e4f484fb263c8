"""Gaussian mutual information, plain and given one other variable, from a correlation matrix."""

import numpy as np
from numba import njit

from core.base.arrays import Flags, Floats

_SMALLEST_RESIDUAL = 1e-12
# Equal scores can differ in their last bits with the order of summation, and so of the table.
_TIE = 1e-11


def mutual_information(correlation: Floats) -> Floats:
    """Return −½ log(1 − r²), with a zero diagonal."""
    information: Floats = -0.5 * np.log(np.maximum(1 - correlation**2, _SMALLEST_RESIDUAL))
    np.fill_diagonal(information, 0)
    return information


def at_or_above_quantile(scores: Floats, quantile: float) -> Flags:
    """Mark the positive scores that reach a quantile of the whole matrix, diagonal included."""
    return (scores >= np.quantile(scores, quantile) - _TIE) & (scores > _TIE)


@njit(cache=True, nogil=True)
def condition_on_neighbours(
    correlation: Floats, linked: Flags, quantile: float, scores: Floats
) -> None:
    """Overwrite each linked pair's score with a quantile of its CMI given each common neighbour.

    A quantile of 1 is the largest CMI and 0 the smallest. Pairs with no common neighbour keep
    their score.
    """
    residual = np.maximum(1 - correlation * correlation, _SMALLEST_RESIDUAL)
    squares = np.empty(len(linked))
    for a in range(len(linked)):
        neighbours = np.flatnonzero(linked[a])
        for b in neighbours:
            if b < a:
                continue
            count = 0
            for given in neighbours:
                if linked[b, given]:
                    left = correlation[a, b] - correlation[a, given] * correlation[b, given]
                    squares[count] = left * left / (residual[a, given] * residual[b, given])
                    count += 1
            if count:
                scores[a, b] = scores[b, a] = _information_quantile(squares[:count], quantile)


@njit(cache=True, nogil=True)
def _information_quantile(squares: Floats, quantile: float) -> float:
    position = quantile * (len(squares) - 1)
    if quantile == 1:
        below = above = squares.max()
    elif quantile == 0:
        below = above = squares.min()
    else:
        squares.sort()
        below, above = squares[int(position)], squares[int(np.ceil(position))]
    low = np.log(max(1 - below, _SMALLEST_RESIDUAL))
    high = np.log(max(1 - above, _SMALLEST_RESIDUAL))
    return float(-0.5 * (low + (position - int(position)) * (high - low)))
