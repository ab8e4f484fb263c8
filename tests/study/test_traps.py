import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.study.design.balance import overlap_weights
from core.study.design.depth import thinned
from taxaloom import InputError
from tests.helpers import AS_IT_IS, dataset_of
from tests.traps import TRAPS, key_taxa, trap

QUICK = {"outcome": "status", "folds": 5, "repeats": 1}


@pytest.fixture(scope="module")
def gut():
    return taxaloom.simulate(habitat="gut", taxa=120, seed=5).counts


@pytest.mark.parametrize("kind", TRAPS)
def test_no_false_finding_and_real_effects_survive(kind, gut):
    null, planted = trap(kind, gut, 1).dataset, trap(kind, gut, 1, planted=6, fold=30)
    assert len(key_taxa(null) - {"Bloom"}) <= 1
    assert len(key_taxa(planted.dataset) & planted.real) >= 3
    if kind == "bloom":
        assert "Bloom" in key_taxa(null)
        return
    assert taxaloom.explore(null, outcome="status").ordination.permanova.p_value >= 0.01
    assert taxaloom.predict(null, **QUICK).scores["auroc_low"].iloc[0] <= 0.55
    if kind != "entered_twice":
        assert taxaloom.predict(null, **QUICK, **AS_IT_IS).scores["auroc_low"].iloc[0] > 0.55


@pytest.mark.parametrize("kind", ["depth", "repeated", "batch"])
def test_ecology_falls_into_no_trap(kind, gut):
    null = trap(kind, gut, 2).dataset
    taxa = taxaloom.ecology(null, analysis="modules", treatment="status").tables["taxa"]
    assert taxa["sensitive"].sum() <= 1
    found = taxaloom.ecology(null, analysis="biomarkers", treatments="status", repeats=1)
    assert "no better than chance" in found.summary


def test_richness_is_compared_at_even_depth(gut):
    null = trap("depth", gut, 1).dataset
    even, raw = (
        taxaloom.explore(null, outcome="status", thinning=how)
        .alpha["observed"]
        .groupby(null.metadata["status"])
        .mean()
        for how in ("auto", "none")
    )
    assert np.ptp(even) < 3 < 8 < np.ptp(raw)


def test_a_model_thins_new_samples_as_it_did_its_own(gut, tmp_path):
    study = trap("depth", gut, 1, planted=6).dataset
    result = taxaloom.predict(study, **QUICK)
    taxaloom.save(result, tmp_path)
    applied = taxaloom.apply(study, model=tmp_path / "model.taxaloom")
    assert np.array_equal(applied.dataset.values, result.dataset.values)
    assert applied.dataset.totals.max() < study.totals.max() / 5


def test_an_outcome_that_is_the_batch_or_has_few_subjects_is_refused(gut):
    sick = np.arange(200) % 2
    batch = dataset_of(gut, pd.DataFrame({"status": sick, "run": sick + 1}, gut.index))
    few = dataset_of(gut, pd.DataFrame({"status": sick, "mouse": np.arange(200) % 4}, gut.index))
    for analysis in (taxaloom.select, taxaloom.predict):
        with pytest.raises(InputError, match=r"cannot be told apart from “run”: “1” has .*100"):
            analysis(batch, outcome="status")
        with pytest.raises(InputError, match=r"2 (subjects|groups)"):
            analysis(few, outcome="status")
    assert taxaloom.explore(batch, outcome="status").ordination.permanova is None


@given(st.integers(0, 10**6), st.integers(2, 3))
def test_overlap_weights_give_the_classes_one_mix_of_batches(seed, size):
    rng = np.random.default_rng(seed)
    classes = np.arange(300) % size
    batch = ((classes == 0) ^ (rng.random(300) < 0.2)) * 1.0
    weights = overlap_weights(classes, batch[:, None])
    assert np.bincount(classes, weights) == pytest.approx(np.bincount(classes))
    assert np.ptp(np.bincount(classes, weights * batch) / np.bincount(classes)) < 0.03


@given(st.integers(0, 10**6), st.integers(50, 5000))
def test_thinning_depends_on_no_other_sample_and_on_no_order(simulated, seed, cap):
    rng, caps = np.random.default_rng(seed), np.array([float(cap)])
    rows, taxa = rng.permutation(200)[:12], rng.permutation(simulated.n_taxa)
    some = simulated.with_samples(rows)
    whole, part = (
        thinned(some, caps),
        thinned(some.with_samples(np.arange(5)).with_taxa(taxa), caps),
    )
    assert np.array_equal(whole.values[:5, taxa], part.values)
    assert (whole.values <= some.values).all()
    assert (whole.totals < cap + 6 * cap**0.5).all()
