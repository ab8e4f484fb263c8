"""The cards and downloads of sensitive taxa and modules."""

from typing import Any

from core.analyses.ecology.analyses import Ecology
from core.analyses.ecology.figures import modules as plots
from core.analyses.ecology.modules import Modules
from core.analyses.ecology.report.card import LISTED, Card
from core.base.errors import quote
from core.reporting.bundle import formatted
from core.reporting.network_figure import network_figure


def network_card(part: Modules) -> tuple[str, Any]:
    return part.summary, network_figure(plots.modules_scene(part)) if len(part.network) else None


def module_list_card(part: Modules) -> tuple[str, Any] | None:
    modules = part.modules.reset_index().assign(
        mark=lambda table: table["is_sensitive"].map({1: "✓", 0: ""})
    )
    formats = {
        "module": ("Module", ""),
        "taxa": ("Taxa", ","),
        "sensitive_share": ("Sensitive taxa", ".0%"),
        "mark": ("Sensitive", ""),
        "favours": ("Favours", ""),
    }
    text = (
        "Modules with over 5% of the linked taxa. One is sensitive if over a quarter of its "
        "taxa are."
    )
    return None if modules.empty else (text, formatted(modules, formats))


def module_shares_card(part: Modules) -> tuple[str, Any] | None:
    if part.tests.empty:
        return None
    text = (
        f"By rank tests, {(part.tests['q_value'] < 0.05).sum()} of the {len(part.tests)} "
        "comparisons differ (q < 0.05). The modules were picked for responding, so these "
        "describe the response and do not confirm it."
    )
    return text, plots.abundance_figure(part)


def sensitive_card(part: Modules) -> tuple[str, Any]:
    taxa = part.tables["taxa"].query("sensitive == 1")
    formats = {
        "label": ("Taxon", ""),
        "favours": ("Favours", ""),
        "indicator": ("Indicator", ".2f"),
        "q_value": ("q-value", ".2g"),
        "degree": ("Edges", ","),
    }
    text = (
        f"Sensitive to {quote(part.treatment)}: {len(taxa):,}."
        + f" The {LISTED} best indicators are listed." * (len(taxa) > LISTED)
    )
    return text, formatted(taxa.head(LISTED), formats)


def shapes_card(result: Ecology[Modules]) -> tuple[str, Any]:
    formats = {
        "stratum": ("Network", ""),
        "nodes": ("Linked taxa", ","),
        "edges": ("Edges", ","),
        "mean_degree": ("Mean degree", ".1f"),
        "density": ("Density", ".3f"),
        "diameter": ("Diameter", ".0f"),
        "clustering": ("Clustering", ".2f"),
        "modularity": ("Modularity", ".2f"),
    }
    text = (
        "Diameter is the longest route between two taxa, and clustering how often a taxon's "
        "partners are linked."
    )
    return text, formatted(result.tables["networks"], formats)


def kingdoms_card(result: Ecology[Modules]) -> tuple[str, Any]:
    formats = {"stratum": ("Network", ""), "kingdoms": ("Between", ""), "edges": ("Edges", ",")}
    return "The edges within and between kingdoms.", formatted(result.tables["kingdoms"], formats)


def shared_card(result: Ecology[Modules]) -> tuple[str, Any] | None:
    formats = {
        "first": ("Network", ""),
        "second": ("And", ""),
        "shared_nodes": ("Taxa in both", ","),
        "all_nodes": ("Taxa in either", ","),
        "shared_edges": ("Edges in both", ","),
        "all_edges": ("Edges in either", ","),
    }
    table = result.tables.get("comparison")
    return (
        None
        if table is None
        else ("What each two networks have in common.", formatted(table, formats))
    )


NETWORK = Card("Network", 700, network_card)


CARDS = (
    NETWORK,
    Card("Modules", 0, module_list_card),
    Card("Sensitive modules by treatment", 360, module_shares_card),
    Card("Sensitive taxa", 0, sensitive_card),
    Card("Shape of each network", 0, shapes_card, of_part=False, style="figures"),
    Card("Edges by kingdom", 0, kingdoms_card, of_part=False, style="figures"),
    Card("Shared taxa and edges", 0, shared_card, of_part=False, style="figures"),
)
FILES = {"taxa": "Taxa and their tests", "edges": "Edges", "module_tests": "Rank tests"}
