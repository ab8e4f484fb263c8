"""MetaMIS: Lotka–Volterra by partial least squares, on ever more of the taxa (Shaw et al. 2016)."""

import numpy as np

from core.analyses.time_series.arrows import Arrows, fdr_rule, surrogate_test
from core.analyses.time_series.lotka_volterra import design_of
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Floats

_MOST_COMPONENTS, _SETS = 12, 5


def partial_least_squares(values: Floats, targets: Floats, components: int) -> Floats:
    """Return components × columns × targets, each target fitted alone, for centred data.

    With one target, each component is a step of conjugate gradients on the normal equations.
    """
    gram, residual = values.T @ values, values.T @ targets
    fit, direction, path = np.zeros_like(residual), residual, []
    for _ in range(components):
        bent, before = gram @ direction, (residual**2).sum(axis=0)
        length = before / ((direction * bent).sum(axis=0) + 1e-20)
        fit, residual = fit + length * direction, residual - length * bent
        direction = residual + direction * (residual**2).sum(axis=0) / (before + 1e-20)
        path.append(fit)
    return np.array(path)


def _standardised(series: Series) -> tuple[Floats, Floats, Floats]:
    """Return the design without its constant, the rates, and what undoes their scaling."""
    design = np.delete(design_of(series), series.values.shape[1], axis=1)
    x_spread, y_spread = (
        np.where(np.ptp(t, axis=0) > 0, t.std(axis=0), 1) for t in (design, series.rates)
    )
    values = (design - design.mean(axis=0)) / x_spread
    rates = (series.rates - series.rates.mean(axis=0)) / y_spread
    return values, rates, y_spread / x_spread[:, None]


def pls_arrows(series: Series, params: MethodParams, context: Context) -> Arrows:
    (values, rates, units), size = _standardised(series), series.values.shape[1]
    most = min(_MOST_COMPONENTS, values.shape[1])
    errors = sum(
        (
            (values[held] @ partial_least_squares(values[~held], rates[~held], most) - rates[held])
            ** 2
        ).sum(axis=(1, 2))
        for held in series.folds(series.ends)
    )
    components = int(np.argmin(errors)) + 1

    def statistic(own: Series) -> Floats:
        return partial_least_squares(*_standardised(own)[:2], components)[-1, :size]

    whole, agrees = statistic(series), np.ones((size, size), bool)
    by_abundance = np.argsort(-series.values.mean(axis=0), kind="stable")
    for count in np.unique(np.linspace(max(2, size // 2), size, _SETS).astype(int)):
        taxa = by_abundance[:count]
        columns = np.append(taxa, np.arange(size, values.shape[1]))
        part = partial_least_squares(values[:, columns], rates[:, taxa], min(components, count))[
            -1, :count
        ]
        agrees[np.ix_(taxa, taxa)] &= np.sign(part) == np.sign(whole[np.ix_(taxa, taxa)])
    p_values, found = surrogate_test(statistic, series, params.fdr, context)
    rule = (
        f"{fdr_rule(params.fdr)} With {components} components, they kept their sign as rarer "
        "taxa were added."
    )
    return Arrows(whole * units[:size], np.abs(whole), found & agrees, rule, {"p_value": p_values})
