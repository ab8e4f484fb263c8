import taxaloom
from core.analyses.key_taxa.figures import COLOURS


def test_a_class_has_one_colour_in_the_overview_and_among_the_key_taxa():
    study = taxaloom.example()
    boxes = taxaloom.figures(taxaloom.explore(study, outcome="status"))["Diversity within samples"]
    assert {box.name: box.marker.color for box in boxes.data} == {
        "healthy": COLOURS["control"],
        "diseased": COLOURS["case"],
    }
