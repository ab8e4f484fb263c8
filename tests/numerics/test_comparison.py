import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core.numerics.comparison import Comparison
from core.numerics.folds import shuffled_labels

NONE = np.zeros((60, 0))
CASE = np.arange(60) < 30


@pytest.mark.parametrize("paired", [False, True])
def test_it_agrees_with_the_t_test(paired):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 200)) + 0.3 * CASE[:, None]
    comparison = Comparison(CASE, np.arange(60) % (30 if paired else 60), NONE)
    test = (stats.ttest_rel if paired else stats.ttest_ind)(values[CASE], values[~CASE])
    np.testing.assert_allclose(comparison.p_values(values, rng), test.pvalue, atol=0.01)
    np.testing.assert_allclose(
        comparison.slopes(values)[0], values[CASE].mean(0) - values[~CASE].mean(0)
    )


def test_differences_are_the_least_squares_coefficients():
    rng = np.random.default_rng(0)
    covariates, values = rng.normal(size=(60, 2)) + CASE[:, None], rng.normal(size=(60, 5))
    design = np.column_stack([CASE, np.ones(60), covariates])
    found = Comparison(CASE, np.arange(60), covariates).slopes(values)[0]
    np.testing.assert_allclose(found, np.linalg.lstsq(design, values)[0][0])


@pytest.mark.parametrize(
    "subjects", [np.arange(60) // 3, np.arange(60) // 4, np.arange(60) % 45 // 2]
)
def test_repeated_subjects_do_not_inflate_the_error_rate(subjects):
    rng = np.random.default_rng(0)
    values = 2 * rng.normal(size=(60, 2000))[subjects] + rng.normal(size=(60, 2000))
    rate = np.mean(Comparison(CASE, subjects, NONE).p_values(values, rng) < 0.05)
    assert 0.03 < rate < 0.07


def test_rare_variables_in_a_small_group_get_no_tiny_p_values():
    rng = np.random.default_rng(0)
    values = 1.0 * (rng.random((200, 3000)) < 0.04)
    p_values = Comparison(np.arange(200) < 10, np.arange(200), np.zeros((200, 0))).p_values(
        values, rng
    )
    assert stats.false_discovery_control(p_values).min() > 0.05


def test_several_classes_agree_with_anova_and_a_number_with_correlation():
    rng = np.random.default_rng(0)
    codes, number = np.arange(60) % 3, rng.normal(size=60)
    values = rng.normal(size=(60, 200)) + 0.3 * (codes == 1)[:, None] + 0.1 * number[:, None]
    classes = Comparison(np.eye(3)[codes][:, 1:], np.arange(60), NONE).p_values(values, rng)
    anova = stats.f_oneway(*(values[codes == code] for code in range(3)))
    np.testing.assert_allclose(classes, anova.pvalue, atol=0.01)
    trend = Comparison(number, np.arange(60), NONE).p_values(values, rng)
    np.testing.assert_allclose(trend, stats.pearsonr(number[:, None], values).pvalue, atol=0.01)


@pytest.mark.parametrize("outcome", [np.eye(3)[np.arange(120) % 6 // 2][:, 1:], np.arange(120) % 6])
def test_subjects_that_drift_each_their_own_way_do_not_inflate_the_error_rate(outcome):
    rng, subjects = np.random.default_rng(0), np.arange(120) // 6
    values = rng.normal(size=(20, 6, 1000)).cumsum(axis=1).reshape(120, -1)
    comparison = Comparison(outcome, subjects, rng.normal(size=(120, 1)))
    assert 0.03 < np.mean(comparison.p_values(values, rng) < 0.05) < 0.07


def test_constant_columns_change_no_other_p_value():
    values, comparison = (
        np.random.default_rng(0).random((60, 5)),
        Comparison(CASE, np.arange(60), NONE),
    )
    alone, padded = (
        comparison.p_values(own, np.random.default_rng(1))
        for own in (values, np.hstack([values, np.ones((60, 50))]))
    )
    assert padded.tolist() == [*alone, *[1] * 50]


@given(st.integers(0, 10**6))
def test_the_overall_score_does_not_depend_on_the_reference_class(seed):
    rng = np.random.default_rng(seed)
    terms, subjects = np.eye(3)[rng.permutation(60) % 3], rng.integers(30, size=60)
    values, covariates = rng.normal(size=(60, 4)), rng.normal(size=(60, 1))
    first, second = (
        np.square(Comparison(own, subjects, covariates).z_scores(values)).sum(axis=0)
        for own in (terms[:, 1:], terms[:, :2])
    )
    np.testing.assert_allclose(first, second, rtol=1e-6)


@given(st.integers(0, 10**6), st.integers(2, 40))
def test_shuffling_keeps_what_each_subject_gave(seed, n_subjects):
    rng = np.random.default_rng(seed)
    subjects, case = rng.integers(n_subjects, size=50), rng.random(50) < 0.3
    shuffled = shuffled_labels(case, subjects, rng)
    shares = [
        sorted(labels[subjects == s].mean() for s in set(subjects)) for labels in (case, shuffled)
    ]
    assert shares[0] == shares[1]
