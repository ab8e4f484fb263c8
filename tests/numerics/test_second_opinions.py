import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from skbio.stats.composition import ancombc

from core.numerics.ancom_bc import ancom_bc
from core.numerics.linda import linda

CASE, ALONE, PEOPLE = np.arange(90) // 45 * 1.0, np.arange(90), np.arange(90) // 3


def study(subjects):
    """Ten of 100 taxa are four times as abundant in the cases, and all follow an age."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=(90, 1)) + CASE[:, None]
    logs = rng.normal(3, 1, (90, 100))[subjects] + rng.normal(0, 0.5, (90, 100))
    logs += age * rng.normal(0, 0.3, 100) + rng.normal(0, 0.5, (90, 1))
    logs[:, :10] += np.log(4) * CASE[:, None]
    return rng.poisson(np.exp(logs)) * 1.0, age


def test_ancom_bc_matches_scikit_bio():
    counts, age = study(ALONE)
    metadata = pd.DataFrame({"case": CASE, "age": age[:, 0]})
    theirs = ancombc(pd.DataFrame(counts + 1), metadata, "case + age").result.xs("case", level=1)
    effects, p_values = ancom_bc(counts, CASE, age, ALONE)
    np.testing.assert_allclose(effects * np.log(2), theirs["Log(FC)"], atol=0.002)
    np.testing.assert_allclose(p_values, theirs["pvalue"], atol=0.01)


@pytest.mark.parametrize("subjects", [ALONE, PEOPLE])
def test_linda_is_a_linear_or_mixed_model_of_log_ratios(subjects, monkeypatch):
    monkeypatch.setattr("core.numerics.linda._WINSOR_QUANTILE", 1)
    counts, age = study(subjects)
    logs = np.log2(counts + 1)
    logs, design = (
        logs - logs.mean(axis=1, keepdims=True),
        np.column_stack([CASE, ALONE * 0 + 1, age]),
    )
    fits = [
        (sm.OLS(own, design) if subjects is ALONE else sm.MixedLM(own, design, subjects)).fit()
        for own in logs.T[8:12]
    ]
    effects, p_values = (
        own[8:12] for own in linda(counts + 1, CASE, age, subjects, are_counts=True)
    )
    slopes, errors = np.array([(fit.params[0], fit.bse[0]) for fit in fits]).T
    assert np.ptp(effects - slopes) < 0.02
    freedom = 87 if subjects is ALONE else 28
    np.testing.assert_allclose(
        np.abs(effects) / stats.t.isf(p_values / 2, freedom), errors, rtol=0.05
    )


@pytest.mark.parametrize("subjects", [ALONE, PEOPLE])
def test_both_remove_the_bias_of_closure_and_respect_subjects(subjects):
    counts, age = study(subjects)
    for effects, p_values in (
        linda(counts, CASE, age, subjects, are_counts=True),
        linda(counts / counts.sum(axis=1, keepdims=True), CASE, age, subjects, are_counts=False),
        ancom_bc(counts, CASE, age, subjects),
    ):
        assert effects[:10].mean() == pytest.approx(2, abs=0.4)
        assert effects[10:].mean() == pytest.approx(0, abs=0.15)
        assert np.mean(p_values[10:] < 0.05) < 0.1
