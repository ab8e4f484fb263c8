import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import adjusted_rand_score

import taxaloom
from core.analyses.simulation.state_types import state_type_tables
from core.analyses.state_types.boundary import regions
from core.analyses.state_types.classifiers import Classifier, Forest
from core.analyses.state_types.model import OVERALL
from core.analyses.state_types.model_file import model_bytes, read_model
from core.analyses.state_types.split import SPLITS, part_sizes, stratified_parts
from core.base.errors import InputError
from tests.helpers import dataset_of

QUICK = {"label": "state_type", "epochs": 15, "inputs": "shares"}
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.fixture
def small():
    return state_type_tables(n_subjects=60)


@given(st.lists(st.integers(5, 60), min_size=2, max_size=6), st.sampled_from([*SPLITS]))
def test_a_split_gives_every_part_its_share_of_every_type(sizes, split):
    types = np.repeat(np.arange(len(sizes)), sizes)
    parts = stratified_parts(types, np.arange(len(types)), split, np.random.default_rng(0))
    found = part_sizes(types, parts)
    assert found.min() >= 1
    assert np.abs(found - np.outer(SPLITS[split], sizes)).max() < 2


def test_subjects_stay_in_one_part_and_the_tolerance_is_reported(training, typed_study):
    samples = training.samples
    assert samples["part"].groupby(typed_study.metadata["subject"]).nunique().max() == 1
    held = samples["type"][samples["part"] == "holdout"]
    expected = 100 * (
        held.value_counts(normalize=True) / samples["type"].value_counts(normalize=True) - 1
    )
    assert training.model.tolerance["holdout_tolerance"].to_dict() == pytest.approx(
        expected.to_dict()
    )
    assert len(held) == pytest.approx(80, abs=8)


def test_the_scores_are_those_of_the_held_out_samples(training):
    held = training.samples.query("part == 'holdout'")
    scores = training.model.scores
    assert scores.index.tolist() == ["network", "forest", "centroid"]
    assert scores.loc["network", "accuracy"] == (held["type"] == held["predicted"]).mean()
    assert scores["accuracy"].min() > 0.75


def test_held_out_samples_do_not_shape_the_model(small):
    counts, metadata = small["counts"], small["metadata"]
    metadata["part"] = np.resize(["train", "train", "tune", "holdout"], len(counts))
    first = taxaloom.train_types(dataset_of(counts, metadata), **QUICK).model
    held = metadata["part"] == "holdout"
    counts.loc[held] = counts.loc[held].to_numpy()[::-1]
    second = taxaloom.train_types(dataset_of(counts, metadata), **QUICK).model
    shares = first.reference.shares
    assert np.array_equal(first.probabilities(shares), second.probabilities(shares))
    assert second.scores["accuracy"].max() < 0.5 < first.scores["accuracy"].min()


def test_a_model_depends_on_the_seed_and_not_on_order_or_cores(small):
    def trained(counts, **more):
        study = dataset_of(counts, small["metadata"])
        return model_bytes(
            taxaloom.train_types(study, cache=False, device="cpu", **QUICK, **more).model
        )

    first = trained(small["counts"])
    assert trained(small["counts"].iloc[::-1, ::-1], cores=1) == first
    assert trained(small["counts"], seed=2) != first


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "settings", [{}, {"optimizer": "sgd", "class_weights": True, "hidden": 12, "members": 3}]
)
def test_each_optimiser_learns_on_each_device_and_the_model_needs_none(
    typed_study, device, settings
):
    curves = []
    model = taxaloom.train_types(
        typed_study,
        device=device,
        cache=False,
        on_progress=lambda step: step.curve and curves.append(step.curve),
        **QUICK,
        **settings,
    ).model
    assert model.about.device == {"cpu": "the CPU", "cuda": "the GPU"}[device]
    assert model.scores.loc["network", "accuracy"] > 0.75
    assert [len(curve) for curve in curves[:3]] == [1, 2, 3]
    assert len(model.network.hidden_bias) == (36 if settings else 64)
    shares = model.reference.shares
    assert np.array_equal(
        read_model(model_bytes(model)).probabilities(shares), model.probabilities(shares)
    )


def test_training_stops_early_on_labels_that_mean_nothing(small):
    small["metadata"]["state_type"] = np.random.default_rng(0).choice(["a", "b"], 240)
    result = taxaloom.train_types(dataset_of(**small), label="state_type", patience=5)
    losses = result.model.evaluation.losses[:, 1]
    assert len(losses) == losses.argmin() + 6
    assert result.samples["confidence"].median() < 0.7


def test_k_means_finds_plain_types_and_trains_on_them():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [60, 40, 30])
    counts = pd.DataFrame(rng.poisson(20 + 300 * np.eye(8)[truth]), columns=[*"abcdefgh"])
    result = taxaloom.train_types(dataset_of(counts.add_prefix("s", axis=0)), epochs=15)
    assert result.model.types == ["1: a", "2: b", "3: c"]
    found = result.samples["type"][[f"s{n}" for n in range(130)]]
    assert adjusted_rand_score(truth, found) == 1
    assert "Types by k-means" in taxaloom.figures(result)


@pytest.mark.parametrize("balanced", [False, True])
def test_the_forest_votes_much_as_scikit_learns_does(typed_study, balanced):
    shares = typed_study.shares().astype(np.float32)
    types = pd.factorize(typed_study.metadata["state_type"])[0]
    ours = Forest.fit(shares[:400], types[:400], balanced, np.random.default_rng(3))
    theirs = RandomForestClassifier(random_state=3, class_weight="balanced" if balanced else None)
    expected = theirs.fit(shares[:400], types[:400]).predict_proba(shares[400:])
    votes = np.exp(ours.scores(shares[400:])) - ours.prior
    assert votes.sum(axis=1) == pytest.approx(100, abs=1e-3)
    assert np.abs(votes / 100 - expected).mean() < 0.03
    assert np.mean(votes.argmax(axis=1) == expected.argmax(axis=1)) > 0.95


def test_the_quick_rescoring_equals_scoring_afresh(training):
    network, shares = training.model.network, training.model.reference.shares
    rows, values = np.arange(0, 60, 3), np.linspace(0, 1, 20, dtype=np.float32)
    afresh = Classifier.rescorer(network, shares)(rows, 2, values)
    assert network.rescorer(shares)(rows, 2, values) == pytest.approx(afresh, abs=1e-3)


def test_both_explanations_find_the_taxon_that_makes_each_type(training):
    model = training.model
    for number, name in enumerate("ABCD", start=1):
        assert model.perturbation.xs(name)["recall_fall"].idxmax() == f"Simulated taxon 0{number}"
    assert model.perturbation.xs(OVERALL)["f1_sd"].max() > 0
    found = regions(model, *(model.labels.index(f"Simulated taxon 0{n}") for n in (1, 2)))
    assert [model.types[found.types[at]] for at in ((0, -5), (-5, 0))] == ["A", "B"]
    assert np.array_equal(found.types < 0, found.y[:, None] + found.x > 1 + 1e-6)


def test_unlabelled_rows_are_left_out_and_counted(small):
    small["metadata"].iloc[:7, 0] = None
    result = taxaloom.train_types(dataset_of(**small), **QUICK)
    assert len(result.samples) == 233
    assert "Removed 7 samples with no “state_type”" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (["rare"] * 3 + ["usual"] * 237, {}, r"needs 5 samples.*“rare \(3\)”"),
        (["rare"] * 8 + ["usual"] * 232, {}, "needs 3 subjects.*“rare”"),
        (["one"] * 240, {}, "has 1 value"),
        (["a", "b"] * 10 + [None] * 220, {}, "needs 30 samples, and there are 20"),
        (["a", "b"] * 120, {"split": "70/30"}, "should be 80/10/10 or 60/20/20"),
        (["a", "b"] * 120, {"types": 3}, "not both"),
        (["a", "b"] * 120, {"min_prevalence": 1000}, "Lower the minimum"),
    ],
)
def test_what_cannot_be_trained_is_explained(small, labels, settings, message):
    small["metadata"]["state_type"] = labels
    with pytest.raises(InputError, match=message):
        taxaloom.train_types(dataset_of(**small), **QUICK, **settings)


def test_the_smallest_study_trains(small):
    counts = small["counts"].iloc[:30, :2]
    metadata = small["metadata"].iloc[:30, :1].assign(state_type=["a"] * 25 + ["b"] * 5)
    result = taxaloom.train_types(dataset_of(counts, metadata), **QUICK)
    assert np.isfinite(result.model.reference.coordinates).all()
    assert "Decision boundary" in taxaloom.figures(result)
