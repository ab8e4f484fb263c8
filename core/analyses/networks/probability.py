"""Each edge's probability of being real, from the table's evidence and the voters.

A small neural network turns `edge_features` into a probability. Its weights, in probability.json,
are fitted to simulated studies by `python -m benchmarks.fit_probability`.
"""

import json
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, logit

from core.analyses.networks.method import Family
from core.analyses.networks.voters import families
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.study.design.removal import Removal

WEIGHTS_FILE = Path(__file__).with_name("probability.json")
LEAST_REPORTED = 0.5
_STAND_IN = "sparse graph"


def edge_features(
    dataset: Dataset,
    pairs: pd.DataFrame,
    evidence: pd.DataFrame,
    voters: list[str],
    removal: Removal,
) -> pd.DataFrame:
    """Describe each voted pair: its evidence, its ends, the study, and each family's verdict."""
    ends, n, size = ["source", "target"], dataset.n_samples - removal.terms, dataset.n_taxa
    own = pairs[ends].merge(evidence, "left", ends).fillna(0)
    both = pairs[ends].to_numpy().T
    graph = csr_array((evidence["posterior"], evidence[ends].to_numpy().T), (size, size))
    graph = graph + graph.T
    degree = np.log1p(graph.sum(axis=1)[both] - own["posterior"].to_numpy())
    prevalence = (dataset.prevalence / dataset.n_samples)[both]
    standard_errors = np.sqrt((n - 3) * evidence["efficiency"]) * np.arctanh(
        evidence["correlation"].abs()
    )
    features = {
        "posterior": logit(own["posterior"].clip(1e-4, 1 - 1e-4)),
        "direct z": np.log1p(own["z"]),
        "direct effect": own["z"] / np.sqrt(n),
        "marginal effect": own["correlation"].abs(),
        "efficiency": own["efficiency"].replace(0, 1),
        "smaller degree": degree.min(axis=0),
        "larger degree": degree.max(axis=0),
        "common neighbours": np.sqrt((graph[both[0]] * graph[both[1]]).sum(axis=1)),
        "smaller prevalence": prevalence.min(axis=0),
        "larger prevalence": prevalence.max(axis=0),
        "samples": np.log(n),
        "taxa": np.log(size),
        "mean degree": np.log(graph.sum() / size + 0.01),
        "excess of strong pairs": np.log(_excess(standard_errors.to_numpy(), size) + 0.01),
        "likeness within subjects": removal.icc,
        "unrecorded factors": min(len(removal.strengths), 1),
    }
    verdicts: dict[str, list[Floats]] = {family: [] for family in get_args(Family)}
    for family, members in families(voters).items():
        share = (pairs[members].to_numpy() != 0).mean(axis=1)
        verdicts.get(family, verdicts[_STAND_IN]).append(2 * share - 1)
    return pd.DataFrame(
        features | {f: np.mean(v, axis=0) if v else 0.0 for f, v in verdicts.items()}
    )


def _excess(standard_errors: Floats, size: int) -> float:
    """Count, per taxon, the pairs beyond three standard errors that chance does not explain."""
    return max(0.0, float(np.sum(standard_errors > 3)) / size - 0.0027 * (size - 1) / 2)


@cache
def _weights() -> dict[str, Floats]:
    return {name: np.array(part) for name, part in json.loads(WEIGHTS_FILE.read_bytes()).items()}


def edge_probabilities(features: pd.DataFrame) -> Floats:
    """Apply the fitted network, holding each feature within the range that it was fitted on."""
    fitted = _weights()
    inputs = features[fitted["features"]].to_numpy().clip(fitted["lowest"], fitted["highest"])
    hidden = np.tanh(inputs @ fitted["hidden_weights"] + fitted["hidden_bias"])
    return expit(hidden @ fitted["output_weights"] + fitted["output_bias"]).round(4)


def best_cut(probabilities: Floats) -> float:
    """Return the cut with the best expected F1, but report no edge that is likelier false."""
    ranked = np.sort(probabilities)[::-1]
    expected = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return round(max(float(expected.max(initial=0)) / 2, LEAST_REPORTED), 2)
