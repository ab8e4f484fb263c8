"""Sample Gaussian graphs, one edge at a time, to learn how likely each edge is.

An edge's evidence is its partial correlation given the present neighbours of one end, averaged over
the two ends: a pseudo-likelihood, as in Dobra and Mohammadi 2018 (Ann. Appl. Stat. 12:815). The
prior follows the graph's own density, and favours ends that already have edges.
"""

import numpy as np
from numba import njit

from core.base.arrays import Flags, Floats, Ints

_MOST_NEIGHBOURS = 40
_EDGE_MEAN, _EDGE_SPREAD = 0.22, 0.1  # of a real edge's partial correlation, of either sign
_NOISE_SPREAD = 0.02  # counting error leaves a trace of every indirect link
_DEGREE_PRIOR = 3.0
_LOST_FREEDOM = 5


class GraphSampler:
    """A Gibbs sampler over some candidate pairs, starting from no edges.

    `efficiency` is, for each pair, the share of the samples that its correlation is worth.
    """

    def __init__(
        self, correlation: Floats, n_samples: int, source: Ints, target: Ints, efficiency: Floats
    ) -> None:
        size, most = len(correlation), max(1, min(_MOST_NEIGHBOURS, n_samples // 4))
        self._data = (correlation, n_samples, source, target, efficiency)
        self._linked = np.zeros(len(source), np.bool_)
        self._neighbours, self._degree = np.zeros((size, most), np.int64), np.zeros(size, np.int64)
        self._inverse, self._slopes = np.zeros((size, most, most)), np.zeros((size, most))
        self._residual = np.ones(size)

    def sweep(self, rng: np.random.Generator) -> Floats:
        """Redraw every pair; return the log odds and the |z| that each was drawn with."""
        found = np.empty((2, len(self._linked)))
        noise = rng.logistic(size=len(self._linked))
        fits = (self._inverse, self._slopes, self._residual)
        _sweep(*self._data, noise, self._linked, self._neighbours, self._degree, *fits, found)
        return found


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sweep(
    correlation: Floats,
    n_samples: int,
    source: Ints,
    target: Ints,
    efficiency: Floats,
    noise: Floats,
    linked: Flags,
    neighbours: Ints,
    degree: Ints,
    inverse: Floats,
    slopes: Floats,
    residual: Floats,
    found: Floats,
) -> None:
    """Each node keeps its regression on its neighbours, and the inverse of their correlations."""
    size, most = neighbours.shape
    edges = degree.sum() // 2
    gathered, solved = np.empty(most), np.empty((2, most))
    covariance, variance, place = np.empty(2), np.empty(2), np.zeros(2, np.int64)
    for pair in range(len(source)):
        ends, was = (source[pair], target[pair]), int(linked[pair])
        z, freedom, pull = 0.0, 0.0, 1.0
        mean_degree = (2 * (edges - was) + 1) / size
        for side in range(2):
            node, other = ends[side], ends[1 - side]
            count = degree[node]
            if was:
                at = 0
                while neighbours[node, at] != other:
                    at += 1
                place[side], variance[side] = at, 1 / inverse[node, at, at]
                covariance[side] = slopes[node, at] * variance[side]
                unexplained = residual[node]
            else:
                left, spread = correlation[node, other], 1.0
                for a in range(count):
                    gathered[a] = correlation[other, neighbours[node, a]]
                    left -= slopes[node, a] * gathered[a]
                for a in range(count):
                    total = 0.0
                    for b in range(count):
                        total += inverse[node, a, b] * gathered[b]
                    solved[side, a] = total
                    spread -= total * gathered[a]
                covariance[side], variance[side] = left, spread
                unexplained = residual[node] - left * left / spread
            own_freedom = (n_samples - _LOST_FREEDOM - (count - was)) * efficiency[pair]
            ratio = covariance[side] / np.sqrt(variance[side] * unexplained)
            z += np.arcsinh(ratio) * np.sqrt(own_freedom) / 2  # Fisher's z
            freedom += own_freedom / 2
            pull *= (count - was + _DEGREE_PRIOR) / (mean_degree + _DEGREE_PRIOR)
        prior = pull * (edges - was + 0.5) / (size * (size - 1) / 2 - edges + was)
        log_odds = _log_bayes_factor(abs(z), freedom) + np.log(prior)
        found[0, pair], found[1, pair] = log_odds, abs(z)
        has_room = was or max(degree[ends[0]], degree[ends[1]]) < most
        if (log_odds > noise[pair] and has_room) == linked[pair]:
            continue
        linked[pair] = not was
        edges += 1 - 2 * was
        for side in range(2):
            node, slope = ends[side], covariance[side] / variance[side]
            fit = (neighbours[node], inverse[node], slopes[node], degree[node])
            if was:
                _remove(*fit, place[side])
            else:
                _add(*fit, ends[1 - side], solved[side], variance[side], slope)
            residual[node] += (2 * was - 1) * slope * covariance[side]
            degree[node] += 1 - 2 * was


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _log_bayes_factor(z: float, freedom: float) -> float:
    absent, present = 1 + freedom * _NOISE_SPREAD**2, 1 + freedom * _EDGE_SPREAD**2
    centre = _EDGE_MEAN * np.sqrt(freedom)
    either_sign = (1 + np.exp(-2 * z * centre / present)) / 2
    exponent = z * z / absent - (z - centre) ** 2 / present
    return exponent / 2 + np.log(either_sign * np.sqrt(absent / present))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add(
    neighbours: Ints,
    inverse: Floats,
    slopes: Floats,
    count: int,
    other: int,
    solved: Floats,
    variance: float,
    slope: float,
) -> None:
    for a in range(count):
        for b in range(count):
            inverse[a, b] += solved[a] * solved[b] / variance
        inverse[a, count] = inverse[count, a] = -solved[a] / variance
        slopes[a] -= slope * solved[a]
    neighbours[count], inverse[count, count], slopes[count] = other, 1 / variance, slope


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _remove(neighbours: Ints, inverse: Floats, slopes: Floats, count: int, at: int) -> None:
    for a in range(count):
        if a != at:
            share = inverse[a, at] / inverse[at, at]
            slopes[a] -= share * slopes[at]
            for b in range(count):
                if b != at:
                    inverse[a, b] -= share * inverse[at, b]
    last = count - 1
    for a in range(last):
        inverse[a, at] = inverse[at, a] = inverse[last, last if a == at else a]
    neighbours[at], slopes[at] = neighbours[last], slopes[last]
