"""The correlation at which a network stops looking like noise (Deng et al. 2012, MENAP)."""

import numpy as np
from scipy.special import chdtrc

from core.base.arrays import Floats

_START, _COARSE, _FINE = 0.3, 0.05, 0.01
_FEWEST_SPACINGS = 30
_BINS = 8
_LEVEL = 0.01


def random_matrix_threshold(correlation: Floats) -> tuple[float, bool]:
    """Raise the threshold until the eigenvalues' spacings fit Poisson's law, as modules' do.

    Also say whether enough eigenvalues were left for that test to mean anything.
    """

    def first_fit(thresholds: Floats) -> tuple[float, bool]:
        for threshold in thresholds.round(2).tolist():
            spacings = _spacings(correlation, threshold)
            if len(spacings) < _FEWEST_SPACINGS or poisson_fit(spacings) > _LEVEL:
                break
        return threshold, len(spacings) >= _FEWEST_SPACINGS

    coarse, _ = first_fit(np.arange(_START, 1.001, _COARSE))
    return first_fit(np.arange(max(_START, coarse - _COARSE + _FINE), coarse + _FINE / 2, _FINE))


def poisson_fit(spacings: Floats) -> float:
    """Return the χ² p-value that spacings of mean 1 are exponential, in equally likely bins."""
    observed = np.histogram(np.exp(-spacings), _BINS, (0, 1))[0]
    expected = len(spacings) / _BINS
    return float(chdtrc(_BINS - 1, np.sum((observed - expected) ** 2) / expected))


def _spacings(correlation: Floats, threshold: float) -> Floats:
    """Return the gaps between distinct eigenvalues, each relative to the gaps around it."""
    from scipy.interpolate import PchipInterpolator  # slow to import

    strong = np.abs(correlation) >= threshold
    linked = np.flatnonzero(strong.sum(axis=1) > 1)
    kept = np.abs(correlation * strong)[np.ix_(linked, linked)]
    levels = np.unique(np.linalg.eigvalsh(kept).round(8))
    if len(levels) < _FEWEST_SPACINGS:
        return np.empty(0)
    knots = np.linspace(0, len(levels) - 1, max(4, len(levels) // 15)).astype(int)
    return np.diff(PchipInterpolator(levels[knots], knots)(levels))
