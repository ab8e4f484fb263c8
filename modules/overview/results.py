"""The Data page's figures: the table itself, depth, composition, diversity and similarity."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, req, ui

from core.analyses import bundle_of
from core.analyses.overview import report as cards
from core.analyses.overview.explore import overview
from core.analyses.overview.export import exported
from core.analyses.overview.overview import Overview
from core.analyses.overview.settings import OverviewParams
from core.base.dataset import Dataset
from core.runtime.board import Status
from core.study.conditions import as_text
from core.study.filters import filter_taxa
from core.study.prepare import DataParams
from modules.overview.diversity import FILES, diversity_tabs, serve_diversity
from modules.shared.elements import card, menu, note_list, notice, table, tabs, term
from modules.shared.job import Job
from modules.shared.results import (
    EVERYTHING,
    download_link,
    section_server,
    section_ui,
    serve_downloads,
)
from modules.shared.settings import remember_tab
from modules.shared.visibility import serve_flag, shown_if
from modules.shared.workspace import Workspace, present

_PREVIEW_SAMPLES, _PREVIEW_TAXA, _PREVIEW_COLUMNS = 7, 12, 3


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
    depth = tags.div(
        section_ui("depth", term("Sequencing depth", "The number of reads in a sample."), 340),
        section_ui(
            "prevalence",
            term("Prevalence", "The number of samples in which a taxon is found."),
            340,
            download_link("taxa.csv", "Table (CSV)"),
        ),
        class_="pair",
    )
    curves = section_ui(
        "rarefaction",
        term("Rarefaction curves", "How many taxa each sample would show with fewer reads."),
        380,
        download_link("rarefaction.csv", "Table (CSV)"),
    )
    contents: dict[str, TagChild] = {
        "Table": preview,
        "Depth and prevalence": [depth, shown_if("has_counts", curves)],
        **diversity_tabs(),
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
    remember_tab(inputs)

    @reactive.effect
    def _look() -> None:
        settings = workspace.settings(OverviewParams)
        settings |= {"outcome": workspace.outcome(), "terms": workspace.terms()}
        work = partial(_look_at, workspace.dataset(), settings)
        key = f"{workspace.files()!r} {settings}"
        look.follow(lambda: workspace.project.board.in_thread(work, key), Status())

    def current() -> Overview:
        req(not look.error())
        return present(look.result()).overview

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

    @render.download_link(filename="filtered-study.zip")
    async def export() -> AsyncIterator[bytes]:
        study, params = workspace.dataset(), DataParams.part_of(current().params)
        yield await asyncio.to_thread(lambda: bundle_of(exported(study, params)).zipped())

    section_server("depth", lambda: cards.depth_section(current()))
    section_server("prevalence", lambda: cards.prevalence_section(current()))
    section_server("rarefaction", lambda: cards.rarefaction_section(current()))
    serve_flag(outputs, "has_counts", lambda: current().dataset.scale == "counts")
    shown = serve_diversity(inputs, outputs, workspace, current)
    files = ["taxa.csv", "rarefaction.csv", *FILES, EVERYTHING]
    serve_downloads(outputs, lambda: bundle_of(shown()), files, lambda: not look.running())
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
