"""Non-metric multidimensional scaling (Kruskal 1964), by majorisation."""

import numpy as np

from core.base.arrays import Floats

_MOST_STEPS, _TOLERANCE, _OVERSHOOT = 100, 1e-4, 1.9


def nmds(distances: Floats, start: Floats) -> tuple[Floats, float]:
    """Return coordinates whose distances best keep the order of these, and Kruskal's stress.

    Tied distances may come out in any order. The axes are turned so that the first is the widest.
    """
    from scipy.optimize import isotonic_regression  # slow to import
    from scipy.spatial.distance import pdist, squareform

    given = squareform(distances, checks=False).round(12)
    order = np.argsort(given)
    runs = np.cumsum(np.diff(given[order], prepend=-1) > 0)
    tied = np.flatnonzero(np.bincount(runs)[runs] > 1)
    points, best = start, (start, np.inf)
    for _ in range(_MOST_STEPS):
        drawn = pdist(points)
        points, drawn = (own / np.sqrt(np.mean(drawn**2)) for own in (points, drawn))
        order[tied] = order[tied][
            np.argsort(runs[tied] + drawn[order[tied]] / (2 * drawn.max()), kind="stable")
        ]
        wanted = np.empty_like(drawn)
        wanted[order] = isotonic_regression(drawn[order]).x
        stress = float(np.sqrt(np.mean((drawn - wanted) ** 2)))
        has_settled = stress > best[1] * (1 - _TOLERANCE) or stress < _TOLERANCE
        best = min(best, (points, stress), key=lambda own: own[1])
        if has_settled:
            break
        pulls = squareform(wanted / np.maximum(drawn, 1e-12))
        moved = (pulls.sum(axis=1)[:, None] * points - pulls @ points) / len(points)
        points = points + _OVERSHOOT * (moved / (1 - stress**2) - points)
    axes, lengths, _ = np.linalg.svd(best[0] - best[0].mean(axis=0), full_matrices=False)
    return axes * lengths, best[1]
