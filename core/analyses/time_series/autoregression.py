"""Each taxon on every taxon's past at once: the Granger lasso, and the Poisson elastic net."""

import numpy as np
from scipy.special import kl_div

from core.analyses.time_series.arrows import Arrows
from core.analyses.time_series.granger import baseline_terms, lag_table
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Flags, Floats
from core.numerics.elastic_net import GAUSSIAN, POISSON, elastic_net, penalty_path

_PENALTIES, _POISSON_MIX = 14, 0.5
_RULE = (
    "Arrows have a coefficient at the largest penalty whose held-out error is within one "
    "standard error of the least."
)


def lasso_arrows(series: Series, params: MethodParams, context: Context) -> Arrows:
    return _penalised(series, params.lag, GAUSSIAN, context)


def poisson_arrows(series: Series, params: MethodParams, context: Context) -> Arrows:
    """Counts are Poisson about their depth, as in Ridenhour et al. (2017)."""
    return _penalised(series, params.lag, POISSON, context)


def _penalised(series: Series, lag: int, family: int, context: Context) -> Arrows:
    """A taxon's own past bears no penalty, so that no other taxon stands in for it."""
    rows, size = series.lagged(lag), series.values.shape[1]
    now, *past = lag_table(series, rows, lag, baseline_terms(series, rows))
    spread = np.maximum(np.hstack(past).std(axis=0), 1e-6)
    values, folds = np.hstack(past) / spread, series.folds(rows)
    mix = _POISSON_MIX if family == POISSON else 1.0

    def fit(taxon: int, _own: Context) -> tuple[Floats, Floats]:
        factors = np.tile(np.arange(size) != taxon, lag) * 1.0
        target, offset = now[:, taxon], np.zeros(len(rows))
        if family == POISSON:
            # The depth, and the level that the subject and any perturbation lead one to expect.
            target = series.counts[rows, taxon]
            offset = np.log(np.maximum(target, 0.5)) - now[:, taxon]

        def path(used: Flags, penalties: Floats) -> tuple[Floats, Floats]:
            fits = elastic_net(
                values[used],
                target[used],
                penalties,
                mix=mix,
                family=family,
                offset=offset[used],
                factors=factors,
            )
            link = offset + fits[:, :1] + fits[:, 1:] @ values.T
            return fits[:, 1:], np.exp(link.clip(max=50)) if family == POISSON else link

        everything = np.ones(len(rows), bool)
        penalties = (
            penalty_path(
                values, target - path(everything, np.array([1e30]))[1][0], mix, _PENALTIES, 0.03
            )
            * 1.01
        )
        losses = np.empty((_PENALTIES, len(rows)))
        for held in folds:
            expected = path(~held, penalties)[1][:, held]
            losses[:, held] = (
                kl_div(target[held], expected)
                if family == POISSON
                else (expected - target[held]) ** 2
            )
        errors = losses.mean(axis=1)
        best = int(errors.argmin())
        chosen = int(np.argmax(errors <= errors[best] + losses[best].std() / np.sqrt(len(rows))))
        fits = path(everything, penalties[: best + 1])[0]
        return (fits[chosen] / spread).reshape(lag, size).sum(axis=0), np.abs(fits[best]).reshape(
            lag, size
        ).sum(axis=0) / max(now[:, taxon].std(), 1e-6)

    weight, evidence = (
        np.array(part).T for part in zip(*context.repeat(fit, size, "taxa"), strict=True)
    )
    return Arrows(weight, evidence, weight != 0, _RULE)
