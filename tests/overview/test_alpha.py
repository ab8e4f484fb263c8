from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import taxaloom
from core.analyses.overview.alpha_tests import JACKKNIFE, alpha_tests
from core.analyses.overview.explore import overview
from core.analyses.overview.settings import OverviewParams
from core.numerics.diversity import expected_richness
from core.numerics.false_discovery import holm
from tests.helpers import dataset_of

HERE = Path(__file__).parent


def fitted(values, metadata, **settings):
    """Test some values as if they were a study's Shannon index."""
    counts = np.random.default_rng(0).integers(1, 99, (len(metadata), 6))
    frames = (pd.DataFrame(counts).add_prefix("OTU"), metadata)
    study = dataset_of(*(frame.rename(index="s{}".format) for frame in frames))
    found = overview(study, OverviewParams(adjust="none", **settings))
    return alpha_tests(found.alpha[["table"]].assign(shannon=np.asarray(values)), found.terms)


@pytest.mark.parametrize("outcome", ["arm", "dose"])
def test_the_mixed_model_agrees_with_lmertest(outcome):
    study, theirs = (
        pd.read_csv(HERE / "lmer_study.csv"),
        pd.read_csv(HERE / "lmer_results.csv", index_col=0),
    )
    others = [name for name in ("arm", "phase", "dose") if name != outcome]
    found = fitted(study.pop("y"), study, outcome=outcome, terms=others, subject="person")
    ours = found.overall.iloc[0]
    np.testing.assert_allclose(
        ours[["f", "residual_df", "p_value"]].tolist(),
        theirs.loc[outcome, ["f", "df", "p"]],
        rtol=1e-3,
    )
    if outcome == "arm":
        pair = found.contrasts.query("first == 'c' and second == 'b'").iloc[0]
        np.testing.assert_allclose(
            pair[["residual_df", "p_value", "effect_low"]].tolist(),
            theirs.loc["c - b", ["df", "p", "low"]],
            rtol=1e-3,
        )


def test_independent_samples_get_least_squares_with_its_intervals(simulated):
    result = taxaloom.explore(simulated, outcome="age", terms="site", adjust="none")
    table = simulated.metadata.assign(y=result.alpha["shannon"])
    fit = smf.ols("y ~ age + C(site)", table).fit()
    ours = result.alpha_tests.of("shannon")[1].iloc[0]
    expected = [fit.params["age"], *fit.conf_int().loc["age"], fit.pvalues["age"]]
    np.testing.assert_allclose(
        ours[["effect", "effect_low", "effect_high", "p_value"]].tolist(), expected
    )


def test_a_small_noisy_class_gets_the_interval_of_leaving_each_sample_out():
    metadata = pd.DataFrame({"arm": np.repeat(["control", "treated"], [80, 12])})
    metadata["y"] = np.random.default_rng(0).normal(size=92) * np.repeat([1, 5], [80, 12])
    found = fitted(metadata["y"], metadata[["arm"]], outcome="arm").contrasts.iloc[0]
    error = smf.ols("y ~ arm", metadata).fit(cov_type="HC3").bse.iloc[1]
    assert found["effect_high"] - found["effect"] == pytest.approx(1.98 * error, rel=0.01)


def test_subjects_with_slopes_of_their_own_are_no_evidence_of_a_common_one():
    rng, person, week = (
        np.random.default_rng(0),
        np.repeat(np.arange(12), 15),
        np.tile(np.arange(15), 12),
    )
    slopes = np.resize([1.0, -0.6], 12)
    metadata = pd.DataFrame({"person": [f"P{n}" for n in person], "week": week})
    found = fitted(
        slopes[person] * week + rng.normal(size=180), metadata, outcome="week", subject="person"
    )
    assert found.overall["method"].item() == JACKKNIFE
    assert found.overall["p_value"].item() > 0.2


@given(st.lists(st.integers(0, 40), min_size=1, max_size=12).filter(any), st.floats(0, 1))
def test_expected_richness_is_hypergeometric(counts, share):
    counts = np.array(counts)
    depth = int(share * counts.sum())
    expected = hypergeom.sf(0, counts.sum(), counts[counts > 0], depth).sum()
    assert expected_richness(counts * 1.0, np.array([depth]))[0] == pytest.approx(
        expected, abs=1e-9
    )


def test_each_curve_rises_to_the_samples_own_richness(simulated):
    result = taxaloom.explore(simulated)
    curves = result.rarefaction.groupby(level=0, sort=False)["expected"]
    np.testing.assert_allclose(curves.last(), result.alpha["observed"])
    assert curves.diff().min() > -1e-6


@given(st.integers(0, 2**16), st.integers(1, 9))
def test_holm_follows_its_definition_and_skips_what_was_not_tested(seed, size):
    p_values = np.random.default_rng(seed).random(size) ** 3
    found = holm(np.append(np.nan, p_values))
    assert np.isnan(found[0])
    scaled = [p * (p_values >= p).sum() for p in p_values]
    np.testing.assert_allclose(
        found[1:], [min(1, np.max(scaled, where=p_values <= p, initial=0)) for p in p_values]
    )
