"""The Data page's figures: the table itself, depth, composition, diversity and similarity."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, req, ui

from core.analyses import bundle_of
from core.analyses.overview import report as cards
from core.analyses.overview.explore import overview
from core.analyses.overview.export import exported
from core.analyses.overview.ordination import ORDINATION, TASK, Ordination
from core.analyses.overview.overview import Overview
from core.analyses.overview.settings import OverviewParams
from core.base.analysis import DEFAULT_SEED
from core.base.dataset import Dataset
from core.numerics.diversity import INDICES
from core.reporting.bundle import Bundle, Section
from core.runtime.board import Status
from core.runtime.runner import run
from core.study.conditions import as_text
from core.study.filters import filter_taxa
from core.study.prepare import DataParams
from modules.shared.elements import card, header_select, menu, note_list, notice, table, tabs, term
from modules.shared.job import Job
from modules.shared.pages import REPORT
from modules.shared.results import (
    EVERYTHING,
    download_link,
    section_server,
    section_ui,
    serve_downloads,
)
from modules.shared.settings import Choice, remember_tab
from modules.shared.workspace import Workspace, present

_PREVIEW_SAMPLES, _PREVIEW_TAXA, _PREVIEW_COLUMNS = 7, 12, 3
_DIVERSITY = (
    "Observed, Chao1 and ACE count taxa, the last two allowing for those missed. "
    "Shannon and the Simpson indices also rise with evenness."
)
_SIMILARITY = (
    "Principal coordinates (PCoA) of Bray–Curtis distances: samples that lie close together "
    "hold the same taxa in similar shares."
)


@dataclass(frozen=True)
class _Look:
    overview: Overview
    filtered: Dataset


def _look_at(dataset: Dataset, settings: dict[str, Any]) -> _Look:
    params = OverviewParams.checked(settings)
    result = overview(dataset, params)
    return _Look(result, filter_taxa(result.dataset, params.min_prevalence))


@module.ui
def data_overview_ui(design: TagChild) -> TagList:
    preview = card(
        "The table, after filtering",
        ui.output_ui("preview"),
        tools=menu(
            "Download",
            ui.download_link("export", "This table for QIIME 2 and phyloseq (ZIP)"),
            download_link(EVERYTHING, "All tables and a report (ZIP)"),
        ),
    )
    index = header_select("index", "Index", INDICES, selected="shannon")
    contents: dict[str, TagChild] = {
        "Table": preview,
        "Depth and prevalence": tags.div(
            section_ui("depth", term("Sequencing depth", "The number of reads in a sample."), 340),
            section_ui(
                "prevalence",
                term("Prevalence", "The number of samples in which a taxon is found."),
                340,
                download_link("taxa.csv", "Table (CSV)"),
            ),
            class_="pair",
        ),
        "Composition": section_ui(
            "composition", "Composition", 420, download_link("composition.csv", "Table (CSV)")
        ),
        "Diversity": section_ui(
            "diversity",
            term("Diversity within samples", _DIVERSITY),
            400,
            download_link("diversity.csv", "Table (CSV)"),
            controls=index,
        ),
        "Similarity": TagList(
            ui.output_ui("ordination_status"),
            section_ui(
                "ordination",
                term("Similarity between samples", _SIMILARITY),
                460,
                download_link("pcoa.csv", "Coordinates (CSV)"),
            ),
        ),
    }
    return TagList(
        ui.output_ui("notices"),
        design,
        tabs(contents),
    )


@module.server
def data_overview_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> Callable[[], Overview]:
    look: Job[_Look] = Job()
    ordinate: Job[Ordination] = Job()
    ordinated: reactive.Value[Overview | None] = reactive.Value(None)
    index = Choice("index", INDICES, "shannon")
    remember_tab(inputs)

    @reactive.effect
    def _look() -> None:
        settings = {**workspace.settings(OverviewParams), "outcome": workspace.outcome()}
        work = partial(_look_at, workspace.dataset(), settings)
        key = f"{workspace.files()!r} {settings}"
        look.follow(lambda: workspace.project.board.in_thread(work, key), Status())

    def current() -> Overview:
        req(not look.error())
        return present(look.result()).overview

    @reactive.effect(priority=5)
    def _ordinate() -> None:
        shown, is_open = current(), inputs.tab() == "Similarity" or workspace.page() == REPORT
        with reactive.isolate():
            if shown is ordinated():
                return
        ordinate.cancel()
        ordinate.result.set(None)
        ordinated.set(shown if is_open else None)
        if is_open:
            work = partial(run, ORDINATION, shown.compared, shown.tested)
            ordinate.in_worker(workspace.project, work, [TASK], is_slow=False)

    @reactive.effect(priority=4)
    def _offer_indices() -> None:
        known = {name: title for name, title in INDICES.items() if name in current().alpha}
        index.offer(known, "shannon")

    @render.ui
    def notices() -> list[Tag]:
        if error := look.error():
            return [notice("danger", str(error))]
        return [notice("warning", " ".join(current().notices))] if current().notices else []

    @render.ui
    def preview() -> list[TagChild]:
        current()
        filtered = present(look.result()).filtered
        return [
            tags.p(f"{filtered.size_in_words} remain."),
            note_list(filtered.notes),
            table(_corner(filtered), style="figures"),
            tags.p("Only the first rows and columns are shown.", class_="small-print"),
        ]

    @render.ui
    def ordination_status() -> Tag | None:
        return ordinate.progress_or_error()

    @render.download_link(filename="filtered-study.zip")
    async def export() -> AsyncIterator[bytes]:
        study, params = workspace.dataset(), DataParams.part_of(current().params)
        yield await asyncio.to_thread(lambda: bundle_of(exported(study, params)).zipped())

    def ordination() -> Section:
        return cards.ordination_section(current(), present(ordinate.result()))

    def bundle() -> Bundle:
        return bundle_of(replace(current(), ordination=ordinate.result(), seed=DEFAULT_SEED))

    section_server("depth", lambda: cards.depth_section(current()))
    section_server("prevalence", lambda: cards.prevalence_section(current()))
    section_server("composition", lambda: cards.composition_section(current()))
    section_server("diversity", lambda: cards.diversity_section(current(), present(index())))
    section_server("ordination", ordination)
    serve_downloads(
        outputs,
        bundle,
        ["taxa.csv", "composition.csv", "diversity.csv", "pcoa.csv", EVERYTHING],
        lambda: not look.running(),
    )
    return current


def _corner(dataset: Dataset) -> pd.DataFrame:
    details = dataset.metadata.iloc[:_PREVIEW_SAMPLES, :_PREVIEW_COLUMNS]
    values = pd.DataFrame(
        dataset.values[:_PREVIEW_SAMPLES, :_PREVIEW_TAXA],
        details.index,
        dataset.labels[:_PREVIEW_TAXA],
    )
    texts = [as_text(column).fillna("") for _, column in details.items()]
    shown = values.map(("{:,.0f}" if dataset.scale == "counts" else "{:.4g}").format)
    return pd.concat([*texts, shown], axis=1).reset_index(names="Sample", allow_duplicates=True)
