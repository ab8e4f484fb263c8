"""The generalised Lotka–Volterra model, by ridge regression (Stein et al. 2013).

Each taxon's rate of change, in logs, is its growth plus a term for each abundance and perturbation.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import stdtrit

from core.analyses.time_series.arrows import Arrows, fdr_rule, surrogate_test
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Flags, Floats

_STRENGTHS, _SIDE_STRENGTHS = np.geomspace(1e-4, 10, 16), (1e-4, 1e-2, 1.0)


def design_of(series: Series) -> Floats:
    """Steps × (taxa, 1, perturbations), each as it was at the start of the step."""
    starts = series.ends - 1
    return np.column_stack([series.values[starts], np.ones(len(starts)), series.inputs[starts]])


def ridge(gram: Floats, products: Floats, penalties: Floats) -> Floats:
    """Solve in units of the diagonal, since abundances may be 1e11 beside the constant 1."""
    unit = np.sqrt(gram.diagonal() + penalties)[:, None]
    return np.linalg.solve((gram + np.diag(penalties)) / unit / unit.T, products / unit) / unit


def is_clearly_lower(errors: Floats, others: Floats) -> bool:
    """Compare two models' errors in the same folds, by a one-sided paired t-test at 2.5%."""
    gains = others - errors
    return bool(
        gains.mean() > stdtrit(len(gains) - 1, 0.975) * gains.std(ddof=1) / len(gains) ** 0.5
    )


def choose_penalties(series: Series, params: MethodParams, steps: Flags) -> Floats:
    """Return each term's penalty, by the error on left-out subjects among some of the steps.

    All abundances have one penalty, as in the paper, unless one that suits each taxon's own scale
    is clearly better.
    """
    design, rates, size = design_of(series)[steps], series.rates[steps], series.values.shape[1]
    folds = [(design[held], rates[held]) for held in series.folds(series.ends[steps])]
    gram, products = design.T @ design, design.T @ rates
    rests = [(gram - x.T @ x, products - x.T @ y) for x, y in folds]
    squares = np.maximum(gram.diagonal(), 1e-100)
    spreads = np.maximum(design[:, :size].var(axis=0) * len(design), 1e-9 * squares[:size])

    def penalties_of(
        given: float | None, strengths: Iterable[float], scale: Floats
    ) -> list[Floats]:
        if given is not None or not len(scale):
            return [np.full(len(scale), given or 0)]
        return [strength * scale for strength in strengths]

    def errors(penalties: Floats) -> Floats:
        fits = (ridge(*rest, penalties) for rest in rests)
        return np.array(
            [np.sum((x @ fit - y) ** 2) for (x, y), fit in zip(folds, fits, strict=True)]
        )

    def least(grid: Iterable[tuple[Floats, ...]]) -> Floats:
        return min(map(np.concatenate, grid), key=lambda penalties: errors(penalties).sum())

    def best(scale: Floats) -> Floats:
        """The growth rates' and perturbations' penalties matter less, so they are tuned second."""
        sides = [
            penalties_of(params.growth_penalty, _SIDE_STRENGTHS, squares[size : size + 1]),
            penalties_of(params.perturbation_penalty, _SIDE_STRENGTHS, squares[size + 1 :]),
        ]
        grid = product(
            penalties_of(params.interaction_penalty, _STRENGTHS, scale), sides[0][:1], sides[1][:1]
        )
        first = least(grid)
        return least(product([first[:size]], *sides))

    common, own = best(np.full(size, spreads.mean())), best(spreads)
    return own if is_clearly_lower(errors(own), errors(common)) else common


@dataclass(frozen=True, kw_only=True)
class LotkaVolterra(Arrows):
    """Also (1, perturbations) × taxa: the growth rates, then each perturbation's effects."""

    other_terms: Floats


def _fitted(series: Series, penalties: Floats) -> tuple[Floats, Floats]:
    """Return the coefficients, and the interactions in units of their standard errors."""
    design, size = design_of(series), series.values.shape[1]
    solver = ridge(design.T @ design, design.T, penalties)
    coefficients = solver @ series.rates
    noise = np.sqrt(np.mean((series.rates - design @ coefficients) ** 2, axis=0))
    return coefficients, coefficients[:size] / (
        np.outer(np.linalg.norm(solver[:size], axis=1), noise) + 1e-300
    )


def ridge_arrows(series: Series, params: MethodParams, context: Context) -> LotkaVolterra:
    penalties = choose_penalties(series, params, np.ones(len(series.ends), bool))
    coefficients, scores = _fitted(series, penalties)
    p_values, found = surrogate_test(
        lambda own: _fitted(own, penalties)[1], series, params.fdr, context
    )
    size = len(scores)
    return LotkaVolterra(
        coefficients[:size],
        np.abs(scores),
        found,
        fdr_rule(params.fdr),
        {"p_value": p_values},
        other_terms=coefficients[size:],
    )
