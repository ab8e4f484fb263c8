import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.base.errors import InputError
from tests.helpers import dataset_of, edge_set, f1


def reported(result):
    return edge_set(result.network.to_frame())


def test_probabilities_mean_what_they_say_and_beat_the_vote():
    chances, real, gains = [], [], []
    for seed, topology in enumerate(["random", "hub", "block", "small-world"], start=500):
        made = taxaloom.simulate(topology=topology, samples=120, habitat="gut", seed=seed)
        result, truth = taxaloom.network(made.dataset), edge_set(made.edges)
        edges = result.edges
        assert edges["probability"].is_monotonic_decreasing
        assert edges["reported"].equals(
            (edges["probability"] >= result.cut.min_probability).astype(int)
        )
        gains.append(f1(reported(result), truth) - f1(reported(result.at(3)), truth))
        chances += edges["probability"].tolist()
        real += [frozenset(pair) in truth for pair in edges[["source", "target"]].to_numpy()]
    assert np.mean(gains) > 0.01
    bands = pd.DataFrame({"chance": chances, "real": real}).groupby(
        pd.cut(chances, [0, 0.2, 0.6, 0.9, 1])
    )
    assert bands["real"].mean().to_numpy() == pytest.approx(bands["chance"].mean(), abs=0.12)


def test_very_uneven_depths_and_blooms_make_no_likely_edges():
    rng = np.random.default_rng(0)
    amounts = rng.lognormal(np.linspace(0, -7, 80), 1, (250, 80))
    amounts[:, 0] *= rng.lognormal(2, 2, 250)
    depths = np.geomspace(300, 300_000, 250).astype(int)
    counts = pd.DataFrame(rng.multinomial(depths, amounts / amounts.sum(axis=1, keepdims=True)))
    study = dataset_of(counts.add_prefix("OTU").add_prefix("S", axis=0))
    result = taxaloom.network(study)
    assert len(reported(result)) < 10
    assert "There is no edge with a probability" in result.at(min_probability=0.7).summary
    assert len(reported(taxaloom.network(study, preset="published", methods="spearman"))) > 50


@pytest.mark.parametrize("as_shares", [False, True])
def test_adjusting_removes_a_batchs_edges_and_keeps_the_true_ones(as_shares):
    made = taxaloom.simulate(topology="band", samples=300, taxa=60)
    rng, counts = np.random.default_rng(0), made.counts
    batch = pd.DataFrame({"batch": np.resize(["a", "b"], 300)}, counts.index)
    counts[batch["batch"] == "b"] = rng.binomial(
        counts[batch["batch"] == "b"], np.resize([1, 0.05, 1, 0, 1], 60)
    )
    study = dataset_of(counts.div(counts.sum(axis=1), axis=0) if as_shares else counts, batch)
    plain, adjusted = (
        taxaloom.score(taxaloom.network(study, adjust=a), made).iloc[-1] for a in ("none", [])
    )
    assert adjusted["precision"] > max(0.75, plain["precision"] + 0.1)
    assert adjusted["recall"] > 0.9 * plain["recall"]


@pytest.mark.parametrize("preset", ["published", "recommended"])
def test_near_copies_do_not_outvote_the_rest(simulated, preset):
    few = "cmimn,glasso,spring,pearson"
    one, four = (
        taxaloom.network(simulated, methods=m, preset=preset)
        for m in (few, f"{few},spearman,bicor,conet")
    )
    edges = four.edges
    only_copies = edges[["cmimn", "glasso", "spring"]].sum(axis=1) == 0
    assert (edges["votes"][only_copies] >= 3).sum() > 10
    assert set(edges["independent_votes"][only_copies]) == {1}
    assert f1(reported(one), reported(four)) > 0.9


def test_a_lone_method_is_reported_whole(simulated):
    assert taxaloom.network(simulated, methods="spearman").edges["reported"].all()


def test_stability_counts_how_often_edges_recur(simulated, tmp_path):
    result = taxaloom.network(simulated, stability=8)
    f_scores, edges = result.stability.f_scores, result.edges
    assert f_scores.shape == (8, 5)
    assert 0.6 < f_scores["consensus"].min() < f_scores["consensus"].max() < 1
    assert edges["frequency"].head(10).min() == 1
    assert edges["frequency"].tail(10).max() < 0.3
    steady = edge_set(edges.query("reported == 1 and frequency >= 0.9"))
    assert reported(result.at(min_frequency=0.9)) == steady < reported(result)
    again = taxaloom.network(simulated, stability=8, cores=1, cache=False)
    assert again.stability.f_scores.equals(f_scores)
    taxaloom.save(result, tmp_path)
    assert len(pd.read_csv(tmp_path / "stability.csv")) == 8


def test_sparccs_p_values_hold_their_rate_in_noise(simulated):
    noise = taxaloom.simulate(degree=0, samples=80, taxa=40, counts="log-normal").dataset
    every_pair = {"threshold": 1e-9, "permutations": 39, "largest_p": 1, "draws": 3}
    p_values = taxaloom.network(noise, methods="sparcc", sparcc=every_pair).edges["sparcc_p_value"]
    assert 0.02 < (p_values <= 0.05).mean() < 0.08
    strong = taxaloom.network(simulated, methods="sparcc", sparcc={"permutations": 39, "draws": 3})
    assert set(strong.edges["sparcc_p_value"]) == {1 / 40}


def test_a_network_made_elsewhere_votes_from_a_list_or_a_matrix(simulated, tables, tmp_path):
    truth = tables["true_edges"].reset_index()
    truth.assign(target=truth["target"].str.replace("-", ".")).to_csv(tmp_path / "a.tsv", sep="\t")
    matrix = pd.DataFrame(0, simulated.taxa, simulated.taxa)
    for source, target, sign in truth.to_numpy():
        matrix.loc[target, source] = sign
    matrix.to_csv(tmp_path / "b.csv")
    result = taxaloom.network(simulated, voters=[tmp_path / "a.tsv", tmp_path / "b.csv"])
    for name in ("file_a", "file_b"):
        found = result.networks[name].to_frame()
        assert len(found.merge(truth).query("weight == sign")) == len(found) == len(truth)
    assert result.edges["votes"].max() == result.voters == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\nx,y\n", "None of its edges joins"),
        ("from,to,weight\nSim-A01,Sim-A02,strong\n", "“Sim-A02” has no number"),
        ("a,b,c\nd,1,2\ne,3,4\n", "It is not a network"),
    ],
)
def test_a_bad_network_file_is_explained(simulated, tmp_path, text, message):
    (tmp_path / "n.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        taxaloom.network(simulated, voters=[tmp_path / "n.csv"])
