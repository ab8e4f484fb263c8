"""Gradient boosting: shallow trees, each fitted to what the earlier ones got wrong."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from core.base.arrays import Floats
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees


def boost(
    columns: RankedColumns,
    targets: Floats,
    weights: Floats,
    start: Floats,
    growth: Growth,
    rng: np.random.Generator,
    *,
    logistic: bool,
    rate: float = 0.1,
    damping: float = 1e-150,
) -> Trees:
    """Grow a tree for each row of `weights`. `start` plus their leaves' sum is the prediction.

    With `logistic`, targets are 0/1 and predictions are log odds. Each leaf takes a Newton step,
    with `damping` added to its curvature.
    """
    scores, parts = start + np.zeros(targets.shape), []
    values = np.ascontiguousarray(columns.values.T)
    for weight in weights:
        expected = expit(scores) if logistic else scores
        tree = Trees.grown(columns, targets - expected, weight[None], growth, rng)
        (leaves,) = tree.leaves(values)
        curvature = np.zeros(tree.mean.shape)
        np.add.at(
            curvature, leaves, weight[:, None] * (expected * (1 - expected) if logistic else 1)
        )
        steps = rate * tree.mean * tree.cover[:, None] / (curvature + damping)
        steps[tree.left >= 0] = 0
        scores += steps[leaves]
        parts.append(replace(tree, mean=steps.astype(np.float32)))
    return Trees.joined(parts)
