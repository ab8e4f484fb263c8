"""Whether Markov chains have converged."""

import numpy as np
from scipy.special import ndtri

from core.base.arrays import Floats


def r_hat(draws: Floats) -> Floats:
    """Return the rank-normalised split R-hat of chains × draws × quantities (Vehtari et al. 2021).

    It compares the spread between half-chains with that within them, and is 1 at convergence.
    """
    half = draws.shape[1] // 2
    pooled = draws[:, : 2 * half].reshape(2 * len(draws) * half, -1)
    ranks = pooled.argsort(axis=0, kind="stable").argsort(axis=0)
    scores = ndtri((ranks + 0.625) / (len(ranks) + 0.25)).reshape(2 * len(draws), half, -1)
    within = scores.var(axis=1, ddof=1).mean(axis=0)
    between = scores.mean(axis=1).var(axis=0, ddof=1)
    return np.sqrt((half - 1) / half + between / within)
