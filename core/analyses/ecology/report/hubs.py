"""The cards and downloads of hub taxa."""

from typing import Any

from core.analyses.ecology import hubs
from core.analyses.ecology.figures import hubs as plots
from core.analyses.ecology.report.card import Card
from core.reporting.bundle import formatted


def hub_scores_card(part: hubs.Hubs) -> tuple[str, Any] | None:
    formats = {
        "module": ("Module", ""),
        "taxa": ("Taxa", ","),
        "from_taxa": ("All others", ".0%"),
        "from_shap_hubs": ("SHAP hubs", ".0%"),
        "from_degree_hubs": ("Degree hubs", ".0%"),
        "from_environment": ("Environment", ".0%"),
        "shap_redundancy": ("r, SHAP", ".2f"),
        "degree_redundancy": ("r, degree", ".2f"),
    }
    text = (
        "The share of each module that can be predicted from each source, and how closely the "
        "hubs alone give its distances between samples (r)."
    )
    return None if part.modules.empty else (text, formatted(part.modules.reset_index(), formats))


def hub_list_card(part: hubs.Hubs) -> tuple[str, Any] | None:
    if part.modules.empty:
        return None
    taxa = part.taxa.assign(
        by=(part.taxa["shap_hub"] + 2 * part.taxa["degree_hub"]).map(
            {1: "SHAP", 2: "degree", 3: "both"}
        )
    ).dropna(subset="by")
    formats = {
        "label": ("Taxon", ""),
        "module": ("Module", ""),
        "by": ("Hub by", ""),
        "shap": ("Summed SHAP", ".2g"),
        "degree": ("Edges", ","),
    }
    return "The top tenth of each module, by each measure.", formatted(taxa, formats)


CARDS = (
    Card(
        "Influence and links",
        420,
        lambda part: (part.summary, None if part.modules.empty else plots.hubs_figure(part)),
    ),
    Card("How well the hubs stand for their module", 0, hub_scores_card),
    Card("Hubs", 0, hub_list_card),
)
FILES = {"hubs": "Taxa of each module", "modules": "Scores by module"}
