"""StARS: choose a sparse graph's penalty by how much its edges change between subsamples.

Liu, Roeder and Wasserman 2010, Advances in Neural Information Processing Systems 23.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.lasso import GraphPath

ParallelMap = Callable[[Callable[[GraphPath], Ints], Sequence[GraphPath]], list[Ints]]


def penalty_path(correlation: Floats, steps: int, smallest_ratio: float) -> Floats:
    """Return log-spaced penalties, down from the smallest that leaves no edge."""
    largest = float(np.abs(np.triu(correlation, 1)).max())
    return largest * np.geomspace(1, smallest_ratio, steps)


def draw_subsamples(
    n_samples: int, ratio: float | None, count: int, rng: np.random.Generator
) -> list[Ints]:
    """Draw rows without replacement; with no ratio, 10√n of them, or 80% up to 144 samples."""
    if ratio is None:
        ratio = 10 / np.sqrt(n_samples) if n_samples > 144 else 0.8
    size = max(3, int(n_samples * ratio))
    return [np.sort(rng.choice(n_samples, size, replace=False)) for _ in range(count)]


def instabilities(
    graphs: Sequence[GraphPath],
    n_variables: int,
    penalties: Floats,
    limit: float,
    parallel_map: ParallelMap,
) -> Iterator[float]:
    """Yield the mean of 4θ(1 − θ) at each penalty, θ being the share of graphs with an edge.

    The first value above the limit is the last: the dense end of the path would cost nearly all
    the time, and is never chosen.
    """
    for penalty in penalties:
        edges = parallel_map(partial(_edge_codes, penalty=float(penalty)), graphs)
        share = np.unique_counts(np.concatenate(edges)).counts / len(graphs)
        # Each edge is coded in both directions, and absent pairs add nothing.
        instability = float(np.sum(4 * share * (1 - share)) / (n_variables * (n_variables - 1)))
        yield instability
        if instability > limit:
            return


def _edge_codes(graph: GraphPath, penalty: float) -> Ints:
    return np.flatnonzero(graph.fit(penalty) != 0)
