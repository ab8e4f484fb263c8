"""Place taxa once, so that they keep their places whichever edges are shown."""

import numpy as np
import rustworkx as rx
from numba import njit

from core.base.arrays import Floats, Ints

NODE_GAP = 40.0  # the least distance between two taxa, in the units of the positions
_READABLE_EDGES = 300
_WIDE_SCREEN = np.array([1.15, 0.85])


def lay_out(
    size: int, source: Ints, target: Ints, agreement: Floats, modules: Ints | None = None
) -> Floats:
    """Return x and y for each taxon. Edges that most methods found pull far harder.

    The more edges there are, the less those between `modules` pull, so that a large network falls
    into regions rather than one tangle.
    """
    pull = np.where(agreement > 0.5, 1.5 * agreement, 0.5 * agreement**3)
    if modules is not None:
        slack = min(1, (_READABLE_EDGES / max(int(np.sum(agreement > 0.5)), 1)) ** 2)
        pull = np.where(modules[source] == modules[target], pull / slack**0.4, pull * slack)
    graph: rx.PyGraph[int, float] = rx.PyGraph()
    graph.add_nodes_from(range(size + 1))
    graph.add_edges_from(list(zip(source.tolist(), target.tolist(), pull.tolist(), strict=True)))
    # A weak tie to one hidden node keeps loose taxa from drifting away.
    graph.add_edges_from([(taxon, size, 0.05) for taxon in range(size)])
    placed = rx.spring_layout(graph, weight_fn=float, seed=1, num_iter=150)
    positions = np.array([placed[taxon] for taxon in range(size)])

    core = np.unique(np.concatenate([source[agreement > 0.5], target[agreement > 0.5]]))
    if len(core) < 3:
        core = np.arange(size)
    positions -= positions[core].mean(axis=0)
    _, _, axes = np.linalg.svd(positions[core], full_matrices=False)
    positions = positions @ axes.T
    positions /= np.maximum(positions[core].std(axis=0), 1e-3)
    # Springs crowd the middle and fling out the ends, so spread the radii as in an even disc.
    radius = np.linalg.norm(positions, axis=1) + 1e-9
    even = np.sqrt(np.searchsorted(np.sort(radius[core]), radius) / len(core))
    positions *= ((0.85 * even + 0.06 * np.minimum(radius, 4)) / radius)[:, None]
    positions *= _WIDE_SCREEN * NODE_GAP * np.sqrt(max(len(core), 30))
    _separate(positions, NODE_GAP)
    return positions.round(1)


def lay_out_linked(
    size: int, source: Ints, target: Ints, agreement: Floats, modules: Ints
) -> Floats:
    """Place only the taxa that have an edge, for a view that never shows the rest."""
    linked, ends = np.unique([source, target], return_inverse=True)
    positions = np.zeros((size, 2))
    if len(linked):
        positions[linked] = lay_out(len(linked), ends[0], ends[1], agreement, modules[linked])
    return positions


@njit(cache=True, nogil=True)
def _separate(positions: Floats, gap: float) -> None:
    for _ in range(100):
        crowded = False
        for a in range(len(positions)):
            for b in range(a):
                dx = positions[a, 0] - positions[b, 0] + 1e-6
                dy = positions[a, 1] - positions[b, 1]
                if dx * dx + dy * dy < gap * gap:
                    crowded = True
                    push = 0.5 * (1.05 * gap / np.sqrt(dx * dx + dy * dy) - 1)
                    positions[a, 0] += push * dx
                    positions[a, 1] += push * dy
                    positions[b, 0] -= push * dx
                    positions[b, 1] -= push * dy
        if not crowded:
            return
