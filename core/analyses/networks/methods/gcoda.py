"""gCoda: a sparse inverse covariance of absolute abundances, by the likelihood of the shares."""

from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from core.analyses.networks.method import Cost, Method, Pseudocount
from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.network import Network
from core.base.params import Params
from core.numerics.lasso import GraphicalLasso
from core.study.transforms import clr

_MAX_ROUNDS, _TOLERANCE = 50, 1e-3


class GcodaParams(Params):
    pseudocount: Pseudocount = 0.5
    gamma: float = Field(0.5, ge=0, le=1, title="EBIC's γ")
    """How much the choice of penalty favours few edges. 0 is the ordinary BIC."""
    steps: int = Field(15, ge=2, le=200, title="Penalty steps")
    """How many penalties are compared, over a 10,000-fold range."""
    penalty: float | None = Field(None, ge=0.001, title="Fixed penalty")
    """A larger penalty gives fewer edges. By default the extended BIC chooses it."""


def _fit(observed: Floats, penalty: float, precision: Floats) -> tuple[Floats, Floats, float]:
    """Return the precision, its partial correlations, and −2 log likelihood per sample.

    The samples' unknown totals are missing data. Each round fills in the covariance that they are
    expected to add, and takes its graphical lasso.
    """
    lasso = GraphicalLasso(observed)
    for _ in range(_MAX_ROUNDS):
        total = precision.sum()
        pull = observed @ precision.sum(axis=0) / total
        shift = (precision.sum(axis=0) @ pull + 1) / total
        lasso.move_to(observed - pull - pull[:, None] + shift)
        weights = lasso.fit(penalty)
        previous, precision = precision, lasso.precision()
        if np.max(np.abs(precision - previous) / (np.abs(precision) + 1)) < _TOLERANCE:
            break
    sums = precision.sum(axis=0)
    misfit = np.sum(precision * observed) - sums @ observed @ sums / sums.sum()
    return precision, weights, misfit - np.linalg.slogdet(precision)[1] + np.log(sums.sum())


def _gcoda(dataset: Dataset, params: GcodaParams, context: Context) -> Network:
    observed = np.cov(dataset.transformed(partial(clr, pseudocount=params.pseudocount)).T)
    precision: Floats = np.eye(dataset.n_taxa)
    n = dataset.n_samples
    if params.penalty:
        rule = f"The penalty was fixed at {params.penalty:g}."
        return Network.from_weights(
            dataset.taxa, _fit(observed, params.penalty, precision)[1], rule
        )
    cost_of_edge = np.log(n) + 4 * params.gamma * np.log(dataset.n_taxa)
    scores: dict[float, float] = {}
    for penalty in np.abs(observed - precision).max() * np.geomspace(1, 1e-4, params.steps):
        context.progress(min(0.9, 2 * len(scores) / params.steps), "Choosing a penalty")
        precision, weights, misfit = _fit(observed, penalty, precision)
        edges = np.count_nonzero(weights) / 2
        scores[penalty] = n * misfit + edges * cost_of_edge
        if scores[penalty] == min(scores.values()):
            chosen, best = penalty, weights
        elif penalty < chosen / 3 or edges > n * dataset.n_taxa / 10:
            break  # denser graphs only score worse, and take far longer
    path = pd.DataFrame({"penalty": [*scores], "ebic": [*scores.values()]})
    rule = f"EBIC chose penalty {chosen:.3g}."
    return Network.from_weights(
        dataset.taxa, best, rule, path.assign(chosen=path["penalty"] == chosen)
    )


GCODA = Method(
    name="gcoda",
    cost=Cost(triples=1e-8),
    function=_gcoda,
    params=GcodaParams,
    title="gCoda",
    family="sparse graph",
    summary="It finds direct links, from a model of the shares themselves.",
    citation="Fang, Huang, Zhao and Deng 2017, J. Comput. Biol. 24:699",
    max_taxa=1000,
)
