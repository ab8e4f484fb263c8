"""CoNet: four measures of association, each tested by ReBoot, and their p-values merged."""

import numpy as np
from pydantic import Field
from scipy.special import chdtrc, log_ndtr

from core.analyses.networks.method import Cost, Method
from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.network import Network
from core.base.params import Fdr, Params
from core.numerics.correlation import pearson, spearman
from core.numerics.distances import as_bray_curtis, manhattan_rows
from core.numerics.false_discovery import discovery_cut
from core.study.transforms import closed

_ROUNDS_PER_TASK = 10


class ConetParams(Params):
    rounds: int = Field(100, ge=10, le=1000, title="Rounds")
    """How many shuffled tables, and as many bootstrap samples, are drawn."""
    support: int = Field(2, ge=1, le=4, title="Measures that must agree")
    """How many of the Pearson, Spearman, Bray–Curtis and Kullback–Leibler measures must find an
    edge at p < 0.05."""
    fdr: Fdr = 0.05


def _measures(shares: Floats) -> Floats:
    """Return four scores of every pair, each higher where the two go together."""
    size = shares.shape[1]
    padded = shares.T + shares[shares > 0].min(initial=1) / 2
    profiles = np.ascontiguousarray(padded / padded.sum(axis=1, keepdims=True))
    manhattan = np.zeros((size, size))
    manhattan_rows(profiles, 0, size, manhattan)
    bray_curtis = as_bray_curtis(manhattan, profiles)
    cross = profiles @ np.log(profiles).T
    divergence = cross.diagonal() + cross.diagonal()[:, None] - cross - cross.T
    upper = np.triu_indices(size, 1)
    return np.array(
        [m[upper] for m in (pearson(shares), spearman(shares), -bray_curtis, -divergence)]
    )


def _conet(dataset: Dataset, params: ConetParams, context: Context) -> Network:
    shares = dataset.transformed(closed)
    starts = range(0, params.rounds, _ROUNDS_PER_TASK)

    def moments(start: int) -> Floats:
        """Sum the measures and their squares, in shuffled and in resampled tables."""
        rng, sums = context.replicate(start).rng, np.zeros(1)
        for _ in range(start, min(start + _ROUNDS_PER_TASK, params.rounds)):
            # Closing the shuffled table again puts the compositional bias into the null.
            null = _measures(closed(rng.permuted(shares, axis=0)))
            boot = _measures(shares[rng.integers(len(shares), size=len(shares))])
            sums = sums + np.array([null, null**2, boot, boot**2])
        context.progress(start / params.rounds, "Shuffling and resampling")
        return sums

    totals = np.sum(context.map(moments, starts), axis=0)
    null, null_square, boot, boot_square = totals / params.rounds
    variance = (null_square - null**2 + boot_square - boot**2) / 2
    z = (boot - null) / np.sqrt(np.maximum(variance, 1e-12))
    surprise = -2 * (log_ndtr(-np.abs(z)) + np.log(2))
    p_values = _brown(surprise, pearson(z.T))
    rising, falling = (z > 1.96).sum(axis=0), (z < -1.96).sum(axis=0)
    agreed = (np.maximum(rising, falling) >= params.support) & (np.minimum(rising, falling) == 0)
    kept = agreed & (p_values <= discovery_cut(p_values, params.fdr))
    rule = (
        f"{params.support} of the 4 measures had to agree, and their merged p-value to pass a "
        f"false discovery rate of {params.fdr:g}."
    )
    return Network.from_tests(dataset.taxa, z.mean(axis=0), p_values, kept, rule)


def _brown(surprise: Floats, correlation: Floats) -> Floats:
    """Merge −2 log p over dependent tests. Two-sided, their covariance is close to 4r²."""
    mean, variance = 2 * len(surprise), 4 * np.sum(correlation**2)
    return chdtrc(2 * mean**2 / variance, surprise.sum(axis=0) * 2 * mean / variance)


CONET = Method(
    name="conet",
    cost=Cost(samples=5.5e-8),
    function=_conet,
    params=ConetParams,
    title="CoNet",
    family="correlation",
    summary="It finds pairs on which several correlations and distances agree, direct or not.",
    citation="Faust et al. 2012, PLoS Comput. Biol. 8:e1002606",
    max_taxa=1200,
)
