import json

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.analyses.simulation.state_types import state_type_tables
from core.base.errors import InputError
from core.io.export import csv_bytes
from taxaloom.cli import main
from tests.helpers import dataset_of


@pytest.fixture
def new():
    return state_type_tables(n_subjects=50, seed=5)


def test_new_samples_are_typed_whatever_the_spelling_scale_or_filter(training, new):
    counts = new["counts"]
    result = taxaloom.classify(dataset_of(counts), model=training)
    table = result.assignments
    assert (table["cst"] == new["metadata"]["state_type"]).mean() > 0.8
    typed = table[table["cst"] != ""]
    assert typed.filter(like="p_").iloc[:, -5:].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (typed["confidence"] >= typed["runner_up_confidence"]).all()
    assert result.at(ambiguous_below=0.99).assignments["ambiguous"].sum() > table["ambiguous"].sum()

    shares = counts.div(counts.sum(axis=1), axis=0).iloc[:, ::-1]
    respelled = shares.rename(columns=lambda name: "s__" + name.upper().replace(" ", "_"))
    again = taxaloom.classify(dataset_of(respelled), model=training, min_prevalence=500)
    pd.testing.assert_frame_equal(again.assignments, table, atol=1e-4)


def test_samples_that_the_model_cannot_speak_for_get_no_type(training, new):
    counts = new["counts"].iloc[:6].assign(Stranger=0)
    counts.iloc[0, -1] = 3 * counts.iloc[0].sum()
    counts.iloc[1:3] = 0
    counts.iloc[2, -2] = 5000
    table = taxaloom.classify(dataset_of(counts), model=training).assignments
    assert table["no_type_because"].tolist() == [
        *("most reads unmatched", "no reads", "resembles nothing in training"),
        *[""] * 3,
    ]
    assert (
        table["cst"].eq("").tolist()
        == table["confidence"].isna().tolist()
        == [True] * 3 + [False] * 3
    )
    assert table["matched_share"].iloc[:3].tolist() == [0.25, 0, 1]


def test_no_taxa_in_common_and_a_wrong_mapping_are_explained(training, typed_study, simulated):
    with pytest.raises(InputError, match=r"no taxa in common.*Sim-A01"):
        taxaloom.classify(simulated, model=training)
    with pytest.raises(InputError, match="“Nobody”, which the model does not have"):
        taxaloom.classify(typed_study, model=training, mapping={"Simulated taxon 01": "Nobody"})


def test_retraining_keeps_only_the_taxa_in_common(typed_study, new):
    other = dataset_of(new["counts"].iloc[:, 1:20].rename(columns=str.lower))
    result = taxaloom.train_types(typed_study, label="state_type", common_with=other, epochs=10)
    assert sorted(result.model.labels) == new["counts"].columns[1:20].tolist()


def test_the_commands_train_with_a_tune_file_and_follow_an_edited_mapping(
    new, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    counts = new["counts"]
    counts.iloc[:140].to_csv("train.csv")
    counts.iloc[140:, ::-1].T.to_csv("tune.csv")
    new["metadata"].to_csv("metadata.csv")
    counts.rename(columns={"Simulated taxon 01": "=mystery"}).to_csv("new.csv")
    train = (
        "cst train train.csv --label state_type metadata.csv --tune tune.csv --epochs 15 --out m"
    )
    assert main(train.split()) == 0
    assert pd.read_csv("m/split.csv")[["train", "tune"]].sum().tolist() == [140, 60]
    assert set(pd.read_csv("m/scores.csv")["scored_on"]) == {"tune"}

    classify = ["cst", "classify", "new.csv", "--model", "m/model.taxaloom", "--out", "c"]
    assert main(classify) == 0
    assert pd.read_csv("c/assignments.csv")["cst"].isna().sum() > 5
    mapping = pd.read_csv("c/mapping.csv")
    mapping.loc[mapping["taxon"] == "'=mystery", "model_taxon"] = "Simulated taxon 01"
    mapping.to_csv("edited.csv", sep=";", index=False)
    assert main([*classify, "--mapping", "edited.csv"]) == 0
    expected = taxaloom.classify(dataset_of(counts), model="m/model.taxaloom").assignments
    assert (tmp_path / "c/assignments.csv").read_bytes() == csv_bytes(expected)
    assert set(json.loads((tmp_path / "c/record.json").read_bytes())["inputs"]) == {
        "new.csv",
        "model.taxaloom",
    }


def test_centroids_score_over_the_union_of_taxa_as_shares_of_the_read_count(tmp_path):
    (tmp_path / "c.csv").write_text("sub_CST,g_Alpha,g_Beta,g_Gamma\nI-A,0.9,0.1,0\nII,0,0.5,0.5\n")
    (tmp_path / "s.csv").write_text(
        "sampleID,read_count,g_Alpha,g_Beta,g_Other\na,100,60,10,20\nb,50,0,50,0\n"
    )
    table = taxaloom.classify(tmp_path / "s.csv", model=tmp_path / "c.csv").assignments
    product = 0.6 * 0.9 + 0.1 * 0.1
    assert table.loc["a", "score"] == pytest.approx(product / (0.41 + 0.82 - product))
    assert np.array_equal(table[["subCST", "CST"]], [["I-A", "I"], ["II", "II"]])
