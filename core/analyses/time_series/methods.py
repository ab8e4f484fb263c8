"""The time-series methods, each as a cached analysis of the ordered table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.analyses.time_series.arrows import Arrows
from core.analyses.time_series.autoregression import lasso_arrows, poisson_arrows
from core.analyses.time_series.granger import pairwise_arrows
from core.analyses.time_series.limits import limits_arrows
from core.analyses.time_series.local_similarity import similarity_arrows
from core.analyses.time_series.lotka_volterra import ridge_arrows
from core.analyses.time_series.metamis import pls_arrows
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodName, MethodParams
from core.base.analysis import Analysis, Context
from core.base.dataset import Dataset

Function = Callable[[Dataset, MethodParams, Context], Arrows]


@dataclass(frozen=True)
class Method(Analysis[MethodParams, Arrows]):
    title: str
    summary: str
    citation: str
    uses_lags: bool


def _on_series(function: Callable[[Series, MethodParams, Context], Arrows]) -> Function:
    return lambda table, params, context: function(Series.of(table), params, context)


def _both_grangers(table: Dataset, params: MethodParams, context: Context) -> Arrows:
    pairwise, lasso = (context.run(METHODS[name], table, params) for name in ("granger", "lasso"))
    both = pairwise.reported & lasso.reported & (np.sign(pairwise.weight) == np.sign(lasso.weight))
    rule = f"{pairwise.rule} They also have a coefficient in the lasso."
    return replace(
        pairwise, evidence=pairwise.evidence * (lasso.evidence > 0), reported=both, rule=rule
    )


def _method(
    name: MethodName, function: Function, title: str, summary: str, citation: str
) -> tuple[MethodName, Method]:
    uses_lags = name not in ("glv", "limits", "pls")
    return name, Method(
        f"dynamics {name}", function, MethodParams, title, summary, citation, uses_lags
    )


METHODS: dict[MethodName, Method] = dict(
    [
        _method(
            "glv",
            _on_series(ridge_arrows),
            "Lotka–Volterra",
            "It predicts each taxon's growth from all abundances, by ridge regression.",
            "Stein et al. 2013",
        ),
        _method(
            "limits",
            _on_series(limits_arrows),
            "LIMITS",
            "It builds a Lotka–Volterra model up, one acting taxon at a time.",
            "Fisher and Mehta 2014",
        ),
        _method(
            "pls",
            _on_series(pls_arrows),
            "MetaMIS",
            "It fits a Lotka–Volterra model by partial least squares.",
            "Shaw et al. 2016",
        ),
        _method(
            "granger",
            _on_series(pairwise_arrows),
            "Pairwise Granger",
            "It tests whether one taxon's past predicts another, directly or not.",
            "Granger 1969",
        ),
        _method(
            "lasso",
            _on_series(lasso_arrows),
            "Granger lasso",
            "It asks whether one taxon's past predicts another, allowing for all the rest.",
            "Baksi et al. 2018",
        ),
        _method(
            "time",
            _both_grangers,
            "Both Grangers",
            "It keeps the arrows that both Granger methods find, as in TIME.",
            "Baksi et al. 2018",
        ),
        _method(
            "poisson",
            _on_series(poisson_arrows),
            "Poisson model",
            "It predicts read counts from every taxon's past, with an elastic net.",
            "Ridenhour et al. 2017",
        ),
        _method(
            "lsa",
            _on_series(similarity_arrows),
            "Local similarity",
            "It finds stretches of time in which one taxon follows another.",
            "Xia et al. 2013",
        ),
    ]
)
