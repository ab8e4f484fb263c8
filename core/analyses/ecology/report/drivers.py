"""The cards and downloads of the drivers of a community."""

from typing import Any

from core.analyses.ecology.credit import LEVEL
from core.analyses.ecology.drivers import Drivers
from core.analyses.ecology.figures import drivers as plots
from core.analyses.ecology.report.card import Card


def drivers_card(part: Drivers) -> tuple[str, Any]:
    key = (
        " Dark bars explain something that the other properties do not, at a false discovery rate "
        f"of {LEVEL}."
    )
    has_dark_bars = bool(part.importance["significant"].any())
    return part.summary + key * has_dark_bars, plots.drivers_figure(part)


def maps_card(part: Drivers) -> tuple[str, Any]:
    tsne, pcoa = part.maps.values()
    text = (
        f"Samples with similar communities lie close. t-SNE (perplexity {part.perplexity:g}) "
        f"keeps {tsne.explained[0]:.0%} of the variance in distances and {tsne.locality:.0%} of "
        "each sample's nearest neighbours; "
        f"PCoA keeps {pcoa.explained[0]:.0%} and {pcoa.locality:.0%}."
    )
    return text, plots.maps_figure(part)


CARDS = (
    Card("What shapes the community", 460, drivers_card),
    Card("Maps of the samples", 420, maps_card),
    Card(
        "Shepard plots",
        320,
        lambda part: (
            "Each point is a pair of samples. A faithful map gives a narrow rising line.",
            plots.shepard_figure(part),
        ),
    ),
)
FILES = {
    "drivers": "Importance",
    "ordination": "Coordinates",
    "quality": "Quality of the maps",
}
