"""How much each column matters to a tree, a forest or boosted trees, for two classes.

These follow scikit-learn's default classifiers and their impurity-based importances.
"""

import numpy as np
from scipy.special import logit

from core.base.arrays import Flags, Floats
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


def boosting_importance(columns: RankedColumns, labels: Flags, rng: np.random.Generator) -> Floats:
    """Fit trees of depth 3, one after another, to the gradient of the log loss."""
    targets, weights = labels[:, None] * 1.0, np.ones((TREES, len(labels)))
    start, growth = logit(targets.mean(axis=0)), Growth(len(columns), depth=3)
    trees = boost(columns, targets, weights, start, growth, rng, logistic=True)
    return trees.importance(len(columns), trees_equal=False)
