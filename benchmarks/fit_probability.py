"""Fit core/networks/probability.json to studies simulated from made-up communities.

python -m benchmarks.fit_probability

Run it again after changing a method's recommended settings, the evidence or the features.
"""

import json
from typing import get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier

from core.base.params import Params
from core.networks.evidence import EVIDENCE
from core.networks.methods import DEFAULT_METHODS, METHODS
from core.networks.probability import WEIGHTS_FILE, edge_features
from core.networks.tally import count_votes
from core.preprocess.filters import filter_taxa
from core.runtime.runner import run
from core.simulate.counts import Community, CountModel
from core.simulate.graphs import Topology
from core.simulate.study import SimulationParams, simulate_study

STUDIES, HIDDEN_UNITS, MOST_PAIRS = 1600, 16, 1500
VOTERS = (*DEFAULT_METHODS, "mb", "spearman", "pearson", "cooccurrence")


def examples(number: int) -> pd.DataFrame:
    """Simulate a study; describe its pairs under the default voters, and under a random few."""
    rng = np.random.default_rng([2025, number])

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    spread = rng.uniform(0.3, 1.3)
    community = Community(
        rng.uniform(1, 2.5),
        (spread, spread + rng.uniform(0.4, 1.4)),
        rng.uniform(0, 0.9),
        between(3000, 80_000),
        between(0.15, 1.8),
    )
    params = SimulationParams(
        topology=rng.choice(get_args(Topology)),
        counts=rng.choice(get_args(CountModel)),
        samples=int(between(20, 1200)),
        taxa=int(between(20, 300)),
        degree=0 if rng.random() < 0.15 else between(1, 8),
        condition=between(10, 500),
        positive=rng.choice([0.5, rng.uniform(0.5, 1)]),
    )
    made = simulate_study(params, community.template(params.taxa, rng), rng)
    dataset = filter_taxa(made.dataset, None)
    if dataset.n_taxa < 10 or dataset.n_samples < 10:
        return pd.DataFrame()
    running = {"cache": False, "cores": 1, "seed": number}
    networks = {
        name: run(METHODS[name], dataset, METHODS[name].settings("recommended", {}), **running)
        for name in VOTERS
    }
    evidence = run(EVIDENCE, dataset, Params(), **running)
    place = made.dataset.taxonomy.index.get_indexer(dataset.taxa)
    frames = []
    for voters in (DEFAULT_METHODS, rng.permutation(VOTERS)[: rng.integers(1, len(VOTERS) + 1)]):
        pairs = count_votes({str(name): networks[name] for name in voters})
        codes = place[pairs["source"]] * params.taxa + place[pairs["target"]]
        features = edge_features(dataset, pairs, evidence, [*voters])
        frame = features.assign(real=np.isin(codes, made.truth.codes))
        frames.append(frame.iloc[rng.permutation(len(frame))[:MOST_PAIRS]])
    return pd.concat(frames)


def fit(table: pd.DataFrame) -> None:
    features = table.drop(columns="real")
    lowest, highest = features.quantile([0.002, 0.998]).to_numpy()
    inputs = features.to_numpy().clip(lowest, highest)
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        "tanh",
        alpha=0.05,
        batch_size=2000,
        learning_rate_init=0.003,
        tol=3e-5,
        random_state=0,
    ).fit((inputs - centre) / scale, table["real"].astype(bool))
    hidden = network.coefs_[0] / scale[:, None]
    arrays = {
        "lowest": lowest,
        "highest": highest,
        "hidden_weights": hidden,
        "hidden_bias": network.intercepts_[0] - centre @ hidden,
        "output_weights": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1][0],
    }
    parts = {"features": [*features]} | {
        name: np.round(a, 4).tolist() for name, a in arrays.items()
    }
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in parts.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Fitted to {len(table):,} pairs, with log loss {network.loss_:.4f}.")


def all_examples() -> pd.DataFrame:
    return pd.concat(Parallel(-1)(map(delayed(examples), range(STUDIES))))


if __name__ == "__main__":
    fit(all_examples())
