"""Exact SHAP values of a forest (the path-dependent TreeSHAP of Lundberg et al. 2020).

A column's Shapley value at a leaf is the integral, from 0 to 1, of a product with one linear
factor for each other column on the path. Gaussian quadrature gives that exactly, with one pass
down each tree and one up.
"""

import numpy as np
from numba import njit

from core.base.arrays import Flags, Floats, Ints
from core.numerics.tree_growth import NO_CHILD
from core.numerics.trees import Trees

_BLOCK = 64  # samples that go down a tree together, in the lanes of the processor's vectors


def shap_values(trees: Trees, values: Floats, voting: Flags | None = None) -> Floats:
    """Return samples × columns × outputs, over the trees that `Trees.predict` would average.

    A sample's values add up to its prediction, less the mean of those trees' roots.
    """
    voting = np.ones((len(trees.roots), len(values)), bool) if voting is None else voting
    parent, earlier, passed, most_columns = _paths(trees.left, trees.column, trees.cover)
    points, weights = np.polynomial.legendre.leggauss(most_columns // 2 + 1)
    total = _explain(
        np.ascontiguousarray(values, np.float32),
        np.ascontiguousarray(voting),
        np.append(trees.roots, len(parent)),
        (trees.left, trees.column, parent, earlier),
        (trees.threshold, trees.mean, passed),
        ((points + 1) / 2, weights / 2),
    )
    return total / np.maximum(voting.sum(axis=0), 1)[:, None, None]


@njit(cache=True, nogil=True)
def _paths(left: Ints, column: Ints, cover: Floats) -> tuple[Ints, Ints, Floats, int]:
    """Describe the branch that leads into each node.

    Return its parent; the last branch above on the same column, or else the root; the share of
    training weight that passes all of that column's tests; and the most columns on any path.
    """
    parent, earlier = np.arange(len(left)).astype(np.int32), np.arange(len(left)).astype(np.int32)
    passed, columns = np.ones(len(left)), np.zeros(len(left), np.int64)
    for node in np.flatnonzero(left != NO_CHILD):
        above = node
        while parent[above] != above and column[parent[above]] != column[node]:
            above = parent[above]
        for child in (left[node] + 0, left[node] + 1):
            parent[child], earlier[child] = node, above
            passed[child] = passed[above] * cover[child] / cover[node]
            columns[child] = columns[node] + (parent[above] == above)
    return parent, earlier, passed, columns.max()


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _explain(
    values: Floats,
    voting: Flags,
    bounds: Ints,
    links: tuple[Ints, Ints, Ints, Ints],
    numbers: tuple[Floats, Floats, Floats],
    quadrature: tuple[Floats, Floats],
) -> Floats:
    (left, column, parent, earlier), (threshold, mean, passed) = links, numbers
    largest, outputs = np.diff(bounds).max(), mean.shape[1]
    total = np.zeros((len(values), values.shape[1], outputs))
    follows, share = np.ones((largest, _BLOCK)), np.empty((outputs, largest, _BLOCK))
    scratch = (np.ones((largest, _BLOCK)), np.empty((largest, _BLOCK)))
    for tree in range(len(bounds) - 1):
        root, end, voters = bounds[tree], bounds[tree + 1], np.flatnonzero(voting[tree])
        own = (left[root:end] - root, parent[root:end] - root, earlier[root:end] - root)
        for first in range(0, len(voters), _BLOCK):
            rows = voters[first : first + _BLOCK]
            for node in range(root + 1, end):
                above, last = parent[node], earlier[node] - root
                for k, row in enumerate(rows):
                    goes = left[above] + (values[row, column[above]] > threshold[above])
                    follows[node - root, k] = follows[last, k] * (goes == node)
            share[:, : end - root] = 0
            for q in range(len(quadrature[0])):
                point = (quadrature[0][q], quadrature[1][q])
                _add_point(
                    point, own, passed[root:end], mean[root:end], follows, scratch, share, len(rows)
                )
            for output in range(outputs):
                for node in range(root + 1, end):
                    for k, row in enumerate(rows):
                        total[row, column[parent[node]], output] += share[output, node - root, k]
    return total


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_point(
    point: tuple[float, float],
    links: tuple[Ints, Ints, Ints],
    passed: Floats,
    mean: Floats,
    follows: Floats,
    scratch: tuple[Floats, Floats],
    share: Floats,
    count: int,
) -> None:
    """Add one point of the integral to each branch's share, for a block of samples at once.

    A column's factor is `passed` × (1 − at), plus `at` while the sample follows its tests. So a
    sample either still follows them here, or did until here, or had left them before.
    """
    (at, weight), (left, parent, earlier), (product, below) = point, links, scratch
    for node in range(1, len(left)):
        above, last = parent[node], earlier[node]
        now, before = passed[node] * (1 - at), passed[last] * (1 - at)
        had_left, leaves, stays = now / before, now / (before + at), (now + at) / (before + at)
        for k in range(count):
            ratio = had_left + follows[last, k] * (leaves - had_left)
            product[node, k] = product[above, k] * (ratio + follows[node, k] * (stays - leaves))
    for output in range(len(share)):
        for node in range(len(left) - 1, 0, -1):
            child, last = left[node], earlier[node]
            gained = weight / (1 - at) / (passed[node] * (1 - at) + at)
            lost = weight / (1 - at) / (passed[last] * (1 - at) + at)
            if child < 0:
                for k in range(count):
                    below[node, k] = mean[node, output] * product[node, k]
            else:
                for k in range(count):
                    below[node, k] = below[child, k] + below[child + 1, k]
            for k in range(count):
                slope = gained * follows[node, k] - lost * follows[last, k]
                share[output, node, k] += below[node, k] * slope
