"""Compile the numerical kernels, or load them if they are compiled already."""

from collections.abc import Iterator

import numpy as np

from core.analyses.networks.analysis import CONSENSUS
from core.analyses.networks.methods import METHODS
from core.analyses.networks.plan import ConsensusParams
from core.analyses.simulation.example import example_tables
from core.analyses.state_types.reference import pacmap_coordinates
from core.analyses.time_series.limits import stepwise
from core.analyses.time_series.local_similarity import local_similarity
from core.io.study import ReadParams, read_study
from core.numerics.elastic_net import elastic_net
from core.numerics.importances import BoostingImportance
from core.numerics.latent_factors import latent_factors
from core.numerics.shapley import shap_values
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees
from core.runtime.runner import run


def warm_up_steps() -> Iterator[object]:
    """Run every kernel once on a tiny table, pausing between them."""
    counts = example_tables(n_samples=20)["counts"].iloc[:, :6]
    study = read_study({"counts.csv": counts.to_csv().encode()}, ReadParams())
    for method in METHODS.values():
        yield run(method, study.dataset, method.settings("recommended", {}), cores=1, cache=False)
    yield run(CONSENSUS, study.dataset, ConsensusParams(methods=("cmimn",)), cores=1, cache=False)
    rng, pair = np.random.default_rng(0), np.eye(2)
    yield stepwise(pair, pair, 0.0)
    yield local_similarity(pair, np.arange(2), 1)
    yield shap_values(Trees.grown(RankedColumns.of(pair), pair, pair + 1, Growth(2), rng), pair)
    yield BoostingImportance(RankedColumns.of(pair), np.array([True, False]), rng)(np.arange(2))
    yield latent_factors(rng.normal(size=(40, 1)) + rng.normal(size=(40, 20)), 39, None)
    yield elastic_net(pair, np.arange(2.0), np.ones(1))


def warm_up() -> None:
    list(warm_up_steps())


def compile_everything() -> None:
    """Also compile PaCMAP's kernels, which are too slow to load in every worker."""
    warm_up()
    pacmap_coordinates(np.random.default_rng(0).random((50, 3), np.float32), seed=0)
