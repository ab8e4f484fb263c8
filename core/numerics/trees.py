"""How much each variable matters to a tree, a forest or boosted trees, for two classes.

These follow scikit-learn's default classifiers and their impurity-based importances. Recursive
elimination fits each a hundred times or more, so the columns are sorted once for all the fits,
and a tree is grown a level at a time with one pass over each sorted column.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from scipy.special import expit, logit

from core.base.arrays import Flags, Floats, Ints

TREES = 100
_BOOSTING_DEPTH, _LEARNING_RATE = 3, 0.1


@dataclass(frozen=True)
class SortedColumns:
    """For each variable, the samples from lowest to highest, and where the value rises."""

    order: Ints
    rank: Ints

    @classmethod
    def of(cls, values: Floats) -> Self:
        columns = values.T.astype(np.float32)  # as scikit-learn compares them
        order = np.argsort(columns, axis=1, kind="stable")
        rises = np.diff(np.take_along_axis(columns, order, axis=1), axis=1, prepend=-np.inf) > 0
        return cls(*(np.ascontiguousarray(a, np.uint32) for a in (order, rises.cumsum(axis=1))))

    def __getitem__(self, variables: Ints) -> Self:
        return type(self)(self.order[variables], self.rank[variables])


def tree_importance(columns: SortedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Grow one tree until its leaves are pure. For two classes, Gini's impurity is variance."""
    gains = np.zeros(len(columns.order))
    _grow(
        columns.order,
        columns.rank,
        labels * 1.0,
        np.ones(len(labels)),
        len(labels),
        1.0,
        rng,
        gains,
    )
    return gains


def forest_importance(columns: SortedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Grow trees on bootstrap samples, each split choosing among about √p variables."""
    size, total = len(labels), np.zeros(len(columns.order))
    share = int(np.sqrt(len(total))) / len(total)
    for weights in rng.multinomial(size, np.full(size, 1 / size), TREES).astype(float):
        gains = np.zeros(len(total))
        _grow(columns.order, columns.rank, labels * 1.0, weights, size, share, rng, gains)
        total += gains / (gains.sum() or 1)
    return total


def boosting_importance(columns: SortedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Fit shallow trees, one after another, to the gradient of the log loss."""
    gains, ones = np.zeros(len(columns.order)), np.ones(len(labels))
    log_odds = np.full(len(labels), logit(labels.mean()))
    for _ in range(TREES):
        chance = expit(log_odds)
        residuals = labels - chance
        leaves = _grow(
            columns.order, columns.rank, residuals, ones, _BOOSTING_DEPTH, 1.0, rng, gains
        )
        curvature = np.bincount(leaves, chance * (1 - chance))
        log_odds += _LEARNING_RATE * (np.bincount(leaves, residuals) / (curvature + 1e-150))[leaves]
    return gains


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    order: Ints,
    rank: Ints,
    target: Floats,
    weights: Floats,
    max_depth: int,
    share: float,
    rng: np.random.Generator,
    gains: Floats,
) -> Ints:
    """Grow a regression tree, add each split's fall in squared error to `gains`, return leaves."""
    size = len(target)
    weighted = target * weights
    leaf = np.zeros(size, np.int64)
    # A sample's slot is its node's place among those still open; closed samples have slot 0.
    slot = (weights > 0).astype(np.uint32)
    n_slots, n_nodes = 2, 1
    for _ in range(max_depth):
        mass, total = np.zeros(n_slots), np.zeros(n_slots)
        low, high = np.full(n_slots, np.inf), np.full(n_slots, -np.inf)
        for sample in range(size):
            node = slot[sample]
            mass[node] += weights[sample]
            total[node] += weighted[sample]
            low[node], high[node] = min(low[node], target[sample]), max(high[node], target[sample])
        is_open = high - low > 1e-9
        is_open[0] = False
        if not is_open.any():
            break
        variable, cut, fall = _best_splits(
            order, rank, slot, is_open, weights, weighted, mass, total, share, rng
        )
        new_slot = np.zeros(size, np.uint32)
        children = 1
        for node in np.flatnonzero(variable >= 0):
            gains[variable[node]] += fall[node]
            for place in range(size):
                sample = order[variable[node], place]
                if slot[sample] == node:
                    new_slot[sample] = children + (place >= cut[node])
                    leaf[sample] = n_nodes + new_slot[sample]
            children += 2
        slot, n_slots, n_nodes = new_slot, children, n_nodes + children
    return leaf


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_splits(
    order: Ints,
    rank: Ints,
    slot: Ints,
    is_open: Flags,
    weights: Floats,
    weighted: Floats,
    mass: Floats,
    total: Floats,
    share: float,
    rng: np.random.Generator,
) -> tuple[Ints, Ints, Floats]:
    """For each open node, find the variable, the place in its order, and the fall in error."""
    n_variables, size = order.shape
    n_slots = len(mass)
    offered = np.zeros((n_variables, n_slots), np.bool_)
    for node in np.flatnonzero(is_open):
        if share == 1:
            offered[:, node] = True
        else:
            for _ in range(round(share * n_variables)):
                offered[int(rng.random() * n_variables), node] = True
    variable, cut, fall = np.full(n_slots, -1), np.zeros(n_slots, np.int64), np.zeros(n_slots)
    left_mass, left_total = np.empty(n_slots), np.empty(n_slots)
    last_rank, mean = np.empty(n_slots, np.uint32), total / np.maximum(mass, 1)
    # The first of equally good splits wins, so the variables come in random order.
    for candidate in np.argsort(rng.random(n_variables)):
        wanted, samples, ranks = offered[candidate], order[candidate], rank[candidate]
        if not wanted.any():
            continue
        left_mass[:], left_total[:], last_rank[:] = 0, 0, 0
        for place in range(size):
            sample = samples[place]
            node = slot[sample]
            if wanted[node]:
                left = left_mass[node]
                excess = left_total[node] - left * mean[node]
                spread, separation = left * (mass[node] - left), excess * excess * mass[node]
                if (
                    separation > fall[node] * spread * (1 + 1e-9)
                    and ranks[place] != last_rank[node]
                ):
                    variable[node], cut[node], fall[node] = candidate, place, separation / spread
                left_mass[node] = left + weights[sample]
                left_total[node] += weighted[sample]
                last_rank[node] = ranks[place]
    return variable, cut, fall
