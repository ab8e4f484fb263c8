import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from core.numerics.dbrda import biplot, partition
from core.numerics.distances import gower_centred
from core.numerics.linear_models import group_means, residuals, with_intercept
from core.numerics.mantel import Mantel
from core.numerics.partial_spearman import partial_spearman
from core.numerics.restricted_shuffles import shuffles
from core.numerics.turnover import NearestTaxa, SpeciesPool, bray_curtis_pairs
from tests.ecology.communities import random_tree

few = settings(max_examples=15)
generators = st.integers(0, 10**6).map(np.random.default_rng)


def sparse_counts(rng, samples, taxa):
    counts = rng.poisson(3, (samples, taxa)) * (rng.random((samples, taxa)) < 0.4) * 1.0
    counts[np.arange(samples), rng.integers(taxa, size=samples)] += 1
    return counts[:, counts.any(axis=0)]


@few
@given(generators, st.integers(2, 40), st.integers(2, 20))
def test_beta_mntd_is_the_mean_distance_to_the_nearest_taxon(rng, samples, taxa):
    counts = sparse_counts(rng, samples, taxa)
    names = [str(n) for n in range(counts.shape[1] + 1)]
    tree = random_tree(names, rng)
    paths = tree.clade_sums(np.eye(len(names)), names)[:-1] * tree.lengths
    apart, shares = squareform(pdist(paths, "cityblock")), counts / counts.sum(axis=1)[:, None]
    one_way = shares @ np.array([apart[:, own > 0].min(axis=1) for own in counts]).T
    tips = np.array([tree.tips[name] for name in names[:-1]])
    found = NearestTaxa.of(counts, tree.parents, tree.lengths, tips).beta_mntd()
    np.testing.assert_allclose(squareform(found), (one_way + one_way.T) / 2, atol=1e-12)


@few
@given(generators, st.integers(2, 40), st.integers(2, 20))
def test_null_communities_keep_each_samples_richness_and_reads(rng, samples, taxa):
    counts = sparse_counts(rng, samples, taxa)
    drawn = SpeciesPool.of(counts).communities(rng)
    assert (drawn.sum(axis=1) == counts.sum(axis=1)).all()
    assert ((drawn > 0).sum(axis=1) == (counts > 0).sum(axis=1)).all()
    expected = pdist(drawn / drawn.sum(axis=1)[:, None], "braycurtis")
    np.testing.assert_allclose(bray_curtis_pairs(drawn), expected, atol=1e-12)


def test_null_taxa_are_drawn_by_occupancy_and_filled_by_abundance():
    rng, many = np.random.default_rng(0), np.ones(4000, int)
    occupancy, abundance = np.array([1, 3, 6]), np.array([0.7, 0.2, 0.1])
    lone = SpeciesPool(occupancy, abundance, many, many).communities(rng)
    full = SpeciesPool(occupancy, abundance, 3 * many, 103 * many).communities(rng)
    np.testing.assert_allclose(lone.mean(axis=0), [0.1, 0.3, 0.6], atol=0.02)
    np.testing.assert_allclose(full.mean(axis=0), [71, 21, 11], atol=0.3)


def test_raup_crick_is_even_under_its_own_null_and_extreme_for_copies_and_strangers():
    rng = np.random.default_rng(0)
    pool = SpeciesPool.of(sparse_counts(rng, 40, 60))
    index = pool.null_signs(bray_curtis_pairs(pool.communities(rng)), 200, rng) / 200
    assert 0.02 < np.mean(np.abs(index) > 0.95) < 0.09
    ends = pool.null_signs(np.resize([0.0, 1.0], len(index)), 20, rng) / 20
    assert (ends[::2] == -1).all()
    assert ends[1::2].mean() > 0.99


@few
@given(generators, st.integers(0, 3), st.integers(1, 3))
def test_mantels_r_is_the_correlation_of_what_the_controls_leave(rng, count, width):
    community, values, *controls = rng.normal(size=(count + 2, 15, width))
    known = with_intercept(np.reshape([pdist(own) for own in controls], (count, 105)).T)
    expected = np.corrcoef([residuals(pdist(own), known) for own in (community, values)])[0, 1]
    mantel = Mantel(squareform(pdist(community)), controls)
    assert mantel.correlation(values) == pytest.approx(expected, abs=1e-7)


@few
@given(generators, st.integers(1, 3), st.integers(0, 2))
def test_on_euclidean_distances_dbrda_is_redundancy_analysis(rng, width, factors):
    values, first, second, others = (rng.normal(size=(20, n)) for n in (5, width, 2, factors))
    gram, known = gower_centred(squareform(pdist(values))), with_intercept(others)
    left, terms = residuals(values, known), residuals(first, known)
    _, sizes, axes = np.linalg.svd(terms @ np.linalg.lstsq(terms, left)[0], full_matrices=False)
    found = biplot(gram, first, others)
    kept = slice(found.constrained)
    assert found.constrained == min(width, 2)
    np.testing.assert_allclose(found.shares[kept], sizes[kept] ** 2 / gram.trace())
    np.testing.assert_allclose(np.abs(found.scores[:, kept]), np.abs(left @ axes[kept].T))
    shares = partition(gram, first, second, others)
    np.testing.assert_allclose(np.sum([*shares.values()], axis=0), 1)
    explained = np.square(sizes).sum() / gram.trace()
    assert shares["first"].r2 + shares["shared"].r2 == pytest.approx(explained)


@few
@given(generators, st.integers(1, 4))
def test_shuffles_keep_a_subjects_value_whole_and_within_its_batch(rng, visits):
    subjects = rng.permutation(np.repeat(np.arange(12), visits))
    batch = np.arange(12) % 2.0
    values = (rng.normal(size=12) + 3 * batch)[subjects, None]
    drawn = np.vstack([*shuffles(values, batch[subjects, None], subjects, 5, rng)])[:, :, 0].T
    means, before = group_means(drawn, subjects), group_means(values, subjects)
    np.testing.assert_allclose(drawn, means[subjects], atol=1e-9)
    assert not np.allclose(means, before)
    for own in (batch == 0, batch == 1):
        assert np.allclose(np.sort(means[own], axis=0), np.sort(before[own], axis=0))


def test_the_tests_hold_their_level_where_subjects_are_alike_and_drift():
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(14), 5)
    none, p_values = np.empty((70, 0)), []
    for _ in range(100):
        walks = rng.normal(size=(14, 5, 5)).cumsum(axis=1) + rng.normal(size=(14, 1, 5))
        column, values = np.split(walks.reshape(70, 5), [1], axis=1)
        mantel = Mantel(squareform(pdist(values))).p_value(column, none, subjects, 99, rng)
        rho, taxa = partial_spearman(column[:, 0], values, none, subjects, 99, rng)
        p_values.append([mantel, taxa[0]])
    assert (np.sum(np.array(p_values) <= 0.05, axis=0) <= 9).all()
    np.testing.assert_allclose(rho, pd.DataFrame(walks.reshape(70, 5)).corr("spearman")[0][1:])
