import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from core.numerics.latent_factors import latent_factors
from core.numerics.linear_models import intraclass_correlation, residuals, whitened, with_intercept
from core.numerics.multivariate_test import MultivariateTest, z_needed


@given(st.integers(0, 10**6), st.floats(0.05, 0.9))
def test_least_squares_on_whitened_rows_is_generalised_least_squares(seed, icc):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(8), rng.integers(1, 6, 8))
    x, y = rng.normal(size=(len(groups), 2)), rng.normal(size=(len(groups), 1))
    covariance = icc * (groups[:, None] == groups) + (1 - icc) * np.eye(len(groups))
    ours = np.linalg.lstsq(*(whitened(own, groups, icc) for own in (x, y)))[0]
    assert ours.ravel() == pytest.approx(sm.GLS(y, x, covariance).fit().params, abs=1e-8)


@pytest.mark.parametrize("icc", [0, 0.3, 0.8])
def test_the_intraclass_correlation_is_recovered(icc):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    values = icc**0.5 * rng.normal(size=(40, 80))[groups]
    values += (1 - icc) ** 0.5 * rng.normal(size=values.shape)
    basis = with_intercept(rng.normal(size=(160, 3)))
    found = intraclass_correlation(residuals(values, basis), groups, basis)
    assert found == pytest.approx(icc, abs=0.03)


@pytest.mark.parametrize("visits", [1, 5])
def test_the_multivariate_test_keeps_its_level_and_finds_an_effect(visits):
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(40), visits)
    values = (rng.normal(size=(40, 30)) + rng.normal(size=(40, 1)))[subjects]
    values += rng.normal(size=values.shape)
    test, terms = MultivariateTest.of(values, subjects), rng.normal(size=(500, 40, 1))[:, subjects]
    assert np.mean([test.z_score(own) > z_needed(0.02) for own in terms]) <= 0.045
    moved = values + terms[0] * rng.normal(size=30)
    assert MultivariateTest.of(moved, subjects).z_score(terms[0]) > 3


@pytest.mark.parametrize("count", [0, 1, 3])
def test_latent_factors_are_counted(count):
    rng = np.random.default_rng(count)
    values = rng.normal(size=(200, 60)) + 0.6 * rng.normal(size=(200, count)) @ rng.normal(
        size=(count, 60)
    )
    assert latent_factors(values - values.mean(axis=0), 199, None)[0].shape == (200, count)
