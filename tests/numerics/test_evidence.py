import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln
from scipy.stats import false_discovery_control, hypergeom, spearmanr

from core.analyses.networks.methods.cooccurrence import _two_tails
from core.numerics.correlation import biweight, pearson, spearman
from core.numerics.false_discovery import discovery_cut
from core.numerics.graph_sampler import GraphSampler
from core.numerics.normal_scores import normal_scores
from core.numerics.random_matrix import random_matrix_threshold

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(3, 12))
def test_the_samplers_running_regressions_stay_exact(seed, size):
    rng = np.random.default_rng(seed)
    correlation = pearson(
        rng.normal(size=(60, size)) @ rng.normal(size=(size, size)) + rng.normal(size=(60, size))
    )
    sampler = GraphSampler(
        correlation, 60, *np.triu_indices(size, 1), np.ones(size * (size - 1) // 2)
    )
    for _ in range(30):
        sampler.sweep(rng)
    for node, degree in enumerate(sampler._degree):
        others = sampler._neighbours[node, :degree]
        slopes = np.linalg.solve(correlation[np.ix_(others, others)], correlation[node, others])
        assert sampler._slopes[node, :degree] == pytest.approx(slopes, abs=1e-7)
        assert sampler._residual[node] == pytest.approx(1 - slopes @ correlation[node, others])


@given(seeds, st.floats(1, 50))
def test_normal_scores_are_centred_and_ignore_the_order_of_samples(seed, mean):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(mean * rng.lognormal(size=(30, 25))).astype(float)
    counts[:, 0] += np.arange(1, 31)
    scores, order = normal_scores(counts), rng.permutation(30)
    assert scores.mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert normal_scores(counts[order]) == pytest.approx(scores[order])


def test_a_zero_in_a_deep_sample_scores_lower_than_in_a_shallow_one():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.geomspace(5, 5000, 100)[:, None] * [1, 1, 1, 0.1]).astype(float)
    counts[[0, -1], 3] = 0
    shallow, deep = normal_scores(counts)[[0, -1], 3]
    assert deep < -2 < -0.5 < shallow


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.sampled_from([0.0513, 0.217]))
def test_the_discovery_cut_is_scipys(p_values, rate):
    p_values = np.array(p_values) ** 3
    assert np.array_equal(
        p_values <= discovery_cut(p_values, rate), false_discovery_control(p_values) <= rate
    )


@given(st.integers(1, 39), st.integers(1, 39), st.floats(0, 1))
def test_co_occurrence_p_values_are_scipys(first, second, place):
    low, high = max(0, first + second - 40), min(first, second)
    k, law = round(low + place * (high - low)), hypergeom(40, first, second)
    tail = law.sf(k - 1) if k * 40 >= first * second else law.cdf(k)
    found = _two_tails(*np.array([[k], [first], [second]]), gammaln(np.arange(41) + 1))
    assert found[0] == pytest.approx(min(1, 2 * tail))


def test_spearman_is_scipys_and_biweight_ignores_an_outlier():
    values = (
        np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 200).round(1)
    )
    assert spearman(values)[0, 1] == pytest.approx(spearmanr(values).statistic)
    clean = pearson(values)[0, 1]
    values[0] = 50, -50
    assert pearson(values)[0, 1] < 0 < clean - 0.02 < biweight(values)[0, 1] < clean + 0.02


def test_the_random_matrix_threshold_parts_modules_from_the_noise_between_them():
    rng = np.random.default_rng(0)
    module = np.repeat(np.arange(40), 8)
    correlation = pearson(2 * rng.normal(size=(30, 40))[:, module] + rng.normal(size=(30, 320)))
    threshold, tested = random_matrix_threshold(correlation)
    strong, together = np.abs(correlation) >= threshold, module[:, None] == module
    assert tested
    assert strong[together].mean() > 0.95
    assert strong[~together].mean() < 0.02 < 0.08 < np.mean(np.abs(correlation[~together]) >= 0.3)
