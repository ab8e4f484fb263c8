import io

import numpy as np
import pandas as pd
import pytest
import skbio
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import taxaloom
from core.analyses.overview.ordination import PCOA
from core.numerics.distances import euclidean, gower_centred
from core.numerics.nmds import nmds
from core.numerics.term_test import term_test
from core.runtime.runner import run
from core.study.distances import DistanceParams
from taxaloom import InputError
from tests.helpers import dataset_of
from tests.trees import with_random_tree


@settings(max_examples=10)
@given(st.integers(0, 2**16), st.integers(3, 40))
def test_distances_and_faiths_pd_match_scikit_bio(seed, taxa):
    counts = np.random.default_rng(seed).negative_binomial(0.5, 0.05, (6, taxa))
    counts[:3, :3] += 1 + np.eye(3, dtype=int) - np.eye(3, k=1, dtype=int) * (counts[:3, :3] + 1)
    counts[:, 0] += 1
    study = with_random_tree(
        dataset_of(pd.DataFrame(counts).add_prefix("OTU").rename(index="s{}".format)), seed
    )
    on_tree = {
        "taxa": study.taxa,
        "tree": skbio.TreeNode.read(io.StringIO(study.tree.newick())),
        "validate": False,
    }
    counts = study.values.astype(int)
    logs = np.log(counts[:, counts.any(axis=0)] + 1)
    oracles = {
        "jaccard": squareform(pdist(counts > 0, "jaccard")),
        "aitchison": squareform(pdist(logs - logs.mean(axis=1, keepdims=True))),
        "unweighted-unifrac": skbio.diversity.beta_diversity(
            "unweighted_unifrac", counts, **on_tree
        ).data,
        "weighted-unifrac": skbio.diversity.beta_diversity(
            "weighted_unifrac", counts, **on_tree
        ).data,
    }
    for name, expected in oracles.items():
        found = run(PCOA, study, DistanceParams(distance=name), cache=False, cores=1)[2]
        np.testing.assert_allclose(found, expected, atol=1e-6)
    theirs = skbio.diversity.alpha_diversity("faith_pd", counts, **on_tree)
    np.testing.assert_allclose(taxaloom.explore(study, subject="none").alpha["faith_pd"], theirs)


@pytest.mark.parametrize(("order", "kind"), [("marginal", 2), ("sequential", 1)])
def test_on_one_variable_permanova_is_the_analysis_of_variance(tables, order, kind):
    metadata = tables["metadata"]
    first = np.random.default_rng(0).integers(1, 999, 200)
    counts = pd.DataFrame({"OTU1": first, "OTU2": 1000 - first}, metadata.index)
    terms = ["age", "status:site"]
    result = taxaloom.explore(
        counts, metadata, outcome="status", terms=terms, term_order=order, adjust="none"
    )
    table = metadata.assign(
        y=first, site=metadata["site"].astype(object), status=metadata["status"].astype(object)
    )
    ours = result.ordination.permanova.terms
    assert ours.index.tolist() == ["status", "age", "site", "status:site"]
    theirs = sm.stats.anova_lm(smf.ols("y ~ status * site + age", table).fit(), typ=kind)
    same = ours.index if kind == 2 else ["status"]
    np.testing.assert_allclose(ours.loc[same, "f"], theirs.loc[same, "F"], rtol=1e-6)
    np.testing.assert_allclose(ours.loc[same, "p_value"], theirs.loc[same, "PR(>F)"], atol=0.06)


@pytest.mark.parametrize("kind", ["between", "within", "drift"])
def test_a_term_is_tested_at_its_level_and_found_when_real(kind):
    def p_value(seed, effect):
        rng = np.random.default_rng(seed)
        person = rng.permutation(np.repeat(np.arange(20), rng.integers(2, 7, 20)))
        visit = pd.Series(person).groupby(person).cumcount().to_numpy()
        term = {
            "between": person % 2,
            "within": rng.integers(2, size=len(person)),
            "drift": visit / 3,
        }[kind]
        batch = (term > 0.5) ^ (rng.random(len(term)) < 0.2)
        values = (
            rng.normal(size=(len(term), 5)) + rng.normal(size=(20, 5))[person] + 2 * batch[:, None]
        )
        values += term[:, None] * (effect + (kind == "drift") * rng.normal(size=(20, 5))[person])
        gram = gower_centred(euclidean(values))
        return term_test(gram, term[:, None] * 1.0, batch[:, None] * 1.0, person, rng, 99).p_value

    assert sum(p_value(seed, 0) <= 0.05 for seed in range(400)) <= 31  # chance passes it 1 in 100
    assert sum(p_value(seed, 3) <= 0.05 for seed in range(20)) >= 16


def test_a_wider_class_is_told_from_a_moved_one():
    rng = np.random.default_rng(0)
    metadata = pd.DataFrame({"kind": np.repeat(["moved", "plain", "wide"], 30)}).rename(
        index="s{}".format
    )
    logs = rng.normal(size=(90, 20)) * np.repeat([0.3, 0.3, 0.9], 30)[:, None]
    logs[:30, :5] += 1
    counts = pd.DataFrame(np.exp(logs + 6).round(), metadata.index).add_prefix("OTU")
    test = taxaloom.explore(
        counts, metadata, outcome="kind", distance="aitchison", thinning="none"
    ).ordination.permanova
    assert test.dispersion["p_value"].item() == 0.001
    assert "widest in “wide”" in test.summary
    pairs = test.pairs.set_index(["first", "second"])["p_holm"]
    assert pairs["plain", "moved"] < 0.01 < 0.05 < pairs["wide", "plain"]


def test_nmds_recovers_a_plane_from_the_order_of_its_distances():
    rng = np.random.default_rng(0)
    plane = rng.normal(size=(40, 2))
    found, stress = nmds(squareform(pdist(plane) ** 3), plane + rng.normal(0, 0.6, plane.shape))
    assert stress < 0.01
    assert spearmanr(pdist(found), pdist(plane)).statistic > 0.999


def test_a_tree_that_lacks_taxa_is_counted_and_refused_if_they_matter(simulated):
    by_share = np.array(simulated.taxa)[np.argsort(simulated.mean_shares)]
    result = taxaloom.explore(
        with_random_tree(simulated, without=by_share[:2]), distance="weighted-unifrac"
    )
    assert any(
        "lacks 2 of the 60 taxa" in note and "UniFrac leaves" in note for note in result.notes
    )
    lacking = with_random_tree(simulated, without=by_share[-3:])
    with pytest.raises(InputError, match=r"lacks 3 of the 60 taxa .* of the reads"):
        taxaloom.explore(lacking, distance="unweighted-unifrac")
    assert "faith_pd" not in taxaloom.explore(lacking).alpha


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"distance": "weighted-unifrac"}, "needs a phylogenetic tree of the 60 taxa"),
        ({"terms": "code"}, r"“status” cannot be told apart from “code”: the samples are \d+ of"),
        ({"terms": "status:colour"}, "no .*“colour”"),
        ({"outcome": None, "terms": "site"}, "beside an outcome"),
        ({"index": "faith_pd"}, "no index “faith_pd”"),
        ({"shape_by": "batch"}, "10 classes, and there are 8 shapes"),
    ],
)
def test_bad_requests_name_their_cause(tables, counts, settings, message):
    metadata = tables["metadata"].assign(
        code=lambda t: t["status"].str.upper(), batch=[f"B{n % 10}" for n in range(200)]
    )
    with pytest.raises(InputError, match=message):
        taxaloom.explore(counts, metadata, **{"outcome": "status"} | settings)


def test_a_class_with_one_subject_is_named_and_not_tested(tables, counts):
    person = np.arange(200) // 4
    metadata = tables["metadata"].assign(
        person=[f"P{n}" for n in person], arm=np.where(person, person % 2, 2)
    )
    result = taxaloom.explore(counts, metadata, outcome="arm", subject="person")
    assert "“2” has only 1 subject (4 samples in all)" in " ".join(result.notes)
    assert (result.ordination.permanova.samples, result.ordination.permanova.groups) == (196, 2)
    result = taxaloom.explore(counts, metadata, outcome="arm", subject="person", where="arm=1,2")
    assert result.ordination.permanova is result.alpha_tests is None
    assert "cannot be tested" in result.refusal


def test_the_view_changes_the_figures_and_no_test(simulated):
    plain = taxaloom.explore(simulated, outcome="status")
    shown = plain.at(colour_by="site", shape_by="status", y_axis=3, composition_rank="family")
    figures = taxaloom.figures(shown)
    drawn = figures["Similarity between samples"]
    assert drawn.layout.yaxis.title.text.startswith("PCoA 3")
    assert {trace.name for trace in drawn.data} >= {
        *simulated.metadata["site"],
        *simulated.metadata["status"],
    }
    assert set(shown.composition.columns) - {"All others"} <= set(simulated.taxonomy["Family"])
    np.testing.assert_allclose(shown.group_composition.sum(axis=1), 1)
    assert set(figures["Heat map"].layout.yaxis.ticktext) == set(simulated.taxonomy["Family"])
    assert shown.ordination is plain.ordination
