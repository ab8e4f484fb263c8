"""How much each column matters to a tree, a forest or boosted trees, for two classes.

These follow scikit-learn's default classifiers and their impurity-based importances.
"""

import numpy as np
from scipy.special import logit

from core.base.arrays import Flags, Floats, Ints
from core.numerics.boosting import boost
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees, bootstrap

TREES = 100


def tree_importance(columns: RankedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Grow one tree until its leaves are pure."""
    weights, growth = np.ones((1, len(labels))), Growth(len(columns))
    tree = Trees.grown(columns, labels[:, None] * 1.0, weights, growth, rng)
    return tree.importance(len(columns), trees_equal=False)


def forest_importance(columns: RankedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Grow trees on bootstrap samples, each split choosing among √p columns."""
    weights = bootstrap(np.arange(len(labels)), TREES, rng)
    growth = Growth(int(len(columns) ** 0.5))
    return Trees.grown(columns, labels[:, None] * 1.0, weights, growth, rng).importance(
        len(columns)
    )


class BoostingImportance:
    """Trees of depth 3, fitted one after another to the log loss, on ever fewer of the columns.

    Without some columns, the rounds before the first that used one would come out the same. So only
    the rest are grown again.
    """

    def __init__(self, columns: RankedColumns, labels: Flags, rng: np.random.Generator) -> None:
        self._columns, self._targets, self._rng = columns, labels[:, None] * 1.0, rng
        self._scores = np.full((TREES + 1, len(labels), 1), logit(labels.mean()))
        self._gains, self._rounds = np.zeros((TREES, len(columns))), 0

    def __call__(self, kept: Ints) -> Floats:
        """Each call's columns must be among the last one's."""
        spoiled = np.delete(self._gains, kept, axis=1).any(axis=1)
        first = min([self._rounds, *np.flatnonzero(spoiled)])
        if first < TREES:
            self._regrow(first, kept)
        return self._gains[:, kept].sum(axis=0)

    def _regrow(self, first: int, kept: Ints) -> None:
        columns, start = self._columns[kept], self._scores[first]
        weights, growth = np.ones((TREES - first, len(start))), Growth(len(kept), max_depth=3)
        trees = boost(columns, self._targets, weights, start, growth, self._rng, logistic=True)
        steps = trees.mean[trees.leaves(columns.values.T)]
        self._scores[first + 1 :] = start + steps.cumsum(axis=0, dtype=float)
        rounds = np.repeat(range(first, TREES), np.diff(trees.roots, append=len(trees.gain)))
        self._gains[first:], self._rounds = 0, TREES
        np.add.at(self._gains, (rounds, kept[trees.column]), trees.gain)
