from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.analyses.ecology.analyses import ECOLOGY
from taxaloom import InputError
from tests.ecology.communities import random_tree
from tests.helpers import dataset_of


def study(counts, **metadata):
    table = pd.DataFrame(counts).add_prefix("Taxon").rename(index="s{}".format)
    return dataset_of(table, pd.DataFrame(metadata, table.index) if metadata else None)


def field_trial(seed=0, n=72, **more):
    """Manure raises Taxon0, the hub that Taxon1 to Taxon14 follow. Forty-five more are noise."""
    rng = np.random.default_rng(seed)
    feed = np.array(["None", "manure", "salts"])[np.arange(n) % 3]
    logs = rng.normal(5, 0.5, (n, 60))
    logs[:, 0] += 1.2 * (feed == "manure") - 1
    logs[:, 1:15] = logs[:, :1] + rng.normal(0, 0.3, (n, 14))
    metadata = {
        "feed": feed,
        "layer": np.where(np.arange(n) < n / 2, "top", "deep"),
        "pH": rng.normal(6, 1, n),
    }
    return study(rng.poisson(np.exp(logs)), **metadata | more)


def neutral_counts(m, rng, n=40, depth=2000):
    source = np.random.default_rng(0).dirichlet(np.full(800, 0.3))
    return np.array(
        [rng.multinomial(depth, rng.dirichlet(depth * m * source + 1e-12)) for _ in range(n)]
    )


def test_the_fitted_migration_rises_with_the_true_one_and_groups_are_told_apart():
    rng, rates = np.random.default_rng(0), [0.01, 0.03, 0.1, 0.1, 0.3]
    data = study(np.vstack([neutral_counts(m, rng) for m in rates]), site=np.repeat([*"abcde"], 40))
    tables = taxaloom.ecology(data, analysis="neutral", by="site").tables
    fit = tables["fit"].iloc[1:]
    assert fit.drop(index=3)["m"].is_monotonic_increasing
    assert (fit["r2"] > 0.6).all()
    assert (fit["m_low"] < fit["m"]).all()
    assert tables["comparison"].query("q_value > 0.05")[
        ["first", "second"]
    ].to_numpy().tolist() == [["c", "d"]]
    assert (tables["taxa"].query("stratum == 'c'")["place"] == "neutral").mean() > 0.85


def test_the_neutral_model_ignores_the_prevalence_filter_and_objects_to_a_filtered_table():
    counts = neutral_counts(0.1, np.random.default_rng(1))
    whole, asked = (
        taxaloom.ecology(study(counts), analysis="neutral", min_prevalence=n) for n in (None, 20)
    )
    assert whole.summary == asked.summary
    assert "removed" not in whole.summary
    filtered = study(counts[:, (counts > 0).sum(axis=0) > 4])
    assert (
        "rare taxa seem to have been removed"
        in taxaloom.ecology(filtered, analysis="neutral").summary
    )
    with pytest.raises(InputError, match="needs read counts"):
        taxaloom.ecology(study(counts / 2000), analysis="neutral")
    with pytest.raises(InputError, match="ever absent"):
        taxaloom.ecology(study(counts + 1), analysis="neutral")


def test_the_driver_is_found_among_awkward_properties():
    data = field_trial(
        lab="one", empty=np.nan, moisture=np.where(np.arange(72) % 7, np.arange(72) % 11, np.nan)
    )
    result = taxaloom.ecology(data, analysis="drivers", perplexity=20)
    drivers = result.tables["drivers"]
    assert drivers["property"][drivers["significant"] == 1].tolist() == ["feed"]
    assert {"pH", "layer", "moisture"} < set(drivers["property"])
    assert "“lab” is left out" in " ".join(result.notes)
    assert "missing from “moisture”" in " ".join(result.notes)
    assert (result.tables["quality"]["explained"] > 0.5).all()
    assert [trace.name for trace in taxaloom.figures(result)["Maps of the samples"].data][:3] == [
        "None",
        "manure",
        "salts",
    ]


def test_a_dominant_taxon_is_not_given_away_by_the_others_shares():
    rng = np.random.default_rng(0)
    logs = rng.normal(5, 0.3, (80, 12))
    logs[:, 0] = rng.normal(8, 1, 80)
    taxa = taxaloom.ecology(study(rng.poisson(np.exp(logs))), analysis="predictability").tables[
        "taxa"
    ]
    assert taxa.set_index("taxon")["from_taxa"]["Taxon0"] < 0.1


def test_followers_are_predictable_and_noise_is_not():
    taxa = (
        taxaloom.ecology(field_trial(), analysis="predictability").tables["taxa"].set_index("taxon")
    )
    followers = taxa.index.isin([f"Taxon{n}" for n in range(15)])
    assert (taxa["from_taxa"][followers] > 0.2).all()
    assert (taxa["from_environment"][followers] > 0.2).mean() > 0.5
    assert (taxa["from_taxa"][~followers] > 0.2).mean() < 0.1


def test_the_planted_module_is_sensitive_in_each_stratum():
    result = taxaloom.ecology(
        field_trial(), analysis="modules", treatment="feed", by="layer", threshold=0.6
    )
    planted = {f"Taxon{n}" for n in range(15)}
    for part in result.parts.values():
        assert set(part.taxa.index[part.taxa["module"] == 1]) <= planted
        sensitive = set(part.taxa.index[part.taxa["sensitive"] == 1])
        assert planted <= sensitive
        assert len(sensitive - planted) <= 3
        assert part.modules.loc[1, ["is_sensitive", "favours"]].tolist() == [1, "manure"]
        assert (part.tests.query("module == 1")["q_value"] < 0.01).tolist() == [True, False, True]
        assert part.kingdoms["edges"].sum() == len(part.network)
    assert result.tables["comparison"]["shared_nodes"][0] == 15


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_hub_is_found(seed):
    result = taxaloom.ecology(field_trial(seed), analysis="hubs", treatment="feed", threshold=0.6)
    assert result.tables["hubs"].iloc[0][["taxon", "shap_hub"]].tolist() == ["Taxon0", 1]
    scores = result.tables["modules"].iloc[0]
    assert scores["from_shap_hubs"] > 0.9
    assert scores["shap_redundancy"] > 0.8


def test_biomarkers_are_the_planted_taxa_and_their_choice_does_not_leak():
    result = taxaloom.ecology(
        field_trial(), analysis="biomarkers", treatments="feed", biomarkers=8, repeats=1
    )
    assert result.tables["biomarkers"]["highest_in"].mode()[0] == "manure"
    assert result.tables["auc"]["low"][1] > 0.6
    assert "Ternary plot: feed" in taxaloom.figures(result)
    rng = np.random.default_rng(0)
    noise = study(
        rng.poisson(20, (40, 500)),
        **{f"y{n}": rng.permutation(np.arange(40) % 2) for n in range(6)},
    )
    areas = taxaloom.ecology(
        noise, analysis="biomarkers", treatments=list(noise.metadata), biomarkers=8, repeats=1
    ).tables["auc"]
    assert areas.query("model == 'biomarkers'")["auc"].mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", ECOLOGY)
def test_a_small_stratum_is_left_out_and_a_barren_one_still_reports(name, tmp_path):
    rng = np.random.default_rng(0)
    data = study(rng.poisson(1.5, (26, 30)), feed=[*"ab"] * 13, layer=["top"] * 20 + ["deep"] * 6)
    data = replace(data, phylogeny=random_tree(data.taxa, rng))
    settings = {
        key: "feed"
        for key in ("treatment", "treatments")
        if key in ECOLOGY[name].params.model_fields
    }
    result = taxaloom.ecology(data, analysis=name, by="layer", **settings)
    assert "deep” is left out. It has 6 samples" in " ".join(result.notes)
    taxaloom.save(result, tmp_path)
    assert result.summary.splitlines()[0].partition(": ")[2] in (
        tmp_path / "report.html"
    ).read_text(encoding="utf-8")
    with pytest.raises(InputError, match="12 are needed"):
        taxaloom.ecology(data, analysis=name, where=["layer=deep"], **settings)
