"""The default settings on studies with known designs, on real nulls, and on known traps."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import taxaloom
from core.study.filters import most_abundant
from tests.helpers import edge_set, f1
from tests.traps import TRAPS, dealt_out, key_taxa, shuffled_within

DESIGNS = ("subjects", "batches", "gradient", "cases", "unrecorded")


def read(folder):
    answers = ("edges.csv", "factor_links.csv")
    return taxaloom.read(*(file for file in folder.iterdir() if file.name not in answers))


def test_known_networks_inside_designs(shared):
    scores, false = {}, []
    for habitat, design in product(("gut", "soil"), (*DESIGNS, "plain")):
        folder = shared / "designs" / habitat / design
        result = taxaloom.network(read(folder))
        truth = edge_set(pd.read_csv(folder / "edges.csv"))
        scores.setdefault(design, []).append(f1(edge_set(result.network.to_frame()), truth))
        false.append(len(taxaloom.network(read(folder.with_name(f"{design}_no_edges"))).network))
        file = folder / "factor_links.csv"
        links = pd.read_csv(file) if file.exists() else pd.DataFrame(columns=["column", "taxon"])
        assert set(result.design.factors) == set(links["column"]) or design == "batches"
        assert len(result.design.factors) <= 1
        if len(links):
            found, true = (
                set(own["taxon"]) for own in (result.factors.query("reported == 1"), links)
            )
            assert f1(found, true) >= 0.85
    assert np.mean([scores[design] for design in DESIGNS]) >= 0.8
    assert np.mean(scores["plain"]) >= 0.86
    assert max(false) <= 5


@pytest.mark.parametrize(
    ("study", "null", "column"),
    [
        ("ibd_hmp2", dealt_out, "participant_id"),
        ("crc_cohorts", shuffled_within, "study"),
        ("soil_maize", shuffled_within, "Compartment"),
    ],
)
def test_real_studies_in_which_no_edge_can_be_real(shared, study, null, column):
    common = most_abundant(read(shared / "data" / study), 500)  # the benchmark takes them all
    broken = null(common, column, np.random.default_rng(0))
    assert len(taxaloom.network(broken).network) <= 5


@pytest.mark.parametrize("kind", TRAPS)
def test_labels_that_mean_nothing(shared, kind):
    study = read(shared / "traps" / kind)
    key = key_taxa(study)
    assert len(key - {"Bloom"}) <= 2
    if kind == "bloom":
        assert "Bloom" in key
        return
    assert taxaloom.predict(study, outcome="status").scores["auroc_low"].iloc[0] <= 0.55
    assert taxaloom.explore(study, outcome="status").ordination.permanova.p_value >= 0.01


def test_labels_dealt_to_participants_give_no_difference(shared):
    study = read(shared / "data/ibd_hmp2").with_samples(np.arange(500))
    people, rng = study.metadata["participant_id"].factorize()[0], np.random.default_rng(0)
    p_values = []
    for _ in range(5):
        study.metadata["dealt"] = rng.choice(["a", "b"], people.max() + 1)[people]
        result = taxaloom.explore(study, outcome="dealt", cache=False)
        p_values.append(result.ordination.permanova.p_value)
    assert np.median(p_values) > 0.05
