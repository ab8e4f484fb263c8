"""Send samples down stored decision trees."""

import numpy as np
from numba import njit

from core.base.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def forest_votes(
    values: Floats,
    roots: Ints,
    children: Ints,
    columns: Ints,
    thresholds: Floats,
    votes: Ints,
    n_classes: int,
) -> Floats:
    """Count the trees that vote for each class. Above a threshold, take the second child."""
    counts = np.zeros((len(values), n_classes), np.float32)
    for root in roots:
        for row in range(len(values)):
            node = root
            while children[node, 0] >= 0:
                node = children[node, int(values[row, columns[node]] > thresholds[node])]
            counts[row, votes[node]] += 1
    return counts
