from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import taxaloom
from core.analyses.prediction import predictor
from core.analyses.prediction.choice_tree import choice_tree
from core.analyses.prediction.rows import Rows
from taxaloom import InputError
from tests.helpers import AS_IT_IS, dataset_of

QUICK = {"folds": 3, "repeats": 1}


def study(seed=0, n=90, **columns):
    """Taxon t0 rises with `level`, which sets `kind` and `state`."""
    rng = np.random.default_rng(seed)
    level = rng.normal(size=n)
    logs = rng.normal(3, 0.6, (n, 12))
    logs[:, 0] = 3 + level
    ids = [f"s{i}" for i in range(n)]
    metadata = {
        "level": level + 10,
        "kind": np.where(level > 0, "sick", "healthy"),
        "state": pd.qcut(level, 3, ["a", "b", "c"]),
        "age": rng.normal(50, 9, n),
    }
    counts = pd.DataFrame(rng.poisson(np.exp(logs)), ids, [f"Taxon{c}" for c in "abcdefghijkl"])
    return dataset_of(counts, pd.DataFrame(metadata | columns, ids))


@pytest.mark.parametrize("model", ["blend", "forest", "boosting", "linear", "auto"])
@pytest.mark.parametrize(
    ("outcome", "measure", "least"),
    [("kind", "auroc", 0.9), ("state", "auroc", 0.8), ("level", "r2", 0.65)],
)
def test_every_model_finds_the_marker_of_every_kind_of_outcome(model, outcome, measure, least):
    result = taxaloom.predict(study(), outcome=outcome, model=model, metadata="age", **QUICK)
    scores = result.scores[measure]
    assert scores.index.tolist() == [model, "majority", "shuffled", "metadata"]
    assert scores[model] > least > scores.iloc[1:].max()
    assert result.importance.index[0] == "Taxona"
    assert "better than chance" in result.summary
    assert "and better than the metadata alone" in result.summary
    assert len(taxaloom.figures(result)) >= 3


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_network_converges_and_its_intervals_cover(device):
    result = taxaloom.predict(
        study(), outcome="level", model="bnn", folds=3, iterations=200, device=device
    )
    table = result.predictions
    assert result.scores["r2"].iloc[0] > 0.8
    assert 0.87 <= table["observed"].between(table["low"], table["high"]).mean() < 1
    assert result.importance.index[0] == "Taxona"
    assert result.worst_r_hat < 1.1


def test_short_chains_are_not_reported_as_converged(tmp_path):
    few = study(n=45).with_taxa(np.arange(4))
    result = taxaloom.predict(
        few, outcome="state", model="bnn", network="paper", iterations=20, folds=2, device="cpu"
    )
    assert "12 × 12 × 12 × 12 × 12 units" in result.final.choice
    assert "have not converged" in result.summary
    assert "better than chance" not in result.summary
    taxaloom.save(result, tmp_path)
    assert pd.read_csv(tmp_path / "scores.csv")["converged"][0] == 0
    applied = taxaloom.apply(few, model=tmp_path / "model.taxaloom")
    assert "have not converged" in applied.notes[-1]
    pd.testing.assert_frame_equal(
        applied.predictions, taxaloom.apply(few, model=result).predictions
    )


@pytest.mark.parametrize(
    "settings",
    [
        {
            "taxa": "s3",
            "augment": True,
            "normalisation": "clr",
            "zeros": "bayesian",
            "diversity": True,
        },
        {
            "model": "auto",
            "normalisation": "rarefy",
            "metadata": "age",
            "with_metadata": True,
            "scaler": "quantile",
        },
    ],
)
def test_a_held_out_sample_has_no_say_in_its_folds_model(settings):
    """The design is the whole study's, as the folds are, so it is held fixed."""
    data, settings = study(), settings | AS_IT_IS
    first = taxaloom.predict(data, outcome="kind", **QUICK, **settings).own
    others = np.flatnonzero(first.fold[0] == 0)[1:]
    values, metadata = data.values.copy(), data.metadata.copy()
    values[others] = values[others, ::-1] // 7
    metadata.loc[metadata.index[others], "age"] *= 100
    changed = replace(data, values=values, metadata=metadata).with_new_totals()
    second = taxaloom.predict(changed, outcome="kind", **QUICK, **settings).own
    untouched = np.flatnonzero(first.fold[0] == 0)[0]
    assert (first.predicted[0, untouched] == second.predicted[0, untouched]).all()
    assert (first.predicted[0, others] != second.predicted[0, others]).any()


def test_labels_of_whole_subjects_are_learned_only_when_the_group_is_ignored():
    rng, grouped, ignored = np.random.default_rng(0), [], []
    person = np.repeat(np.arange(40), 3)
    counts = (
        pd.DataFrame(rng.poisson(np.exp(rng.normal(4, 1, (40, 15)))[person]))
        .add_prefix("Taxon")
        .rename(index="s{}".format)
    )
    for _ in range(10):
        metadata = pd.DataFrame(
            {"field": person, "y": rng.permutation(np.arange(40) % 2)[person]}, counts.index
        )
        data = dataset_of(counts, metadata)
        grouped.append(
            taxaloom.predict(data, outcome="y", folds=5, repeats=1).scores["auroc"].iloc[0]
        )
        ignored.append(
            taxaloom.predict(data, outcome="y", group="none", **QUICK).scores["auroc"].iloc[0]
        )
    assert np.mean(grouped) == pytest.approx(0.5, abs=0.08)
    assert np.mean(ignored) > 0.85


def test_a_search_reports_less_than_its_luckiest_cell_and_resumes(monkeypatch, empty_home):
    noise = study(y=np.random.default_rng(5).permutation(np.arange(90) % 2))
    asked = {"outcome": "y", "search": True, "search_models": "linear", "folds": 3}

    def stop_halfway(step):
        if step.fraction >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        taxaloom.predict(noise, **asked, on_progress=stop_halfway)
    fits, encode = [], predictor.encoded
    monkeypatch.setattr(predictor, "encoded", lambda *given: fits.append(1) or encode(*given))
    result = taxaloom.predict(noise, **asked)
    assert 60 <= len(fits) <= 67
    assert len(result.search.table) == 40
    assert result.scores["weighted_f1"].iloc[0] < result.search.table["weighted_f1"].max()
    assert "no better than chance" in result.summary


def test_the_tree_says_which_choice_matters():
    factors = pd.MultiIndex.from_product(
        [[False, True], ["tss", "css", "com", "rarefy", "clr"]], names=["augment", "normalisation"]
    ).to_frame(index=False)
    scores = 0.7 + 0.1 * factors["augment"] - 0.02 * (factors["normalisation"] == "rarefy")
    words, leaf = choice_tree(factors, scores.to_numpy()).paths()[0]
    assert (words, leaf.count, leaf.score) == (
        ["with augmentation", "anything but rarefying"],
        4,
        pytest.approx(0.8),
    )


def test_augmentation_balances_classes_with_close_copies_that_keep_their_subject():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(100, 10, 50), np.arange(50)])
    rows = Rows(values, (np.arange(50) < 6) * 1, 2, np.arange(50), np.ones(50, bool))
    more = rows.augmented(np.zeros(50, int), np.array([True, False]), rng)
    assert np.bincount(more.outcome).tolist() == [400, 400]
    assert (more.values[:, 1] == more.subjects).all()
    assert (more.values[more.is_real] == values).all()
    noise = (more.values[:, 0] - values[more.subjects, 0])[~more.is_real]
    assert (noise.mean(), noise.std()) == pytest.approx((1, 0.1), abs=0.04)


def test_the_number_of_cores_changes_nothing():
    one, two = (
        taxaloom.predict(study(), outcome="kind", taxa="s1", cores=cores, cache=False, **QUICK)
        for cores in (1, 2)
    )
    pd.testing.assert_frame_equal(one.predictions, two.predictions, check_exact=True)


def test_awkward_studies_are_handled_and_said_to_be():
    data = study(
        n=250,
        rare=np.arange(250) < 6,
        pH=np.where(np.arange(250) % 9, np.arange(250) % 13, np.nan),
        plot=np.arange(250) % 4,
    )
    rare = taxaloom.predict(data, outcome="rare", metadata="pH", group="none", repeats=1)
    assert {"Only 6 samples", "There are 6 fo", "28 values miss"} <= {
        note[:14] for note in rare.notes
    }
    assert "no better than chance" in rare.summary
    grouped = taxaloom.predict(data, outcome="kind", metadata=["state", "level", "age"], repeats=1)
    assert "There are 4 folds, not 10" in " ".join(grouped.notes)
    assert grouped.summary.endswith("given away by “state”, “level”.")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metadata": "tube"}, "“tube” names the samples"),
        ({"metadata": "number"}, "“number” names the samples"),
        ({"metadata": "nitrate"}, "mixes numbers with text, such as “<0.1”"),
        ({"metadata": "KIND"}, "is the outcome itself"),
        ({"metadata": "lab"}, "the same for all"),
        ({"group": "kind"}, "occurs in only 1 group"),
        ({"outcome": "tube"}, "90 different texts"),
        ({"outcome": "number", "cut": "86"}, "at least 5 samples"),
        ({"outcome": "state", "taxa": "s1"}, "need two classes"),
        ({"taxa": "none"}, "nothing to predict from"),
        ({"with_metadata": True}, "No metadata column is chosen"),
        ({"min_prevalence": 500}, "Lower the minimum prevalence"),
    ],
)
def test_bad_requests_name_the_cause(settings, message):
    data = study(
        tube=[f"T{i}x" for i in range(90)],
        number=range(90),
        lab="one",
        nitrate=["<0.1", *map(str, np.arange(89) / 7)],
    )
    with pytest.raises(InputError, match=message):
        taxaloom.predict(data, **{"outcome": "kind"} | settings)
