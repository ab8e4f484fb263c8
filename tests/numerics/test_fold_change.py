import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from core.numerics.comparison import Comparison
from core.numerics.fold_change import fold_changes, rank_scores, summed_scores

CASE = np.arange(80) % 2 * 1.0


def folds(reads, outcome=CASE, sizes=1):
    comparison = Comparison(outcome, np.arange(80), np.zeros((80, 0)))
    return fold_changes(reads / sizes, reads, outcome, comparison, np.random.default_rng(0))


@given(st.integers(0, 10**6))
def test_scores_are_those_of_average_ranks(seed):
    values = pd.DataFrame(np.random.default_rng(seed).poisson([0.01, 1, 9], (15, 3)) * 1.0)
    for found, own in zip(rank_scores(values), (values, values.where(values > 0)), strict=True):
        expected = np.nan_to_num(stats.norm.ppf((own.rank() - 0.5) / own.count()))
        np.testing.assert_allclose(found, expected, atol=1e-12)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.floats(-4, 4))
def test_an_effect_moves_with_its_fold_and_its_interval_agrees_with_the_test(seed, shift):
    values = np.random.default_rng(seed).lognormal(0, 1, (80, 6))
    moved = values * 2 ** (shift * CASE[:, None])
    np.testing.assert_allclose(folds(moved), folds(values) + shift, atol=0.1)
    comparison = Comparison(CASE, np.arange(80), np.zeros((80, 0)))
    is_clear = np.abs(comparison.z_scores(summed_scores(moved))[0]) > comparison.critical_z(0.05)
    assert ((folds(moved)[:, 1] > 0) | (folds(moved)[:, 2] < 0)).tolist() == is_clear.tolist()


@pytest.mark.parametrize("outcome", [CASE, np.linspace(-1, 1, 80)])
def test_intervals_cover_a_fold_among_many_zeros(outcome):
    rng = np.random.default_rng(0)
    sizes, levels = rng.lognormal(0, 0.3, (80, 1)), rng.lognormal(-1, 2, (80, 1000))
    reads = rng.poisson(sizes * levels * 2 ** (1.5 * outcome[:, None])) * 1.0
    estimate, low, high = folds(reads, outcome, sizes).T
    assert np.mean(reads == 0) > 0.4
    assert np.median(estimate) == pytest.approx(1.5, abs=0.2)
    assert 0.92 <= np.mean((low <= 1.5) & (high >= 1.5)) <= 0.98


def test_one_large_count_is_no_large_effect():
    (estimate, low, high), *_ = folds(1e6 * (np.arange(80) == 1)[:, None])
    assert low < 0 < estimate < 0.1 < high == np.inf


def test_a_taxon_that_one_class_lacks_has_no_upper_end_and_an_absent_one_no_effect():
    lacking, absent = folds(np.column_stack([CASE * np.arange(80), np.zeros(80)]))
    assert 2 < lacking[1] <= lacking[0] < lacking[2] == np.inf
    assert absent.tolist() == [0, -np.inf, np.inf]
