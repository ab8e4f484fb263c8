import pandas as pd
import pytest

import taxaloom


@pytest.fixture(scope="module")
def vaginal(shared):
    return shared / "data/vaginal"


@pytest.fixture(scope="module")
def model(vaginal):
    train, tune, holdout = (
        vaginal / f"formatted_60_{n}.csv" for n in ("train", "test", "validation")
    )
    return taxaloom.train_types(train, tune=tune, holdout=holdout, label="HC_subCST").model


def test_the_network_beats_stratabionn_on_its_own_validation_samples(model, vaginal):
    scores = model.scores.loc["network"]
    assert scores["samples"] == 2655
    assert scores["accuracy"] > 0.9597
    assert scores["f1"] >= 0.945
    assert scores["calibration_error"] <= 0.02
    result = taxaloom.classify(vaginal / "formatted_60_validation.csv", model=model)
    assert (result.assignments["cst"] == result.dataset.metadata["HC_subCST"]).mean() > 0.9597


def test_valencia_gives_the_originals_assignments_and_scores(shared, vaginal):
    expected = pd.read_csv(
        shared / "reference/vaginal/validation_assignments.csv", dtype={"sampleID": str}
    )
    found = taxaloom.classify(
        vaginal / "formatted_60_validation.csv", model=vaginal / "CST_centroids_012920.csv"
    ).assignments.loc[expected["sampleID"]]
    assert found["cst"].tolist() == found["subCST"].tolist() == expected["valencia"].tolist()
    assert abs(found["score"].to_numpy() - expected["valencia_score"]).max() < 1e-9


def test_crispatus_is_found_inside_a_compound_name(model, vaginal):
    result = taxaloom.classify(vaginal / "hickey_formatted.csv", model=model)
    crispatus = result.dataset.to_frame().filter(like="crispatus").squeeze() > 0.8
    assert crispatus.sum() > 50
    assert result.assignments["cst"][crispatus].isin(["I-A", "I-B"]).mean() >= 0.95


@pytest.mark.parametrize("study", ["soil_maize", "soil_wetland", "potato/order.csv"])
def test_soil_gets_no_vaginal_type(shared, model, study):
    path = shared / "data" / study
    result = taxaloom.classify(*(path.iterdir() if path.is_dir() else [path]), model=model)
    assert set(result.assignments["cst"]) == {""}


@pytest.mark.parametrize("rank", [None, "Genus"])
def test_stool_gets_no_vaginal_type_and_another_vaginal_study_does(shared, model, vaginal, rank):
    stool = taxaloom.classify(*(shared / "data/crc_baxter").iterdir(), model=model, rank=rank)
    assert (stool.assignments["cst"] != "").sum() <= 10
    hickey = taxaloom.classify(vaginal / "hickey_formatted.csv", model=model)
    assert (hickey.assignments["cst"] != "").sum() >= 0.95 * 452


@pytest.mark.parametrize("heading", ["sampleID", "type"])
def test_samples_are_not_taken_for_centroids(vaginal, tmp_path, heading):
    rows = pd.read_csv(vaginal / "hickey_formatted.csv", index_col=0, nrows=20)
    rows.rename_axis(heading).to_csv(tmp_path / "rows.csv")
    with pytest.raises(taxaloom.InputError, match="samples, not centroids"):
        taxaloom.load_model(tmp_path / "rows.csv")
