"""Apply the model that was just made, or an uploaded one, to new samples."""

from collections.abc import Callable

from htmltools import Tag, TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from core.analyses import bundle_of
from core.analyses.prediction import report as cards
from core.analyses.prediction.applying import ApplyParams, NewPredictions, apply_model
from core.analyses.prediction.model_file import open_model
from core.analyses.prediction.outcome_model import OutcomeModel
from core.analyses.prediction.result import Prediction
from core.projects.project import Contents
from modules.shared.attachments import restore_and_keep
from modules.shared.elements import file_button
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
from modules.shared.visibility import announce_result, once_there_is_a_result
from modules.shared.workspace import Workspace, present

_FILES = {"predictions.csv": "Predictions (CSV)", **MAPPING_FILES}
UPLOADED_MODEL, _SAMPLES = "outcome model", "samples to predict"


def model_upload() -> list[TagChild]:
    return [
        tags.h2("Or use a saved model", class_="sidebar-heading"),
        file_button("model_file", "Upload a model", "small wide", multiple=False),
    ]


def new_samples_ui() -> TagChild:
    choose = new_samples_card("Samples to predict", "new_files")
    return [choose, ui.output_ui("samples_status"), _predictions_ui("new")]


def _read_model(files: Contents) -> OutcomeModel:
    return open_model(*next(iter(files.items())))


def new_samples_server(
    inputs: Inputs,
    outputs: Outputs,
    workspace: Workspace,
    latest: Callable[[], Prediction | None],
    tab: str,
) -> Callable[[], OutcomeModel | None]:
    """Serve `model_upload` and `new_samples_ui`, and return the model in use."""
    uploaded: Job[OutcomeModel] = Job()
    job: Job[NewPredictions] = Job()
    project = workspace.project
    restore_and_keep(
        project,
        UPLOADED_MODEL,
        inputs.model_file,
        uploaded,
        _read_model,
        lambda m: m.files,
        lambda: ui.update_navset("tab", tab),
    )
    samples, _ = keep_new_samples(project, _SAMPLES, inputs.new_files)

    @reactive.effect
    @reactive.event(inputs.run)
    def _prefer_the_new_model() -> None:
        project.attach(UPLOADED_MODEL, {}, {})

    @reactive.calc
    def model() -> OutcomeModel | None:
        made = latest()
        return uploaded.result() or (made.model if made else None)

    @reactive.effect(priority=1)
    def _apply() -> None:
        in_use, dataset = model(), samples.result()
        job.forget()
        if in_use and dataset:
            job.in_thread(lambda: apply_model(dataset, in_use, ApplyParams()))

    @outputs
    @render.text
    def source() -> str:
        in_use = present(model())
        origin = next(iter(in_use.files), "the last run")
        return (
            f"The model is from {origin}. {in_use.about.verdict} Upload a table, with its "
            "taxonomy and any metadata that the model uses."
        )

    @outputs
    @render.ui
    def model_status() -> Tag | None:
        return uploaded.reading_notice()

    @outputs
    @render.ui
    def samples_status() -> Tag | None:
        return samples.reading_notice() or job.reading_notice()

    _predictions_server(
        "new", job.result, lambda: bool(uploaded.result()) or workspace.is_current["predict"]()
    )
    return model


@module.ui
def _predictions_ui() -> Tag:
    return once_there_is_a_result(
        section_ui("table", "Predictions", 0, *download_links(_FILES)),
        notes_card(),
    )


@module.server
def _predictions_server(
    _inputs: Inputs,
    outputs: Outputs,
    _session: Session,
    latest: Callable[[], NewPredictions | None],
    is_current: Callable[[], bool],
) -> None:
    serve_notes(outputs, lambda: present(latest()).notes)
    announce_result(outputs, latest)
    section_server("table", lambda: cards.new_predictions_section(present(latest())))
    serve_downloads(outputs, lambda: bundle_of(present(latest())), [*_FILES], is_current)
