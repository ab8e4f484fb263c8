"""SparCC's step from log-ratio variances to the correlations of absolute abundances.

Friedman and Alm 2012, PLoS Comput. Biol. 8:e1002687.
"""

import numpy as np
from numba import njit

from core.base.arrays import Flags, Floats

_SMALLEST_VARIANCE = 1e-4


def basis_correlation(log_shares: Floats, exclusions: int, exclude_above: float) -> Floats:
    """Return the correlation of each pair, in the order of `np.triu_indices(p, 1)`.

    Basis variances are solved on the assumption that correlations average zero. The strongest
    pair is then left out of that assumption, up to `exclusions` times.
    """
    centred = log_shares - log_shares.mean(axis=0)
    covariance = centred.T @ centred / (len(centred) - 1)
    spread = covariance.diagonal()
    variation = spread[:, None] + spread - 2 * covariance
    totals = variation.sum(axis=1)
    size = len(totals)
    pairs = np.empty(size * (size - 1) // 2, np.float32)
    excluded = np.zeros((size, size), np.bool_)
    links = np.zeros((size, 0))
    for _ in range(exclusions + 1):
        variances = _basis_variances(totals, links)
        a, b, strength = _correlate(variation, variances, excluded, pairs)
        if strength <= exclude_above:
            break
        excluded[a, b] = True
        totals[[a, b]] -= variation[a, b]
        links = np.column_stack([links, np.isin(np.arange(size), (a, b))])
    return pairs


def _basis_variances(totals: Floats, links: Floats) -> Floats:
    """Solve ((p − 2)I + 11ᵀ − LLᵀ) w = totals by Woodbury's identity; L marks excluded pairs."""
    size = len(totals)
    right = np.column_stack([totals, links])
    solved = (right - right.sum(axis=0) / (2 * size - 2)) / (size - 2)
    plain, responses = solved[:, 0], solved[:, 1:]
    # Least squares, because excluding all of a taxon's pairs makes the system singular.
    inner = np.eye(links.shape[1]) - links.T @ responses
    correction = np.linalg.lstsq(inner, links.T @ plain, rcond=1e-10)[0]
    variances: Floats = np.maximum(plain + responses @ correction, _SMALLEST_VARIANCE)
    return variances


@njit(cache=True, nogil=True, error_model="numpy")
def _correlate(
    variation: Floats, variances: Floats, excluded: Flags, pairs: Floats
) -> tuple[int, int, float]:
    """Fill `pairs` with correlations, and return the strongest pair not yet excluded."""
    scale = 1 / np.sqrt(2 * variances)
    strongest = (0, 0, 0.0)
    position = 0
    for a in range(len(variances)):
        for b in range(a + 1, len(variances)):
            r = (variances[a] + variances[b] - variation[a, b]) * scale[a] * scale[b]
            pairs[position] = min(max(r, -1.0), 1.0)
            position += 1
            if abs(r) > strongest[2] and not excluded[a, b]:
                strongest = (a, b, abs(r))
    return strongest
