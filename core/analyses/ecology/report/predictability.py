"""The cards and downloads of each taxon's predictability."""

from typing import Any

from core.analyses.ecology.analyses import Ecology
from core.analyses.ecology.figures import predictability as plots
from core.analyses.ecology.predictability import Predictability
from core.analyses.ecology.report.card import LISTED, Card
from core.reporting.bundle import formatted


def predictable_card(result: Ecology[Predictability]) -> tuple[str, Any] | None:
    formats = {
        "stratum": ("Stratum", ""),
        "taxa": ("Taxa", ","),
        "from_taxa": ("From taxa", ".0%"),
        "from_environment": ("From environment", ".0%"),
    }
    return (
        (
            "The share of taxa that can be predicted.",
            formatted(result.tables["predictable"], formats),
        )
        if len(result.parts) > 1
        else None
    )


def best_predicted_card(part: Predictability) -> tuple[str, Any]:
    formats = {
        "label": ("Taxon", ""),
        "mean_share": ("Mean share", ".3%"),
        "from_taxa": ("R² from taxa", ".2f"),
        "from_environment": ("R² from environment", ".2f"),
    }
    return "The taxa that the others predict best.", formatted(part.taxa.head(LISTED), formats)


CARDS = (
    Card("Predictable taxa", 380, lambda part: (part.summary, plots.predictability_figure(part))),
    Card("By stratum", 0, predictable_card, of_part=False, style="figures"),
    Card("Best predicted", 0, best_predicted_card),
)
FILES = {"taxa": "R² of each taxon"}
