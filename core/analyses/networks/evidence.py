"""What the table itself says of each pair, whichever methods vote."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from core.analyses.networks.adjustment import Adjustment
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.design import Design
from core.base.params import Params
from core.numerics.correlation import pearson
from core.numerics.graph_sampler import GraphSampler
from core.numerics.lasso import NeighbourhoodSelection
from core.numerics.linear_models import group_sums, standardised

_CHAINS, _WARM_UP, _SWEEPS = 2, 20, 100
_SHRINKAGE = 0.005
_STRONGEST_PARTNERS = 12
_SCREEN = 1.7  # standard errors
_PAIRS_AT_ONCE, _LONGEST_LAG = 2000, 100


class _EvidenceParams(Params):
    samples: int


def edge_evidence(dataset: Dataset, adjustment: Adjustment, context: Context) -> pd.DataFrame:
    """Return the pairs worth considering: their ends, `posterior`, direct `z` and so on."""
    richness = np.count_nonzero(dataset.values, axis=1)
    trust = np.sqrt(np.minimum(richness / max(np.median(richness), 1), 1))
    scores = replace(
        dataset.bare(),
        values=adjustment.removal(adjustment.scores) * trust[:, None],
        found_design=Design(dataset.design.subjects, times=dataset.design.times),
    )
    samples = dataset.n_samples - adjustment.removal.terms
    return context.run(_EVIDENCE, scores, _EvidenceParams(samples=samples))


def _evidence(table: Dataset, params: _EvidenceParams, context: Context) -> pd.DataFrame:
    scores, samples = standardised(table.values), params.samples
    correlation = pearson(scores) * (1 - _SHRINKAGE)
    np.fill_diagonal(correlation, 1)
    source, target = _candidates(correlation, samples)
    efficiency = _efficiency(scores, correlation, source, target, table.design)

    def chain(rng: np.random.Generator) -> Floats:
        sampler = GraphSampler(correlation, samples, source, target, efficiency)
        totals = np.zeros((2, len(source)))
        for sweep in range(-_WARM_UP, _SWEEPS):
            log_odds, z = sampler.sweep(rng)
            totals += (sweep >= 0) * np.array([expit(log_odds), z])
            if sweep % 20 == 0:
                context.progress(0.1 + 0.5 * max(sweep, 0) / _SWEEPS, "Weighing the edges")
        return totals / _SWEEPS

    posterior, z = np.mean(context.map(chain, context.rng.spawn(_CHAINS)), axis=0)
    pairs = pd.DataFrame({"source": source, "target": target, "posterior": posterior, "z": z})
    return pairs.assign(correlation=correlation[source, target], efficiency=efficiency)


def _efficiency(
    scores: Floats, correlation: Floats, source: Ints, target: Ints, design: Design
) -> Floats:
    """Compare a correlation's variance for normal data with what these products' spread gives.

    Two rare taxa vary only in the few samples that are deep enough to show them. Two taxa that
    drift, or that only some subjects carry, repeat their products from visit to visit.
    """
    efficiency, memory = np.empty(len(source)), _autocorrelations(scores, design)
    for first in range(0, len(source), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        r = correlation[source[some], target[some]]
        products = scores[:, source[some]] * scores[:, target[some]]
        inflation = np.square(products).mean(axis=0) / (1 + 2 * r**2)
        if design.has_repeats:
            by_subject = np.square(group_sums(products - r, design.subjects)).sum(axis=0)
            drift = 2 * np.sum(memory[:, source[some]] * memory[:, target[some]], axis=0)
            inflation = np.maximum(inflation + drift.clip(0), by_subject / len(scores) / (1 + r**2))
        efficiency[some] = 1 / np.maximum(inflation, 1)
    return efficiency


def _autocorrelations(scores: Floats, design: Design) -> Floats:
    """Return lags × taxa within subjects, weighted for Bartlett's variance of a correlation."""
    scores, subjects = scores[design.order], design.subjects[design.order]
    lags = np.zeros((min(np.bincount(subjects).max() // 2, _LONGEST_LAG), scores.shape[1]))
    for lag in range(1, len(lags) + 1):
        same = subjects[lag:] == subjects[:-lag]
        lags[lag - 1] = same @ (scores[lag:] * scores[:-lag]) / np.sqrt(same.sum() * len(scores))
    return lags


def _candidates(correlation: Floats, n_samples: int) -> tuple[Ints, Ints]:
    """Take what a lenient lasso picks and each taxon's closest partners, the strongest first."""
    picked = NeighbourhoodSelection(correlation).fit(_SCREEN / np.sqrt(n_samples)) != 0
    strength = np.abs(correlation).round(9)
    least = np.sort(strength, axis=1)[:, -min(_STRONGEST_PARTNERS + 1, len(strength)), None]
    picked |= (strength >= least) & (strength > _SCREEN / np.sqrt(n_samples))
    source, target = np.nonzero(np.triu(picked | picked.T, 1))
    order = np.argsort(-strength[source, target], kind="stable")
    return source[order], target[order]


_EVIDENCE = Analysis("edge evidence", _evidence, _EvidenceParams)
