from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.analyses.networks.methods import METHODS, cmimn, sparcc
from core.analyses.networks.tally import count_votes
from core.analyses.simulation.study import simulated_dataset
from core.base.errors import InputError
from core.base.network import Network
from core.numerics.layout import NODE_GAP
from core.numerics.topology import describe, top_share
from tests.helpers import dataset_of, edge_set, f1


def test_votes_are_the_sum_of_the_methods_and_a_majority_is_reported(simulated):
    result = taxaloom.network(simulated, preset="published")
    edges = result.edges
    assert edges["votes"].equals(edges[list(result.networks)].sum(axis=1))
    assert edges["reported"].equals((edges["votes"] >= 3).astype(int))
    for name, network in result.networks.items():
        assert edge_set(edges[edges[name] == 1]) == edge_set(network.to_frame())
    assert result.at(1).edges["reported"].all()
    assert result.overlap["edges"].sum() == len(edges)
    assert (result.adjacency > 0).sum().tolist() == result.nodes["degree"].tolist()


def test_the_sign_follows_the_majority_then_the_more_confident_voter():
    def network(*weights):
        return Network(tuple("abcd"), np.zeros(2, int), np.array([1, 2]), np.array(weights), "")

    pairs = count_votes({"x": network(-9, 1), "y": network(0.1, -0.2)}).set_index("target")
    assert pairs["sign"].to_dict() == {1: -1, 2: -1}
    three = {"x": network(-9, 1), "y": network(0.1, -0.2), "z": network(0.1, 0.2)}
    assert count_votes(three)["sign"].tolist() == [1, 1]


@pytest.mark.parametrize("preset", ["published", "recommended"])
def test_cmimn_ignores_the_order_of_taxa_and_samples(counts, preset):
    counts["Twin"] = counts.iloc[:, 0]
    shuffled = counts.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    first, second = (
        taxaloom.network(t, methods="cmimn", preset=preset) for t in (counts, shuffled)
    )
    assert edge_set(first.edges) == edge_set(second.edges)


@pytest.mark.usefixtures("empty_home")
def test_moving_a_threshold_reuses_the_skeleton_and_the_correlations(simulated, monkeypatch):
    before = taxaloom.network(simulated, methods="cmimn,sparcc")
    for module, name in ((cmimn, "condition_on_neighbours"), (sparcc, "basis_correlation")):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("computed again"))
    changes = {"cmimn": {"fdr": 1e-9}, "sparcc": {"threshold": 0.6}}
    after = taxaloom.network(simulated, methods="cmimn,sparcc", **changes)
    for name in changes:
        assert 0 < len(after.networks[name]) < len(before.networks[name])


@pytest.mark.usefixtures("empty_home")
def test_a_failing_method_is_named_and_the_others_vote_and_it_is_not_cached(simulated, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(METHODS, "glasso", replace(METHODS["glasso"], function=lambda *_: 1 / 0))
        result = taxaloom.network(simulated)
        with pytest.raises(InputError, match="glasso is left out"):
            taxaloom.network(simulated, methods="glasso")
    assert list(result.networks) == ["cmimn", "sparcc", "spring"]
    assert "SPIEC-EASI glasso is left out: it failed" in result.method_notes[0]
    assert "at least 2 of the 3" in result.at(2).summary
    assert "glasso" in taxaloom.network(simulated).networks


def test_proportions_leave_sparcc_out_and_give_nearly_the_network_of_counts(counts):
    result = taxaloom.network(counts.div(counts.sum(axis=1), axis=0))
    assert "needs read counts" in result.left_out["sparcc"]
    for name, network in taxaloom.network(counts).networks.items():
        if name != "sparcc":
            assert (
                f1(edge_set(network.to_frame()), edge_set(result.networks[name].to_frame())) > 0.7
            )


def test_an_empty_network_says_why(simulated, tmp_path):
    nothing = taxaloom.network(simulated, methods="sparcc", sparcc={"threshold": 0.99})
    assert nothing.summary.startswith("No method found any edge")
    assert "had to reach ±0.99" in nothing.method_notes[0]
    disagreed = taxaloom.network(
        simulated, methods="sparcc,mb", min_votes=2, sparcc={"threshold": 0.99}
    )
    assert "Lower the number that must agree to 1" in disagreed.summary
    for result in (nothing, disagreed):
        taxaloom.save(result, tmp_path)
        assert not pd.read_csv(tmp_path / "edges.csv")["reported"].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": "sparc"}, "no method “sparc”"),
        ({"methods": ""}, "at least one method"),
        ({"mb": {"join": "and"}}, "not among the chosen methods"),
        ({"sparcc": {"threshold": 3}}, "SparCC “Correlation threshold” is “3”"),
        ({"sparcc": {"treshold": 0.3}}, "no setting “treshold”"),
        ({"min_prevalence": 500}, "Lower the minimum prevalence"),
        ({"min_votes": 5}, "can be 1 to 4"),
        ({"min_probability": 0.5, "preset": "published"}, "gives no probabilities"),
        ({"min_frequency": 0.5}, "needs stability subsamples"),
        ({"adjust": ["sight"]}, "no column “sight”"),
        ({"seed": -1}, "whole number"),
        ({"where": ["age>77"]}, "at least 10 samples"),
    ],
)
def test_bad_requests_are_explained(simulated, settings, message):
    with pytest.raises(InputError, match=message):
        taxaloom.network(simulated, **settings)


def test_too_many_taxa_are_refused_before_the_run():
    wide = pd.DataFrame(np.random.default_rng(0).poisson(9, (12, 4001))).add_prefix("OTU")
    with pytest.raises(InputError, match="takes up to 4,000 taxa"):
        taxaloom.network(dataset_of(wide), methods="glasso")


def test_no_two_taxa_are_drawn_on_top_of_each_other(simulated):
    positions = taxaloom.network(simulated).vote.positions
    gaps = np.linalg.norm(positions[:, None] - positions, axis=2)[np.triu_indices(60, 1)]
    assert gaps.min() > 0.95 * NODE_GAP


def test_topology_matches_networkx_and_an_isolated_pair_is_not_central():
    graph = nx.karate_club_graph()
    graph = nx.Graph([*graph.edges, (34, 35)])
    source, target = np.array(graph.edges).T
    found = describe(list(map(str, range(36))), source, target, scale_closeness=True)
    for name, expected in {
        "closeness": nx.closeness_centrality(graph),
        "betweenness": nx.betweenness_centrality(graph, normalized=False),
        "pagerank": nx.pagerank(graph, tol=1e-12, max_iter=500),
    }.items():
        np.testing.assert_allclose(found.nodes[name], [expected[i] for i in range(36)], atol=1e-8)
    assert not top_share(found.nodes["closeness"].to_numpy())[34]
    assert 0.38 < found.summary["modularity"] < 0.45


def test_the_top_share_keeps_ties_whole_and_never_zeros():
    assert top_share(np.array([5, 4, 4, 1, 1, 0, 0, 0, 0, 0])).sum() == 3
    assert top_share(np.array([5, 0, 0, 0, 0, 0, 0, 0, 0, 0])).sum() == 1


def test_only_a_slow_run_is_given_an_estimate_beforehand(simulated):
    def stop(estimate):
        raise KeyboardInterrupt(estimate)

    assert taxaloom.network(simulated, on_estimate=stop).summary
    wide = simulated_dataset(np.random.default_rng(0).poisson(5, (1000, 2500)))
    with pytest.raises(KeyboardInterrupt, match="roughly 4 minutes on 2 cores"):
        taxaloom.network(wide, cores=2, on_estimate=stop)
