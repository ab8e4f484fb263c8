import numpy as np
import pytest

from core.base.errors import InputError
from core.study.classes import CASE, OutcomeParams, label_samples
from tests.helpers import dataset_of


@pytest.fixture
def metadata(tables):
    number = np.arange(200)
    return tables["metadata"].assign(
        scab=np.maximum(number - 120, 0),
        sick=number % 2,
        rare=np.where(number < 4, "yes", "no"),
        odd=np.where(number % 2, "yes", "no"),
        same="x",
        patient_id=[f"P{n // 4}" for n in number],
    )


def label(counts, metadata, **settings):
    return label_samples(dataset_of(counts, metadata), OutcomeParams(**settings))


@pytest.mark.parametrize(
    ("settings", "cases", "controls"),
    [
        ({"outcome": "Status"}, "status == 'diseased'", "status == 'healthy'"),
        ({"outcome": "status", "case": "healthy"}, "status == 'healthy'", "status == 'diseased'"),
        ({"outcome": "sick"}, "sick == 1", "sick == 0"),
        ({"outcome": "site", "case": "west"}, "site == 'west'", "site != 'west'"),
        (
            {"outcome": "site", "case": "west", "control": "north"},
            "site == 'west'",
            "site == 'north'",
        ),
        ({"outcome": "site", "control": "west"}, "site != 'west'", "site == 'west'"),
        ({"outcome": "scab"}, "scab > 0", "scab == 0"),
        ({"outcome": "age"}, "age > age.median()", "age <= age.median()"),
        ({"outcome": "age", "cut": "60"}, "age > 60", "age <= 60"),
        ({"outcome": "age", "within": "site"}, "age > typical", "age <= typical"),
    ],
)
def test_ways_to_make_two_classes(counts, metadata, settings, cases, controls):
    metadata["typical"] = metadata.groupby("site")["age"].transform("median")
    case = label(counts, metadata, **settings).dataset.metadata[CASE]
    assert case.index[case].tolist() == metadata.query(cases).index.tolist()
    assert case.index[~case].tolist() == metadata.query(controls).index.tolist()


def test_missing_labels_and_subjects_are_counted(counts, metadata):
    outcome = label(counts, metadata[:180], outcome="sick", adjust=["site", "age"])
    assert outcome.description == (
        "Compares 90 samples of “sick 1” with 90 of “sick 0”. Leaves out 20 with no “sick”. "
        "The test treats them as 45 subjects, by “patient_id”. The test allows for “site”, “age”."
    )
    assert "subjects" not in label(counts, metadata, outcome="sick", subject="none").description


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"outcome": "same"}, r"has only “x” \(200\)"),
        ({"outcome": "rare"}, "4 samples of “yes” with 196 of “no”.*at least 10"),
        ({"outcome": "site"}, r"3 classes: “north” \(\d+\)"),
        ({"outcome": "site", "case": "west", "control": "west,north"}, "among both"),
        ({"outcome": "site", "cut": "median"}, "needs a column of numbers"),
        ({"outcome": "age", "cut": "old"}, "zero, median or a number"),
        ({"outcome": "age", "cut": "500"}, "0 samples of “age > 500”"),
        ({"outcome": "sick", "adjust": "odd"}, "“sick” cannot be told apart from “odd”"),
    ],
)
def test_impossible_comparisons_are_explained_with_counts(counts, metadata, settings, message):
    with pytest.raises(InputError, match=message):
        label(counts, metadata, **settings)
