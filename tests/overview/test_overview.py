import numpy as np
import pandas as pd
import pytest
from skbio.diversity import alpha, beta_diversity
from skbio.stats.distance import permanova
from skbio.stats.ordination import pcoa

import taxaloom
from core.analyses.overview import ordination
from core.base.errors import InputError
from core.numerics.diversity import alpha_diversity
from core.study.groups import groups_of, likely_control
from tests.helpers import dataset_of


def test_alpha_diversity_matches_scikit_bio_where_rare_taxa_abound():
    values = np.random.default_rng(0).negative_binomial(0.3, 0.1, (12, 300))
    found = alpha_diversity(dataset_of(pd.DataFrame(values).add_prefix("OTU")))
    oracles = {
        "chao1": alpha.chao1,
        "ace": alpha.ace,
        "shannon": alpha.shannon,
        "simpson": alpha.simpson,
    }
    for name, oracle in oracles.items():
        np.testing.assert_allclose(found[name], [oracle(row) for row in values])


def test_proportions_get_no_richness_estimates(counts):
    result = taxaloom.explore(counts.div(counts.sum(axis=1), axis=0))
    assert "chao1" not in result.alpha
    np.testing.assert_allclose(result.alpha["shannon"], taxaloom.explore(counts).alpha["shannon"])


def test_the_prevalence_filter_does_not_touch_diversity(simulated):
    strict, loose = (taxaloom.explore(simulated, min_prevalence=n) for n in (200, 0))
    assert strict.alpha.equals(loose.alpha)
    np.testing.assert_allclose(strict.composition.sum(axis=1), 1)


def test_permanova_finds_the_disease_and_not_the_site(simulated):
    found = {
        c: taxaloom.explore(simulated, outcome=c).ordination.permanova
        for c in ("status", "site", "age")
    }
    assert found["status"].p_value < 0.05
    assert found["site"].p_value > 0.05
    assert (found["age"].groups, found["age"].terms["df"].iloc[0]) == (0, 1)


def test_confounders_are_noticed_and_unrelated_columns_are_not(tables, counts, simulated):
    assert not taxaloom.explore(simulated, outcome="status").notices
    metadata = tables["metadata"]
    sick = metadata["status"] == "diseased"
    metadata["batch"] = np.where(sick ^ (np.arange(200) % 5 == 0), "first", "second")
    metadata["code"] = sick.astype(int)
    counts[sick] *= 2
    result = taxaloom.explore(counts, metadata, outcome="status")
    flagged = result.confounders.query("confounded").index
    assert set(flagged) == {"sequencing depth", "batch", "code"}
    assert "hardly be told apart from “code”" in " ".join(result.notices)


def test_samples_without_a_label_are_left_out_of_the_test(tables, counts):
    result = taxaloom.explore(counts, tables["metadata"][:150], outcome="age")
    assert (result.ordination.permanova.samples, len(result.ordination.coordinates)) == (150, 200)


def test_a_large_study_is_ordinated_on_a_subsample_and_says_so(simulated, monkeypatch):
    monkeypatch.setattr(ordination, "MAX_SAMPLES", 50)
    result = taxaloom.explore(simulated, outcome="status", cache=False)
    assert "A random 50 of the 200" in result.ordination.summary


def test_a_column_of_names_makes_no_groups(tables, counts):
    with pytest.raises(InputError, match="makes no groups"):
        taxaloom.explore(counts, tables["metadata"].assign(tag=counts.index + "x"), outcome="tag")


@pytest.mark.parametrize("name", ["nonIBD", "non_IBD", "non-responder"])
def test_a_class_named_for_what_it_lacks_is_the_control(name):
    assert likely_control(["CD", "nonsense", name]) == name


def test_numeric_classes_sort_as_numbers():
    assert groups_of(pd.Series([10.0, 2, 2, np.nan])).cat.categories.tolist() == ["2", "10"]


def test_pcoa_and_permanova_match_scikit_bio(simulated):
    ours = taxaloom.explore(simulated, outcome="site", adjust="none").ordination
    distances = beta_diversity("braycurtis", simulated.shares(), validate=False)
    theirs = pcoa(distances, dimensions=5, warn_neg_eigval=False)
    np.testing.assert_allclose(ours.coordinates.abs(), theirs.samples.abs(), atol=1e-8)
    np.testing.assert_allclose(ours.explained, theirs.proportion_explained)
    test = permanova(distances, simulated.metadata["site"].tolist(), seed=0)
    assert ours.permanova.f == pytest.approx(test["test statistic"])
    assert ours.permanova.p_value == pytest.approx(test["p-value"], abs=0.06)


def test_an_outcome_with_nothing_to_be_confounded_with_has_no_notice(tables, counts):
    shares = counts.div(counts.sum(axis=1), axis=0)
    assert taxaloom.explore(shares, tables["metadata"][["status"]], outcome="status").notices == []
