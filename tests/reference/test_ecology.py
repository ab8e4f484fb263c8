import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.numerics.indicators import indicator_statistic
from taxaloom.cli import main
from tests.helpers import AS_IT_IS


def test_the_neutral_fit_of_the_wetland_study(shared, tmp_path):
    files = map(str, (shared / "data/soil_wetland").iterdir())
    assert main(["ecology", "neutral", *files, "--out", str(tmp_path)]) == 0
    fit = pd.read_csv(tmp_path / "fit.csv").iloc[0]
    assert (fit["m"], fit["r2"]) == pytest.approx((0.1741, 0.6653), abs=0.001)


def test_indicators_are_those_of_indicspecies(shared):
    potato = taxaloom.read(shared / "data/potato/phylum.csv", shared / "data/potato/metadata.csv")
    expected = pd.read_csv(shared / "reference/potato_phylum/indicator_taxa.csv", index_col=0).loc[
        potato.taxa
    ]
    statistic, favoured = indicator_statistic(
        potato.shares(), potato.metadata["pitted_scab"].to_numpy(int)
    )
    np.testing.assert_allclose(statistic, expected["stat"], atol=1e-10)
    assert (favoured == expected[["s.0", "s.1"]].to_numpy()).all()
    found = (
        taxaloom.ecology(
            potato, analysis="modules", treatment="pitted_scab", min_prevalence=1, **AS_IT_IS
        )
        .tables["taxa"]
        .set_index("taxon")
    )
    np.testing.assert_allclose(
        found["indicator_p_value"][potato.taxa], expected["p.value"], atol=0.07
    )


def test_compartment_drives_the_maize_communities_and_is_recognised(shared):
    maize = taxaloom.read(*(shared / "data/soil_maize").iterdir())
    drivers = taxaloom.ecology(maize, analysis="drivers")
    assert "“Plant_ID”" in drivers.notes[0]
    assert drivers.tables["drivers"].iloc[0][["property", "significant"]].tolist() == [
        "Compartment",
        1,
    ]
    areas = taxaloom.ecology(
        maize, analysis="biomarkers", treatments="Compartment", repeats=1
    ).tables["auc"]
    assert areas["auc"].tolist() == pytest.approx([1, 1, 0.5], abs=0.15)
    assert areas["auc"][:2].min() >= 0.95


def test_a_noisy_copy_is_no_driver_and_a_stratum_names_what_explains_it(shared):
    maize = taxaloom.read(*(shared / "data/soil_maize").iterdir())
    rng, real = np.random.default_rng(0), maize.metadata["Compartment"]
    maize.metadata["Copy"] = real.mask(rng.random(90) < 0.25, rng.permutation(real))
    drivers = taxaloom.ecology(maize, analysis="drivers").tables["drivers"].set_index("property")
    assert drivers["significant"][["Compartment", "Copy"]].tolist() == [1, 0]
    assert drivers["shap"]["Copy"] < drivers["shap"]["Compartment"] / 10
    unfertilised = taxaloom.ecology(maize, analysis="drivers", where=["Fertilization=CK"]).summary
    assert "The leading driver is “Compartment”" in unfertilised
    assert "cannot be told apart from" in unfertilised


def test_dbrda_mantel_and_the_variance_partition_are_vegans(shared):
    tables = taxaloom.ecology(
        *(shared / "data/soil_maize").iterdir(),
        analysis="environment",
        properties=["pH", "NO3", "NH4", "SOM", "AP"],
        against="Compartment",
        adjust="none",
        thinning="none",
    ).tables
    expected = pd.read_csv(shared / "reference/soil_maize/vegan.csv", index_col=0)["value"]
    found = [
        *tables["dbrda"].iloc[0][["r2", "adjusted_r2"]],
        tables["mantel"]["r"][0],
        *tables["variance"]["adjusted_r2"][:3],
    ]
    np.testing.assert_allclose(found, expected.filter(regex="^(dbrda|mantel|varpart)"), rtol=1e-7)
