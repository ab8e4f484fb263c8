from typing import get_args

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

import taxaloom
from core.analyses.simulation.counts import CountModel
from core.analyses.simulation.graphs import Topology, correlations, true_edges
from core.base.errors import InputError
from core.base.network import Network
from core.numerics.recovery import recovery_scores
from tests.helpers import edge_set


def graph_of(topology):
    return nx.Graph(zip(*true_edges(topology, 200, 4, np.random.default_rng(0)), strict=True))


@given(
    st.sampled_from(get_args(Topology)), st.integers(10, 60), st.floats(1, 20), st.floats(2, 1000)
)
def test_the_correlations_inverse_has_exactly_the_true_edges(topology, size, degree, condition):
    rng = np.random.default_rng(size)
    edges = true_edges(topology, size, degree, rng)
    assert (edges[0] < edges[1]).all()
    correlation, partial = correlations(
        size, edges, rng.choice([-2.0, 3], len(edges[0])), condition
    )
    precision = np.linalg.inv(correlation)
    found = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    expected = np.zeros((size, size))
    expected[edges] = partial
    np.testing.assert_allclose(np.triu(found, 1), expected, atol=1e-8)


def test_each_topology_has_its_mark():
    graphs = {name: graph_of(name) for name in get_args(Topology)}
    widest = {name: max(dict(graph.degree).values()) for name, graph in graphs.items()}
    assert {len(graphs[n].edges) for n in ("random", "neighbour", "band", "cluster", "block")} == {
        400
    }
    assert widest["band"] <= 6 < widest["random"] < widest["hub"] < widest["scale-free"]
    assert nx.number_connected_components(graphs["cluster"]) >= 10
    assert nx.number_connected_components(graphs["block"]) < 3
    assert nx.is_forest(graphs["hub"])
    clustering = {name: nx.transitivity(graph) for name, graph in graphs.items()}
    assert min(clustering["neighbour"], clustering["small-world"]) > 0.3 > 5 * clustering["random"]


@pytest.mark.parametrize("model", get_args(CountModel))
def test_a_simulation_resembles_the_table_that_it_imitates(model):
    like = taxaloom.simulate(habitat="gut", samples=400, taxa=50, seed=9).dataset
    made = taxaloom.simulate(like, counts=model).dataset
    assert made.values.shape == like.values.shape
    assert set(made.totals.ravel()) <= set(like.totals.ravel())
    assert np.log(np.sort(made.mean_shares) / np.sort(like.mean_shares)).std() < 0.4
    assert (made.values == 0).mean() == pytest.approx((like.values == 0).mean(), abs=0.15)


def test_a_seed_fixes_the_network_at_any_sample_size_and_the_signs_show():
    few, many = (taxaloom.simulate(samples=n, taxa=30, counts="log-normal") for n in (20, 2000))
    assert few.edges.equals(many.edges)
    assert edge_set(few.edges) != edge_set(taxaloom.simulate(taxa=30, seed=2).edges)
    observed = spearmanr(many.dataset.shares()).statistic[many.truth.source, many.truth.target]
    assert np.mean(np.sign(observed) == many.edges["sign"]) > 0.85


def test_scores_against_a_worked_example():
    def network(pairs, weights=None):
        return Network(
            tuple("abcde"), *np.array(pairs).T, np.array(weights or [1] * len(pairs)), ""
        )

    truth, found = network([(0, 1), (1, 2), (2, 3)]), network([(0, 1), (0, 4)], [0.2, -0.9])
    scores = recovery_scores(found, found, truth)
    assert [scores[n] for n in ("precision", "recall", "f1", "hamming")] == [0.5, 1 / 3, 0.4, 3]
    real, ranking = [1, 0, 1, 1, *[0] * 6], [0.2, 0.9, *[0] * 8]
    assert scores["auprc"] == pytest.approx(average_precision_score(real, ranking))
    assert scores["auroc"] == pytest.approx(roc_auc_score(real, ranking))
    same_shape = network([(1, 2), (2, 3), (3, 4)])
    for name, value in recovery_scores(same_shape, same_shape, truth).items():
        if name.endswith("divergence"):
            assert value == 0 < scores[name] <= 1


@pytest.mark.parametrize("degree", [0, 3])
def test_an_evaluation_counts_what_the_same_analysis_finds(degree, tmp_path):
    trial = taxaloom.simulate(samples=100, taxa=40, degree=degree, evaluate=True)
    result = taxaloom.network(trial.dataset)
    scores = trial.recovery.scores
    assert scores.loc[100].equals(taxaloom.score(result, trial))
    found, truth = edge_set(result.network.to_frame()), edge_set(trial.edges)
    assert f"found {len(found & truth)} true edges and {len(found - truth)} false" in trial.summary
    assert (
        not degree or scores["recall"][400, "consensus"] > scores["recall"][25, "consensus"] + 0.3
    )
    taxaloom.save(trial, tmp_path)
    assert "simulated" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_bad_requests_are_explained(counts):
    with pytest.raises(InputError, match="“Shape” is “ring”, but should be 'random'"):
        taxaloom.simulate(topology="ring")
    with pytest.raises(InputError, match="needs 10 samples and 10 taxa"):
        taxaloom.simulate(counts.iloc[:, :6])
