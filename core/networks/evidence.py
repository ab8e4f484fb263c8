"""What the table itself says of each pair, whichever methods vote."""

import numpy as np
import pandas as pd
from scipy.special import expit

from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.correlation import pearson
from core.numerics.graph_sampler import GraphSampler
from core.numerics.lasso import NeighbourhoodSelection
from core.numerics.normal_scores import normal_scores

_CHAINS, _WARM_UP, _SWEEPS = 2, 20, 100
_SHRINKAGE = 0.005
_STRONGEST_PARTNERS = 12
_SCREEN = 1.7  # standard errors


def _evidence(dataset: Dataset, _params: Params, context: Context) -> pd.DataFrame:
    """Return the pairs worth considering: their ends, `posterior`, direct `z` and so on."""
    richness = np.count_nonzero(dataset.values, axis=1)
    trust = np.sqrt(np.minimum(richness / max(np.median(richness), 1), 1))
    scores = dataset.transformed(normal_scores) * trust[:, None]
    correlation = pearson(scores) * (1 - _SHRINKAGE)
    np.fill_diagonal(correlation, 1)
    source, target = _candidates(correlation, dataset.n_samples)
    efficiency = _efficiency(scores, correlation)[source, target]

    def chain(rng: np.random.Generator) -> Floats:
        sampler = GraphSampler(correlation, dataset.n_samples, source, target, efficiency)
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


def _efficiency(scores: Floats, correlation: Floats) -> Floats:
    """Compare a correlation's variance for normal data with what these products' spread gives.

    Two rare taxa vary only in the few samples that are deep enough to show them.
    """
    squares = np.square(scores - scores.mean(axis=0))
    squares /= np.maximum(squares.mean(axis=0), 1e-12)
    normal = 1 + 2 * correlation**2
    return normal / np.maximum(squares.T @ squares / len(squares), normal)


def _candidates(correlation: Floats, n_samples: int) -> tuple[Ints, Ints]:
    """Take what a lenient lasso picks and each taxon's closest partners, the strongest first."""
    picked = NeighbourhoodSelection(correlation).fit(_SCREEN / np.sqrt(n_samples)) != 0
    strength = np.abs(correlation).round(9)
    least = np.sort(strength, axis=1)[:, -min(_STRONGEST_PARTNERS + 1, len(strength)), None]
    picked |= (strength >= least) & (strength > _SCREEN / np.sqrt(n_samples))
    source, target = np.nonzero(np.triu(picked | picked.T, 1))
    order = np.argsort(-strength[source, target], kind="stable")
    return source[order], target[order]


EVIDENCE = Analysis("edge evidence", _evidence, Params)
