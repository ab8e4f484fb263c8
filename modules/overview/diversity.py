"""The Data page's tabs of composition, diversity within samples, and similarity between them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags
from shiny import Inputs, Outputs, reactive, render, ui
from shiny.types import SilentException

from core.analyses.overview import report as cards
from core.analyses.overview import statistics_report as statistics
from core.analyses.overview.ordination import ORDINATION, TASK, Ordination
from core.analyses.overview.overview import Overview
from core.analyses.overview.permanova import Permanova
from core.analyses.overview.settings import (
    AXES,
    MOST_SHAPES,
    OverviewParams,
    OverviewView,
    SimilarityParams,
)
from core.base.analysis import DEFAULT_SEED
from core.base.errors import InputError
from core.numerics.diversity import INDICES
from core.runtime.runner import run
from core.study.design.settings import NONE
from core.study.distances import DISTANCE_TITLES
from core.study.groups import grouping_columns
from modules.shared.elements import header_select, notice, term
from modules.shared.job import Job
from modules.shared.pages import REPORT
from modules.shared.results import download_link, section_server, section_ui
from modules.shared.settings import Choice, Settings
from modules.shared.settings_form import column_control, controls
from modules.shared.visibility import serve_flag, shown_if, shown_when
from modules.shared.workspace import Workspace, present

FILES = (
    *("composition.csv", "composition_by_group.csv"),
    *("diversity.csv", "diversity_tests.csv", "diversity_contrasts.csv"),
    *("pcoa.csv", "nmds.csv", "permanova.csv", "dispersion.csv", "permanova_pairs.csv"),
)
_LABELS = {"dispersion.csv": "Dispersion (CSV)"}
_DIVERSITY = (
    "Observed, Chao1 and ACE count taxa, the last two allowing for those missed. Shannon and the "
    "Simpson indices also rise with evenness. Faith's PD is the length of tree that a sample "
    "covers."
)
_SIMILARITY = "Samples that lie close together on this map hold similar communities."
_MEANINGS = {
    "R²": "The share of the variation between samples that this term alone explains.",
    "Partial R²": (
        "The share that the outcome explains of the variation that the other terms leave."
    ),
    "F": (
        "The variation that is explained, against what is not. Chance gives about 1 for "
        "independent samples."
    ),
    "df": "The degrees of freedom: how many numbers it takes to describe the term.",
    "Residual df": "About how many independent observations are left to judge chance by.",
    "Dispersion p": (
        "A small value means that samples are more spread out in some groups, which PERMANOVA can "
        "mistake for a different typical community."
    ),
    "Standardised": "The difference in standard deviations of the index, as in Cohen's d.",
    "Corrected p": "The p-value after Holm's correction for the number of comparisons.",
}
_WORDS: dict[str, Any] = {
    "distance": DISTANCE_TITLES,
    "ordination": {"pcoa": "PCoA", "nmds": "NMDS"},
    "term_order": {"marginal": "each after all others", "sequential": "in the order listed"},
    "ellipses": {"samples": "95% of samples", "none": "none"},
}
_AXES = {str(n): f"PCoA {n}" for n in range(1, AXES + 1)}


def _card(name: str, title: TagChild, height: int, *files: str, controls: TagChild = None) -> Tag:
    return section_ui(
        name,
        title,
        height,
        *(download_link(file, _LABELS.get(file, "Table (CSV)")) for file in files),
        controls=controls,
    )


def diversity_tabs() -> dict[str, TagChild]:
    tested, drawn = controls(SimilarityParams, words=_WORDS), controls(OverviewView, words=_WORDS)
    axes = (
        ui.input_select(name, OverviewView.option(name).title, _AXES, selected=number)
        for name, number in (("x_axis", "1"), ("y_axis", "2"))
    )
    choices = tags.div(
        tested["distance"],
        tested["ordination"],
        column_control(OverviewView, "colour_by"),
        column_control(OverviewView, "shape_by"),
        drawn["ellipses"],
        *(shown_when("input.ordination === 'pcoa'", axis) for axis in axes),
        class_="toolbar compact",
    )
    links = [
        download_link("pcoa.csv", "Coordinates by PCoA (CSV)"),
        shown_when(
            "input.ordination === 'nmds'", download_link("nmds.csv", "Coordinates by NMDS (CSV)")
        ),
    ]
    map_card = section_ui(
        "ordination", term("Similarity between samples", _SIMILARITY), 500, *links
    )
    testing = tags.div(tested["term_order"], tested["permutations"], class_="toolbar compact")
    return {
        "Composition": [
            tags.div(column_control(OverviewView, "composition_rank"), class_="toolbar compact"),
            shown_if(
                "has_groups",
                _card("groups", "Composition by group", 400, "composition_by_group.csv"),
            ),
            _card("composition", "Each sample's composition", 420, "composition.csv"),
            _card("heat_map", "Heat map", 720),
        ],
        "Diversity": [
            _card(
                "diversity",
                term("Diversity within samples", _DIVERSITY),
                400,
                "diversity.csv",
                controls=header_select("index", "Index", INDICES, selected="shannon"),
            ),
            shown_if(
                "has_terms",
                _card("alpha_pairs", "Size of the differences", 0, "diversity_contrasts.csv"),
                _card("alpha_tests", "Tests of every index", 0, "diversity_tests.csv"),
            ),
        ],
        "Similarity": [
            choices,
            ui.output_ui("ordination_status"),
            shown_if("has_map", map_card),
            shown_if(
                "has_test", _card("permanova", "PERMANOVA", 0, "permanova.csv", "dispersion.csv")
            ),
            shown_if("has_pairs", _card("pairs", "PERMANOVA in pairs", 0, "permanova_pairs.csv")),
            testing,
        ],
    }


def serve_diversity(
    inputs: Inputs, outputs: Outputs, workspace: Workspace, current: Callable[[], Overview]
) -> Callable[[], Overview]:
    """Serve `diversity_tabs`, and return the overview as they show it."""
    job: Job[Ordination] = Job()
    typed, index = Settings(SimilarityParams), Choice("index", INDICES, "shannon")
    rank, colour, shape = (Choice(name) for name in ("composition_rank", "colour_by", "shape_by"))
    drawn = {
        "colour_by": colour,
        "shape_by": shape,
        "x_axis": Choice("x_axis", _AXES, "1"),
        "y_axis": Choice("y_axis", _AXES, "2"),
        "ellipses": Choice("ellipses", _WORDS["ellipses"]),
    }
    started: list[object] = []

    @reactive.effect(priority=4)
    def _offer_choices() -> None:
        """While the filters are wrong, the study as read stands in, so that no choice is lost."""
        study, usual_rank, indices = workspace.dataset(), NONE, INDICES
        with suppress(SilentException):
            study, usual_rank = current().dataset, current().usual_rank
            indices = {name: title for name, title in INDICES.items() if name in current().alpha}
        index.offer(indices, "shannon")
        rank.offer({NONE: "As in the table"} | {n: n for n in study.taxonomy.columns}, usual_rank)
        columns = {name: name for name in grouping_columns(study.metadata)}
        colour.offer({"": "As compared by"} | columns)
        shape.offer(
            {"": "Nothing"} | {n: n for n in columns if study.metadata[n].nunique() <= MOST_SHAPES}
        )

    @reactive.calc
    def asked() -> Overview | str:
        try:
            return replace(
                current(), params=OverviewParams.checked(current().params.model_dump() | typed())
            )
        except InputError as error:
            return str(error)

    @reactive.effect(priority=5)
    def _ordinate() -> None:
        wanted = asked()
        if [wanted] == started:
            return
        job.forget()
        started.clear()
        if (inputs.tab() == "Similarity" or workspace.page() == REPORT) and not isinstance(
            wanted, str
        ):
            started.append(wanted)
            work = partial(run, ORDINATION, wanted.compared, wanted.tested)
            job.in_worker(workspace.project, work, [TASK], is_slow=False)

    @outputs
    @render.ui
    def ordination_status() -> Tag | None:
        wanted = asked()
        return notice("danger", wanted) if isinstance(wanted, str) else job.progress_or_error()

    @reactive.calc
    def mapped() -> Overview:
        wanted = asked()
        base = current() if isinstance(wanted, str) else wanted
        found = replace(base, ordination=job.result(), seed=DEFAULT_SEED)
        return found.at(**{name: choice() for name, choice in drawn.items()})

    summed = reactive.calc(lambda: current().at(composition_rank=rank()))
    indexed = reactive.calc(lambda: current().at(index=present(index())))

    def test() -> Permanova | None:
        found = job.result()
        return found.permanova if found else None

    serve_flag(outputs, "has_groups", lambda: current().outcome)
    serve_flag(outputs, "has_terms", lambda: current().terms)
    serve_flag(outputs, "has_map", job.result)
    serve_flag(outputs, "has_test", test)
    serve_flag(outputs, "has_pairs", lambda: (found := test()) and len(found.pairs))
    section_server("groups", lambda: cards.group_bars_section(summed()))
    section_server("composition", lambda: cards.composition_section(summed()))
    section_server("heat_map", lambda: cards.heat_map_section(summed()))
    section_server("diversity", lambda: cards.diversity_section(indexed()))
    section_server(
        "alpha_pairs", lambda: statistics.alpha_pairs_section(indexed()), _MEANINGS, "figures"
    )
    section_server(
        "alpha_tests", lambda: statistics.alpha_tests_section(indexed()), _MEANINGS, "figures"
    )
    section_server("ordination", lambda: cards.ordination_section(mapped(), present(job.result())))
    section_server(
        "permanova", lambda: statistics.permanova_section(mapped()), _MEANINGS, "figures"
    )
    section_server("pairs", lambda: statistics.pairs_section(mapped()), _MEANINGS, "figures")
    return lambda: mapped().at(composition_rank=rank(), index=present(index()))
