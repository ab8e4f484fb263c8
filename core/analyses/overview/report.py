"""An overview's files, and the cards that the app shares with its report."""

from core.analyses.overview import figures as plots
from core.analyses.overview.ordination import Ordination
from core.analyses.overview.overview import Overview
from core.analyses.overview.permanova import PERMUTATIONS
from core.base.errors import listing, quote
from core.reporting.bundle import Bundle, Section, tables_bundle
from core.reporting.methods_text import table_sentence, thinning_sentence


def overview_bundle(overview: Overview) -> Bundle:
    """Gather the overview's files."""
    ordination = overview.ordination
    test = ordination and ordination.permanova
    tables = {
        "diversity.csv": overview.alpha,
        "composition.csv": overview.composition,
        "taxa.csv": overview.dataset.taxon_table(),
        "confounders.csv": overview.confounders,
        "contaminants.csv": overview.contaminants,
        "pcoa.csv": ordination.coordinates if ordination else None,
        "permanova.csv": test.table if test else None,
    }

    def sections() -> list[Section]:
        return [
            depth_section(overview),
            prevalence_section(overview),
            composition_section(overview),
            diversity_section(overview, "shannon"),
            *([ordination_section(overview, ordination)] if ordination else []),
        ]

    methods = overview_text(overview)
    return tables_bundle("Overview of the study", "explore", overview, tables, sections, methods)


def depth_section(overview: Overview) -> Section:
    return Section("Sequencing depth", overview.depth_summary, plots.depth_figure(overview))


def prevalence_section(overview: Overview) -> Section:
    return Section("Prevalence", overview.prevalence_summary, plots.prevalence_figure(overview))


def composition_section(overview: Overview) -> Section:
    return Section("Composition", overview.composition_summary, plots.composition_figure(overview))


def diversity_section(overview: Overview, index: str) -> Section:
    figure = plots.diversity_figure(overview, index)
    return Section("Diversity within samples", overview.diversity_summary(index), figure)


def ordination_section(overview: Overview, ordination: Ordination) -> Section:
    figure = plots.ordination_figure(overview, ordination)
    text = " ".join(filter(None, [overview.refusal, ordination.summary]))
    return Section("Similarity between samples", text, figure)


def overview_text(overview: Overview) -> str:
    ordination = overview.ordination
    text = (
        f"{table_sentence(overview.compared, overview.params)} Alpha diversity was measured "
        f"without {'further ' * bool(thinning_sentence(overview.compared))}rarefying."
    )
    if ordination:
        text += " Samples were ordinated by PCoA of Bray–Curtis distances between their shares."
    if ordination and ordination.permanova:
        text += (
            f" The effect of {quote(ordination.permanova.outcome)} was tested by PERMANOVA "
            f"(Anderson 2001, Austral Ecol. 26:32) with {PERMUTATIONS} permutations"
            + " that kept each subject's samples together" * overview.design.has_repeats
            + f", after {listing(overview.design.factors, 20)}" * bool(overview.design.factors)
            + "."
        )
    return text
