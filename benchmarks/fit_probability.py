"""Fit core/analyses/networks/probability.json to studies simulated from made-up communities.

python -m benchmarks.fit_probability

Run it again after changing a method's recommended settings, the evidence or the features.
"""

import json
from typing import get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier

from core.analyses.networks.evidence import edge_evidence
from core.analyses.networks.methods import DEFAULT_METHODS, METHODS
from core.analyses.networks.plan import AdjustedParams, designed_samples
from core.analyses.networks.probability import WEIGHTS_FILE, edge_features
from core.analyses.networks.tally import VoteParams, adjust, count_votes
from core.analyses.simulation.counts import Community, CountModel
from core.analyses.simulation.graphs import Topology
from core.analyses.simulation.study import SimulationParams, simulate_study
from core.base.analysis import Analysis, Context
from core.base.dataset import Dataset
from core.base.params import Params
from core.runtime.runner import run
from core.study.filters import filter_taxa

STUDIES, WEAK_STUDIES, HIDDEN_UNITS, MOST_PAIRS = 2400, 500, 16, 1200
MEMBERS = 4
FEATURES = ("subjects", "batches", "gradient", "cases", "unrecorded")
VOTERS = (*DEFAULT_METHODS, "mb", "spearman", "pearson", "cooccurrence")


def examples(number: int) -> pd.DataFrame:
    """Simulate a study, mostly with a design; describe its pairs under two sets of voters."""
    rng = np.random.default_rng([2025, number])

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    spread, is_wide = rng.uniform(0.3, 1.3), rng.random() < 0.04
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
        samples=int(between(30, 200) if is_wide else between(10, 1200)),
        taxa=int(between(300, 1000) if is_wide else between(20, 300)),
        effect=between(0.4, 1.8),
        degree=0 if rng.random() < 0.15 else between(1, 8),
        condition=between(10, 500),
        positive=rng.choice([0.5, rng.uniform(0.5, 1)]),
    )
    if number >= STUDIES:  # or it would learn that in a large study every weak link is false
        weak = {"samples": int(between(250, 2000)), "taxa": int(between(40, 160))}
        params = params.model_copy(update=weak | {"condition": between(1.5, 12)})
    features = rng.permutation(FEATURES)[: rng.choice([0, 0, 1, 1, 2, 3])].tolist()
    made = simulate_study(params, community.template(params.taxa, rng), rng, features)
    dataset = filter_taxa(designed_samples(made.dataset, AdjustedParams()), None)
    if dataset.n_taxa < 10 or dataset.n_samples < 10:
        return pd.DataFrame()
    place = made.dataset.taxonomy.index.get_indexer(dataset.taxa)

    def describe(dataset: Dataset, _params: Params, context: Context) -> pd.DataFrame:
        adjustment = adjust(
            dataset, VoteParams(settings={}, published=False, unrecorded=None), context
        )
        table, evidence = adjustment.table(dataset), edge_evidence(dataset, adjustment, context)
        networks = {
            name: context.run(METHODS[name], table, METHODS[name].settings("recommended", {}))
            for name in VOTERS
        }
        frames, few = [], rng.permutation(VOTERS)[: rng.integers(1, len(VOTERS) + 1)]
        for voters in (DEFAULT_METHODS, few):
            pairs = count_votes({str(name): networks[name] for name in voters})
            codes = place[pairs["source"]] * params.taxa + place[pairs["target"]]
            frame = edge_features(dataset, pairs, evidence, [*voters], adjustment.removal)
            frame["real"] = np.isin(codes, made.truth.codes)
            frames.append(frame.iloc[rng.permutation(len(frame))[:MOST_PAIRS]])
        return pd.concat(frames)

    analysis = Analysis("examples", describe, Params)
    return run(analysis, dataset, Params(), cache=False, cores=1, seed=number)


def _network(seed: int) -> MLPClassifier:
    steps = {"batch_size": 2000, "learning_rate_init": 0.003, "tol": 3e-5}
    return MLPClassifier((HIDDEN_UNITS,), "tanh", alpha=0.3, random_state=seed, **steps)


def fit(table: pd.DataFrame) -> None:
    features = table.drop(columns="real")
    lowest, highest = features.quantile([0.002, 0.998]).to_numpy()
    inputs = features.to_numpy().clip(lowest, highest)
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    networks = Parallel(-1)(
        delayed(_network(seed).fit)((inputs - centre) / scale, table["real"].astype(bool))
        for seed in range(MEMBERS)
    )
    # The mean of their scores is one wider network, which strays less on unusual studies.
    hidden = np.hstack([own.coefs_[0] for own in networks]) / scale[:, None]
    arrays = {
        "lowest": lowest,
        "highest": highest,
        "hidden_weights": hidden,
        "hidden_bias": np.hstack([own.intercepts_[0] for own in networks]) - centre @ hidden,
        "output_weights": np.hstack([own.coefs_[1][:, 0] for own in networks]) / MEMBERS,
        "output_bias": np.mean([own.intercepts_[1][0] for own in networks]),
    }
    parts = {"features": [*features]} | {
        name: np.round(a, 4).tolist() for name, a in arrays.items()
    }
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in parts.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Fitted to {len(table):,} pairs, with log loss {networks[0].loss_:.4f}.")


def all_examples() -> pd.DataFrame:
    return pd.concat(Parallel(-1)(map(delayed(examples), range(STUDIES + WEAK_STUDIES))))


if __name__ == "__main__":
    fit(all_examples())
