"""Classify samples with the model in use, and correct how their taxa were matched."""

import hashlib
from collections.abc import Callable
from functools import partial

import pandas as pd
from htmltools import Tag, TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from core.analyses import bundle_of
from core.analyses.state_types import classification_report as cards
from core.analyses.state_types.classify import Classification, classify
from core.analyses.state_types.settings import AmbiguityParams, ClassifyParams
from core.analyses.state_types.training import TRAIN, Training, training_tasks
from core.base.dataset import Dataset
from core.projects.examples import HICKEY, example_files
from core.projects.migrations import UNPAIRED
from core.projects.project import Contents
from core.runtime.runner import run
from modules.shared.elements import QUIET_BUTTON, card, menu, notice
from modules.shared.job import Job
from modules.shared.new_samples import MAPPING_FILES, keep_new_samples, new_samples_card
from modules.shared.results import (
    download_links,
    notes_card,
    section_server,
    section_ui,
    serve_downloads,
    serve_notes,
)
from modules.shared.settings import Setting, at_thresholds
from modules.shared.settings_form import controls
from modules.shared.visibility import announce_result, once_there_is_a_result
from modules.shared.workspace import Workspace, present
from modules.state_types.shelf import Shelf

_FILES = {"assignments.csv": "Types and probabilities (CSV)", **MAPPING_FILES}
_NOTHING = "(none)"


def _grid(table: pd.DataFrame, *, selectable: bool = False) -> render.DataGrid[pd.DataFrame]:
    return render.DataGrid(
        table, width="100%", height="320px", selection_mode="row" if selectable else "none"
    )


@module.ui
def new_samples_ui() -> TagChild:
    choose = new_samples_card(
        "Samples to classify",
        "files",
        ui.input_action_button("loaded", "Use the loaded study", class_=QUIET_BUTTON),
        ui.input_action_button("hickey", "Download a vaginal study", class_=QUIET_BUTTON),
    )
    assignments = card(
        "Each sample's type",
        ui.output_data_frame("assignments"),
        tools=[
            controls(AmbiguityParams)["ambiguous_below"],
            menu("Download", *download_links(_FILES)),
        ],
    )
    mapping = card(
        "Taxon mapping",
        ui.output_ui("retraining_status"),
        ui.output_text("matched", container=tags.p),
        ui.output_data_frame("mapping"),
        tags.div(
            ui.input_selectize("target", "Click a row, then match its taxon to", [], width="22rem"),
            ui.input_action_button("apply", "Apply", class_="btn-primary btn-sm"),
            ui.input_action_button("reset", "Undo my changes", class_=QUIET_BUTTON),
            class_="mapping-editor",
        ),
        tools=ui.output_ui("retraining_offer"),
    )
    return [
        choose,
        ui.output_ui("status"),
        once_there_is_a_result(
            section_ui("counts", "Types found", 280),
            assignments,
            section_ui("overlay", "New samples on the map", 500),
            mapping,
            notes_card(),
        ),
    ]


@module.server
def new_samples_server(
    inputs: Inputs,
    outputs: Outputs,
    _session: Session,
    workspace: Workspace,
    shelf: Shelf,
    is_open: Callable[[], bool],
    is_current: Callable[[], bool],
) -> None:
    project = workspace.project
    job: Job[Classification] = Job()
    retraining: Job[Training] = Job()
    mappings = workspace.watch(lambda state: state.mappings)
    has_classified = Setting("has_classified", False)

    download: Job[Contents] = Job()
    reader, read = keep_new_samples(project, "new samples", inputs.files)

    @reactive.effect
    @reactive.event(inputs.hickey)
    def _download() -> None:
        download.read(project, partial(example_files, HICKEY))

    @reactive.effect
    @reactive.event(download.result)
    def _read_the_download() -> None:
        read(present(download.result()))

    @reactive.effect
    @reactive.event(inputs.loaded)
    def _use_the_loaded_study() -> None:
        reader.error.set(None)
        project.attach("new samples", {}, {})

    @reactive.calc
    def samples() -> Dataset | None:
        study = workspace.study()
        return reader.result() or (study.dataset if study else None)

    @reactive.calc
    def filters() -> dict[str, object]:
        """The Data page's filters are for its own study, and a model sets its own rank."""
        return {} if reader.result() else {**workspace.filters(), "rank": None}

    @reactive.effect(priority=3)
    def _forget_old_result() -> None:
        samples(), filters(), shelf.current()
        job.forget()

    @reactive.calc
    def pairing() -> str:
        """A correction holds only for the study and the model that it was made for."""
        model = present(shelf.current()).model
        parts = (sorted(present(samples()).inputs.values()), model.name, [*model.taxonomy.index])
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def edits() -> dict[str, str]:
        ours, known = (
            set(present(samples()).taxa),
            {"", *present(shelf.current()).model.taxonomy.index},
        )
        own = mappings().get(pairing(), mappings().get(UNPAIRED, {}))
        return {a: b for a, b in own.items() if a in ours and b in known}

    def keep(mapping: dict[str, str]) -> None:
        others = {key: own for key, own in mappings().items() if key not in (UNPAIRED, pairing())}
        project.change(mappings=others | ({pairing(): mapping} if mapping else {}))

    @reactive.effect
    @reactive.event(inputs.reset)
    def _forget_edits() -> None:
        keep({})

    @reactive.effect(priority=4)
    def _pair_older_edits() -> None:
        if UNPAIRED in mappings() and edits():
            keep(edits())

    @reactive.effect
    def _classify() -> None:
        dataset, model = present(samples()), present(shelf.current()).model
        asked = filters() | {"mapping": edits()}
        if is_open():
            has_classified.choose(True)
        if has_classified() and not reader.running():
            job.in_thread(lambda: classify(dataset, model, ClassifyParams.checked(asked)))

    @reactive.effect
    def _share_the_types() -> None:
        result = job.result()
        is_the_study = result is not None and reader.result() is None
        workspace.state_types.set(present(result).assignments["cst"] if is_the_study else None)

    view, mistake = at_thresholds(job.result, AmbiguityParams)

    @render.text
    def source() -> str:
        if (dataset := samples()) is None:
            return "Upload an abundance table, with its taxonomy if the taxa have only numbers."
        entry, text = shelf.current(), f"{', '.join(dataset.tables)}: {dataset.size_in_words}."
        if entry and entry.training and entry.training.source.inputs == dataset.inputs:
            text += " The model was trained on these, so they are no test of it."
        return text

    @render.ui
    def status() -> TagChild:
        problem = job.error() or (job.result() and mistake())
        return [
            download.reading_notice(),
            reader.reading_notice(),
            notice("danger", str(problem)) if problem else None,
        ]

    @render.ui
    def retraining_status() -> Tag | None:
        return retraining.progress_or_error()

    @render.data_frame[pd.DataFrame]
    def assignments() -> render.DataGrid[pd.DataFrame]:
        return _grid(cards.assignments_table(view()))

    @render.text
    def matched() -> str:
        return cards.mapping_summary(present(job.result()))

    @render.data_frame[pd.DataFrame]
    def mapping() -> render.DataGrid[pd.DataFrame]:
        return _grid(cards.mapping_table(present(job.result())), selectable=True)

    def clicked() -> "pd.Series[str]":
        table = present(job.result()).mapping
        rows = mapping.cell_selection()["rows"] if "mapping_cell_selection" in inputs else ()
        return table.iloc[present(rows[0] if rows and rows[0] < len(table) else None)]

    @reactive.effect
    def _offer_targets() -> None:
        choices = {_NOTHING: _NOTHING} | present(job.result()).model_labels
        ui.update_selectize(
            "target", choices=choices, selected=clicked()["model_taxon"] or _NOTHING, server=True
        )

    @reactive.effect
    @reactive.event(inputs.apply)
    def _edit() -> None:
        target = inputs.target()
        keep(edits() | {str(clicked().name): "" if target == _NOTHING else target})

    @render.ui
    def retraining_offer() -> Tag | None:
        training, result = present(shelf.current()).training, present(job.result())
        if training is None or len(result.common_taxa) == len(result.model.taxonomy):
            return None
        label = f"Retrain on the {len(result.common_taxa):,} taxa in common"
        return ui.input_action_button("retrain", label, class_=QUIET_BUTTON)

    @reactive.effect
    @reactive.event(inputs.retrain)
    def _retrain() -> None:
        training = present(present(shelf.current()).training)
        params = training.params.model_copy(update={"only_taxa": present(job.result()).common_taxa})
        work = partial(run, TRAIN, training.source, params, seed=training.model.about.seed)
        retraining.in_worker(project, work, training_tasks(params))

    @reactive.effect
    @reactive.event(retraining.result)
    def _keep() -> None:
        shelf.add_training(present(retraining.result()), use=True)

    serve_notes(outputs, lambda: present(job.result()).notes)
    announce_result(outputs, job.result)
    section_server("counts", lambda: cards.counts_section(view()))
    section_server("overlay", lambda: cards.overlay_section(present(job.result())))
    serve_downloads(outputs, lambda: bundle_of(view()), [*_FILES], is_current)
