"""StARS: choose a sparse graph's penalty by how much its edges change between subsamples.

Liu, Roeder and Wasserman 2010, Advances in Neural Information Processing Systems 23.
"""

from collections.abc import Callable, Sequence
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


def instability(
    graphs: Sequence[GraphPath], n_variables: int, parallel_map: ParallelMap, penalty: float
) -> float:
    """Return the mean over pairs of 4θ(1 − θ), θ being the share of graphs with that edge."""
    edges = parallel_map(partial(_edge_codes, penalty=penalty), graphs)
    share = np.unique_counts(np.concatenate(edges)).counts / len(graphs)
    # Each edge is coded in both directions, and absent pairs add nothing.
    return float(np.sum(4 * share * (1 - share)) / (n_variables * (n_variables - 1)))


def crossing(instabilities: dict[float, float], limit: float) -> float:
    """Interpolate the penalty at which instability first passes the limit, as penalties fall."""
    above = max(penalty for penalty, value in instabilities.items() if value > limit)
    below = min(penalty for penalty in instabilities if penalty > above)
    roots = np.sqrt([instabilities[below], instabilities[above]])
    return float(np.exp(np.interp(np.sqrt(limit), roots, np.log([below, above]))))


def _edge_codes(graph: GraphPath, penalty: float) -> Ints:
    return np.flatnonzero(graph.fit(penalty) != 0)
