import hashlib
import json

import networkx as nx
import pandas as pd
import pytest

import taxaloom
from core.analyses.networks.scene import network_scene
from core.base.errors import InputError
from core.reporting import scene
from tests.helpers import edge_set


def test_the_files_agree_with_each_other_and_record_their_making(counts, tmp_path):
    counts.to_csv(tmp_path / "counts.csv")
    result = taxaloom.network(tmp_path / "counts.csv", seed=4, sparcc={"threshold": 0.3})
    taxaloom.save(result, tmp_path)
    edges = pd.read_csv(tmp_path / "edges.csv").query("reported == 1")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert set(map(frozenset, graph.edges)) == edge_set(edges)
    assert (
        dict(graph.degree) == pd.read_csv(tmp_path / "nodes.csv", index_col=0)["degree"].to_dict()
    )
    adjacency = pd.read_csv(tmp_path / "adjacency.csv", index_col=0)
    assert adjacency.to_numpy().sum() == 2 * edges["votes"].sum()
    record = json.loads((tmp_path / "record.json").read_text())
    assert (record["seed"], record["settings"]["sparcc"]["threshold"]) == (4, 0.3)
    digest = hashlib.sha256((tmp_path / "counts.csv").read_bytes()).hexdigest()
    assert record["inputs"] == {"counts.csv": digest}
    assert record["versions"]["taxaloom"] == taxaloom.__version__


def test_names_stay_text_in_every_file(counts, tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", "<img src=x>", "</script><b>", "bell\x07", "Plain"]
    counts = counts.rename(columns=dict(zip(counts.columns, names, strict=False)))
    taxaloom.save(taxaloom.network(counts, min_votes=1), tmp_path)
    inert = ["'=1+1", "'@SUM(A1)", "'-2+3", *names[3:]]
    adjacency = pd.read_csv(tmp_path / "adjacency.csv", index_col=0)
    assert adjacency.index[:7].tolist() == adjacency.columns[:7].tolist() == inert
    assert "<img src=x>" in nx.read_graphml(tmp_path / "network.graphml")
    report = (tmp_path / "report.html").read_text()
    assert "<img src=x>" not in report
    assert "</script><b>" not in report


def test_an_input_is_never_overwritten(counts, tmp_path):
    counts.to_csv(path := tmp_path / "nodes.csv")
    with pytest.raises(InputError, match="would replace an input"):
        taxaloom.save(taxaloom.network(path), tmp_path, keep=[path])
    assert [file.name for file in tmp_path.iterdir()] == ["nodes.csv"]


def test_a_dense_scene_keeps_its_best_edges_and_says_so(simulated, monkeypatch):
    monkeypatch.setattr(scene, "MAX_DRAWN_EDGES", 10)
    result = taxaloom.network(simulated, min_votes=1)
    drawn = network_scene(result, colour_by="Phylum")
    assert drawn.edges["line"].tolist() == ["solid"] * 10
    assert f"{len(result.edges) - 10} more" in drawn.caption
    assert len(drawn.groups) == 5
