import numpy as np
import pandas as pd
import pytest

from core.base.errors import InputError
from core.study.conditions import samples_where
from core.study.filters import least_prevalence
from core.study.prepare import DataParams, clean, prepare
from tests.helpers import dataset_of


@pytest.mark.parametrize(("samples", "least"), [(214, 15), (75, 15), (30, 6), (8, 2)])
def test_the_default_prevalence_is_lower_in_small_studies(samples, least):
    assert least_prevalence(samples) == least


def test_every_removal_is_named_with_its_reads(counts):
    counts = counts.assign(Rare=3 * (np.arange(200) < 14), Flat=7, Twin=counts["Sim-A01"])
    counts.iloc[-1] = 0
    dataset = dataset_of(counts)
    prepared = prepare(dataset, DataParams())
    assert (prepared.n_samples, prepared.n_taxa) == (199, 60)
    notes = " ".join(prepared.notes)
    assert "1 sample with no reads: “sample-200”" in notes
    assert "1 taxon found in fewer than 15 samples (42 reads," in notes
    assert "same value in every sample (1,393 reads," in notes
    assert "“Twin = Sim-A01”" in notes
    np.testing.assert_allclose(prepared.shares(), dataset.shares()[:199, :60])


def test_organelles_go_by_default_but_not_under_the_published_preset(counts, tables):
    taxonomy = tables["taxonomy"]
    taxonomy.loc["Sim-A01", "Family"] = "f__mitochondria"
    dataset = dataset_of(counts.assign(o__Chloroplast=5, Chloroplastida=2), None, taxonomy)
    cleaned = clean(dataset, DataParams())
    assert set(dataset.taxa) - set(cleaned.taxa) == {"Sim-A01", "o__Chloroplast"}
    assert f"{counts['Sim-A01'].sum() + 1000:,} reads" in cleaned.notes[-1]
    np.testing.assert_allclose(cleaned.shares().sum(axis=1), 1)
    assert clean(dataset, DataParams(), published=True).n_taxa == 62
    assert clean(dataset, DataParams(organelles="remove"), published=True).n_taxa == 60


def test_samples_are_filtered_by_depth_and_metadata(simulated, tables):
    kept = clean(simulated, DataParams(min_depth=8000, where=["Site=north,WEST", "age>=40"]))
    metadata = tables["metadata"].assign(depth=tables["counts"].sum(axis=1))
    assert (
        kept.samples
        == metadata.query("site != 'south' and age >= 40 and depth >= 8000").index.tolist()
    )


METADATA = pd.DataFrame({"place": ["a, b", "a", None, "c"], "BMI>30": [1.0, 0, 1, np.nan]})


@pytest.mark.parametrize(
    ("condition", "rows"),
    [("place=a, b,c", [0, 3]), ("place!=a", [0, 3]), ("BMI>30=1", [0, 2]), ("BMI>30<1", [1])],
)
def test_conditions(condition, rows):
    assert np.flatnonzero(samples_where(METADATA, condition)).tolist() == rows


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("place", "no comparison"),
        ("plaice=a", "no column"),
        ("place=z", "no value “z”"),
        ("place>1", "needs numbers"),
    ],
)
def test_bad_conditions(condition, message):
    with pytest.raises(InputError, match=message):
        samples_where(METADATA, condition)


def test_negative_controls_flag_what_is_more_prevalent_in_them(counts):
    blank = np.arange(200) < 8
    counts[blank] = 0
    counts["Reagent"] = 20 * (blank | (np.arange(200) % 10 == 0))
    metadata = pd.DataFrame({"kind": np.where(blank, "blank", "soil")}, counts.index)
    dataset = dataset_of(counts, metadata)
    removed = clean(dataset, DataParams(controls="kind=blank", where=["kind=soil"]))
    assert (removed.n_samples, removed.taxa) == (192, dataset.taxa[:-1])
    assert clean(dataset, DataParams(controls="kind=blank", contaminants="keep")).n_taxa == 61
