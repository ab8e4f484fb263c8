import pytest

import taxaloom
from tests.helpers import dataset_of

BLIND = {"subject": "none", "adjust": "none"}


@pytest.mark.parametrize("design", ["subjects", "batches", "gradient", "cases", "unrecorded"])
def test_a_design_makes_no_network_of_its_own_and_hides_no_true_one(design):
    null, real = (taxaloom.simulate(design=design, degree=d, seed=7) for d in (0, 3))
    assert len(taxaloom.network(null.dataset).network) <= 3
    assert len(taxaloom.network(null.dataset, **BLIND).network) > 6
    aware, blind = (
        taxaloom.score(taxaloom.network(real.dataset, **settings), real)["f1"]["consensus"]
        for settings in ({}, BLIND)
    )
    assert aware > max(blind, 0.6)


def test_unrecorded_factors_are_counted_with_no_metadata_and_none_is_invented():
    for design, count in (("unrecorded", 2), ("plain", 0)):
        result = taxaloom.network(dataset_of(taxaloom.simulate(design=design, seed=3).counts))
        assert result.unrecorded.shape[1] == count


def test_a_lone_method_and_the_published_preset_ignore_the_design_unless_told():
    study = taxaloom.simulate(design="batches", taxa=40).dataset
    for settings in ({"methods": "sparcc"}, {"preset": "published"}):
        bare = taxaloom.network(study.bare(), **settings).edges
        assert taxaloom.network(study, **settings).edges.equals(bare)
        assert not taxaloom.network(study, adjust="run", **settings).edges.equals(bare)


def test_factors_are_drawn_but_count_in_no_centrality():
    result = taxaloom.network(taxaloom.simulate(design="gradient", taxa=40).dataset)
    assert result.nodes["degree"].sum() == 2 * len(result.network)
    markers = [trace.marker.symbol for trace in taxaloom.figures(result)["The network"].data]
    assert markers.count("diamond") == 2  # the factor, and its key
    assert 0.05 < result.explained["explained"]["pH"] < 0.6


def test_eleven_samples_give_no_edge_that_is_less_likely_than_not():
    result = taxaloom.network(taxaloom.simulate(samples=11).dataset)
    assert result.cut.min_probability >= 0.5
    assert len(result.network) <= 4 < len(result.pairs)
