"""True networks of eight shapes, and the correlations that they imply."""

from collections.abc import Callable
from typing import Literal

import networkx as nx
import numpy as np

from core.base.arrays import Floats, Ints

Topology = Literal[
    "random", "neighbour", "band", "hub", "cluster", "block", "scale-free", "small-world"
]
_GROUP_SIZE = 20
_BETWEEN_BLOCKS = 0.05
_REWIRED = 0.1

Pairs = tuple[Ints, Ints]


def true_edges(topology: Topology, size: int, degree: float, rng: np.random.Generator) -> Pairs:
    """Return each edge's two ends. Hubs ignore `degree`, and the last two shapes round it."""
    first, second = np.triu_indices(size, 1)
    group = np.arange(size) * max(2, round(size / _GROUP_SIZE)) // size
    together, chance = group[first] == group[second], rng.random(len(first))
    places, seed = rng.random((size, 2)), int(rng.integers(2**31))
    each_way = max(1, int(degree / 2 + 0.25))

    def lowest(cost: Floats) -> Pairs:
        picked = np.argsort(cost, kind="stable")[: round(size * degree / 2)]
        picked = picked[np.isfinite(cost[picked])]
        return first[picked], second[picked]

    def of_graph(graph: "nx.Graph[int]") -> Pairs:
        ends = np.array(graph.edges)
        return ends[:, 0], ends[:, 1]

    def spokes() -> Pairs:
        picked = together & (np.searchsorted(group, group[first]) == first)
        return first[picked], second[picked]

    shapes: dict[Topology, Callable[[], Pairs]] = {
        "random": lambda: lowest(chance),
        "neighbour": lambda: lowest(np.linalg.norm(places[first] - places[second], axis=1)),
        "band": lambda: lowest(second - first + chance),
        "hub": spokes,
        "cluster": lambda: lowest(np.where(together, chance, np.inf)),
        "block": lambda: lowest(np.where(together, chance, chance / _BETWEEN_BLOCKS)),
        "scale-free": lambda: of_graph(
            nx.barabasi_albert_graph(size, min(each_way, size - 1), seed)
        ),
        "small-world": lambda: of_graph(
            nx.watts_strogatz_graph(size, min(2 * each_way, size - 1), _REWIRED, seed)
        ),
    }
    ends = np.array(shapes[topology]() if degree else np.empty((2, 0), int))
    source, target = np.sort(rng.permutation(size)[ends], axis=0)
    order = np.lexsort((target, source))
    return source[order], target[order]


def correlations(size: int, edges: Pairs, links: Floats, condition: float) -> tuple[Floats, Floats]:
    """Return the correlation matrix whose inverse has these links, and their partial correlations.

    The inverse gets the one diagonal that gives it this condition number (Kurtz et al. 2015).
    """
    if not len(links):
        return np.eye(size), links
    precision = np.zeros((size, size))
    precision[edges] = precision[edges[::-1]] = -links
    low, high = np.linalg.eigvalsh(precision)[[0, -1]]
    diagonal = (high - condition * low) / (condition - 1)
    covariance = np.linalg.inv(precision + diagonal * np.eye(size))
    deviation = np.sqrt(covariance.diagonal())
    return covariance / np.outer(deviation, deviation), links / diagonal
