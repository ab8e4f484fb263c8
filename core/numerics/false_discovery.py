"""Corrections for many tests."""

import numpy as np

from core.base.arrays import Floats


def discovery_cut(p_values: Floats, rate: float, tests: int | None = None) -> float:
    """Return the largest p-value that Benjamini and Hochberg's rule accepts, or −1 if none.

    `tests` counts any others that were screened out, and so are not given.
    """
    small = np.sort(p_values[p_values <= rate])
    accepted = small <= rate * np.arange(1, len(small) + 1) / (tests or len(p_values))
    return float(small[accepted].max(initial=-1))


def q_values(p_values: Floats) -> Floats:
    """Return the least false discovery rate at which Benjamini and Hochberg accept each test."""
    order = np.argsort(p_values)[::-1]  # scipy.stats has this, but takes half a second to import
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    return np.minimum.accumulate(scaled).clip(max=1)[np.argsort(order)]


def holm(p_values: Floats) -> Floats:
    """Return Holm's p-values, which hold the chance of any false finding. NaN counts as no test."""
    order = np.argsort(p_values)
    scaled = p_values[order] * (np.isfinite(p_values).sum() - np.arange(len(order)))
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)]
