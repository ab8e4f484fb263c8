"""LIMITS: Lotka–Volterra by forward stepwise regression, bagged (Fisher and Mehta 2014)."""

import numpy as np
from numba import njit

from core.analyses.time_series.arrows import Arrows
from core.analyses.time_series.lotka_volterra import design_of
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Floats

BAGS, LEAST_GAIN = 101, 0.02


def limits_arrows(series: Series, _params: MethodParams, context: Context) -> Arrows:
    design, size = design_of(series), series.values.shape[1]
    others = design[:, size:]
    values, rates = (
        table - others @ np.linalg.lstsq(others, table)[0]
        for table in (design[:, :size], series.rates)
    )
    spread = values.std(axis=0) + 1e-300

    def bag(_number: int, own: Context) -> Floats:
        order = own.rng.permutation(len(values))
        return stepwise((values / spread)[order].T.copy(), rates[order].T.copy(), LEAST_GAIN)

    bags = np.array(context.repeat(bag, BAGS, "bags"))
    median = np.median(bags, axis=0)
    evidence = np.abs(np.sign(bags).mean(axis=0))
    rule = (
        f"An arrow lowered the error on a random half by {LEAST_GAIN:.0%}, in most of {BAGS} tries."
    )
    return Arrows(median / spread[:, None], evidence, median != 0, rule)


@njit(cache=True, nogil=True, fastmath=True)
def stepwise(values: Floats, rates: Floats, least_gain: float) -> Floats:
    """Starting from each taxon itself, add whichever other best predicts the second half."""
    size, half = len(values), values.shape[1] // 2
    coefficients = np.zeros((size, size))
    for target in range(size):
        left, residual, chosen = values.copy(), rates[target].copy(), [target]
        while len(chosen) < half // 3:
            # What the newest taxon explains in the first half is taken out of everything else.
            newest = left[chosen[-1]].copy()
            _take_out(residual, newest, half)
            best, least = -1, (1 - least_gain) * np.sum(residual[half:] ** 2)
            for source in range(size):
                _take_out(left[source], newest, half)
                slope, error = _slope(residual, left[source], half), 0.0
                for step in range(half, len(residual)):
                    error += (residual[step] - slope * left[source, step]) ** 2
                if error < least:
                    best, least = source, error
            if best < 0:
                break
            chosen.append(best)
        used = np.ascontiguousarray(values[np.array(chosen), :half])
        fit = np.linalg.solve(used @ used.T + 1e-9 * np.eye(len(used)), used @ rates[target, :half])
        coefficients[np.array(chosen), target] = fit
    return coefficients


@njit(cache=True, nogil=True, fastmath=True)
def _slope(target: Floats, source: Floats, half: int) -> float:
    product, spread = 0.0, 0.0
    for step in range(half):
        product, spread = product + target[step] * source[step], spread + source[step] ** 2
    return product / spread if spread > 1e-6 * half else 0.0


@njit(cache=True, nogil=True, fastmath=True)
def _take_out(target: Floats, source: Floats, half: int) -> None:
    slope = _slope(target, source, half)
    for step in range(len(target)):
        target[step] -= slope * source[step]
