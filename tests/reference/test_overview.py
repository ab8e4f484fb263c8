import pandas as pd
import pytest

import taxaloom
from core.analyses.overview.explore import overview
from core.analyses.overview.settings import OverviewParams
from core.numerics.diversity import alpha_diversity


def test_the_soil_study_gives_vegans_figures(shared):
    vegan = pd.read_csv(shared / "reference/soil_maize/vegan.csv", index_col=0)["value"]
    study = taxaloom.read(shared / "data/soil_maize")
    plain = {"outcome": "Compartment", "adjust": "none", "thinning": "none", "permutations": 99}
    result = taxaloom.explore(study, terms=["Cropping", "Fertilization"], **plain)
    test = result.ordination.permanova
    ours = {
        f"permanova marginal {name.upper()} {term}": value
        for (term, name), value in test.terms[["f", "r2"]].stack().items()
    }
    ours["dispersion F Compartment (to centroids)"] = test.dispersion["unadjusted_f"].iloc[0]
    ours["expected richness of the first sample at 5000 reads"] = result.rarefaction.query(
        "reads == 5000"
    )["expected"].iloc[0]
    for distance, title in (("aitchison", "Aitchison on count + 1"), ("jaccard", "Jaccard")):
        found = taxaloom.explore(study, distance=distance, **plain)
        ours[f"permanova F Compartment, {title}"] = found.ordination.permanova.f
    assert len(ours) == 10
    assert ours == pytest.approx(vegan[[*ours]].to_dict(), rel=1e-7)


def test_a_few_failed_samples_do_not_set_the_depth(shared):
    study = taxaloom.read(shared / "data/ibd_hmp2")
    found = overview(study, OverviewParams(outcome="antibiotics"))
    assert "thinned" in " ".join(found.notes)
    whole = alpha_diversity(found.dataset)["shannon"].median()
    assert found.alpha["shannon"].median() == pytest.approx(whole, rel=0.05)
