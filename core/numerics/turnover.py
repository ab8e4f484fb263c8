"""The null models of turnover between communities (Stegen et al. 2013, ISME J. 7:2069)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from core.base.arrays import Floats, Ints
from core.numerics.distances import manhattan_rows

_BLOCK = 32  # samples, whose values then stay in the processor's cache


@dataclass(frozen=True)
class NearestTaxa:
    """Communities on a tree in preorder. Sample s holds `taxa[starts[s]:starts[s + 1]]`."""

    parents: Ints
    lengths: Floats
    tips: Ints
    starts: Ints
    taxa: Ints
    shares: Floats

    @classmethod
    def of(cls, counts: Floats, parents: Ints, lengths: Floats, tips: Ints) -> Self:
        """`tips` gives the node of each column. Every sample must hold a taxon."""
        samples, taxa = np.nonzero(counts)
        starts = np.searchsorted(samples, np.arange(len(counts) + 1))
        shares = counts[samples, taxa] / counts.sum(axis=1)[samples]
        return cls(parents, np.nan_to_num(lengths), tips, starts, taxa.copy(), shares)

    def beta_mntd(self, rng: np.random.Generator | None = None) -> Floats:
        """Return βMNTD, weighted by abundance, in the order of `np.triu_indices(n, 1)`.

        With random numbers, the taxa are first shuffled among the tips.
        """
        nodes = (self.tips if rng is None else rng.permutation(self.tips))[self.taxa]
        return _beta_mntd(self.parents, self.lengths, self.starts, nodes, self.shares)

    def null_sums(self, observed: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Sum, over some shuffles, how far βMNTD lies above the observed one, and its square."""
        sums = np.zeros((2, len(observed)))
        for _ in range(count):
            gap = self.beta_mntd(rng) - observed
            sums[0] += gap
            sums[1] += gap * gap
        return sums


def beta_nti(sums: Floats, count: int) -> Floats:
    """Turn all `null_sums` into βNTI. It is NaN where no shuffle changes βMNTD."""
    mean = sums[0] / count
    variance = (sums[1] - count * mean**2) / (count - 1)
    return -mean / np.sqrt(np.where(variance > 1e-20 + 1e-12 * mean**2, variance, np.nan))


@njit(cache=True, nogil=True, fastmath=True)
def _beta_mntd(parents: Ints, lengths: Floats, starts: Ints, nodes: Ints, shares: Floats) -> Floats:
    """Two passes over the tree give each node's distance to each sample's nearest taxon.

    So no table of taxa × taxa is made, and a sample costs as much as the tree has branches.
    """
    size = len(starts) - 1
    nearest, one_way = np.empty((len(parents), _BLOCK)), np.zeros((size, size + _BLOCK))
    for first in range(0, size, _BLOCK):
        nearest[:] = 1e300
        for sample in range(first, min(first + _BLOCK, size)):
            for entry in range(starts[sample], starts[sample + 1]):
                nearest[nodes[entry], sample - first] = 0.0
        for node in range(len(parents) - 1, 0, -1):
            _relax(nearest[parents[node]], nearest[node], lengths[node])
        for node in range(1, len(parents)):
            _relax(nearest[node], nearest[parents[node]], lengths[node])
        for sample in range(size):
            means = one_way[sample, first : first + _BLOCK]
            for entry in range(starts[sample], starts[sample + 1]):
                share, distances = shares[entry], nearest[nodes[entry]]
                for other in range(len(distances)):
                    means[other] += share * distances[other]
    pairs, place = np.empty(size * (size - 1) // 2), 0
    for a in range(size):
        for b in range(a + 1, size):
            pairs[place] = (one_way[a, b] + one_way[b, a]) / 2
            place += 1
    return pairs


@njit(inline="always")
def _relax(here: Floats, there: Floats, length: float) -> None:
    for sample in range(len(here)):
        here[sample] = min(here[sample], there[sample] + length)


def bray_curtis_pairs(counts: Floats) -> Floats:
    """Return the distances of the samples' shares, in the order of `np.triu_indices(n, 1)`."""
    size, shares = len(counts), counts / counts.sum(axis=1, keepdims=True)
    distances = np.zeros((size, size))
    for first in range(0, size, _BLOCK):
        manhattan_rows(shares, first, min(first + _BLOCK, size), distances)
    return distances[~np.tri(size, dtype=bool)] / 2


@dataclass(frozen=True)
class SpeciesPool:
    """Each taxon's `occupancy` and summed share, and each sample's `richness` and `reads`."""

    occupancy: Ints
    abundance: Floats
    richness: Ints
    reads: Ints

    @classmethod
    def of(cls, counts: Floats) -> Self:
        """Every taxon must occur. Shares are summed, so that deep samples count for no more."""
        present, reads = counts > 0, counts.sum(axis=1)
        return cls(
            present.sum(axis=0), (1 / reads) @ counts, present.sum(axis=1), reads.astype(np.int64)
        )

    def communities(self, rng: np.random.Generator) -> Floats:
        """Draw taxa by occupancy, give each a read, and deal the other reads by abundance."""
        counts = np.empty((len(self.reads), len(self.occupancy)))
        for first in range(0, len(counts), _BLOCK):
            rows = slice(first, first + _BLOCK)
            richness = self.richness[rows]
            # The first to arrive, at exponential times, are a weighted draw without replacement.
            times = rng.standard_exponential(counts[rows].shape) / self.occupancy
            drawn = times <= np.sort(times, axis=1)[np.arange(len(times)), richness - 1, None]
            chances = drawn * self.abundance
            chances /= chances.sum(axis=1, keepdims=True)
            counts[rows] = drawn + rng.multinomial(self.reads[rows] - richness, chances)
        return counts

    def null_signs(self, observed: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Count the draws that are more alike than observed, less those that are less alike.

        Over all draws, its mean is the Raup–Crick index, from −1 to 1.
        """
        signs = np.zeros(len(observed))
        for _ in range(count):
            signs += np.sign((observed - bray_curtis_pairs(self.communities(rng))).round(12))
        return signs
