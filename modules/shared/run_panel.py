"""What every analysis page shares: Run and Cancel, why it cannot run, progress and staleness."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Outputs, reactive, render, req, ui

from core.base.analysis import DEFAULT_SEED, P
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.projects.project import Run
from core.projects.state import AnalysisName, Request
from core.runtime.runner import check_seed
from modules.shared.elements import notice, page_button, placeholder, sends, term
from modules.shared.job import Job
from modules.shared.workspace import Workspace

_CANCELLED = "The run was cancelled. The steps that had finished are kept for the next."
_STALE = "The data or settings have changed since this result was made. Press Run to update it."


@dataclass(frozen=True)
class Readiness:
    """What a run would use, what it would leave out, and the names of its progress bars."""

    uses: str
    warnings: Sequence[str]
    tasks: Sequence[str]


def run_buttons() -> TagList:
    cancel_style = "btn-outline-danger cancel"
    return TagList(
        tags.div(
            ui.input_action_button("run", "Run", class_="btn-primary", disabled=True),
            ui.input_action_button("cancel", "Cancel", class_=cancel_style, disabled=True),
            class_="run-buttons",
        ),
        ui.output_ui("readiness"),
    )


def design_link() -> Tag:
    link = tags.button(
        sends("go_to", page="Data"), "Change the study design", type="button", class_="link"
    )
    return tags.p(link, class_="small-print")


def seed_control() -> Tag:
    return ui.input_numeric(
        "seed", term("Seed", "The same seed gives the same result."), DEFAULT_SEED
    )


def advanced(*controls: TagChild) -> Tag:
    """Fold away the controls that few will need."""
    return ui.accordion(ui.accordion_panel("Advanced", *controls), open=False)


def analysis_page(sidebar: Sequence[TagChild], results: TagChild) -> TagChild:
    return ui.layout_sidebar(
        ui.sidebar(*sidebar, width=290, resizable=False),
        ui.output_ui("status"),
        results,
        fillable=False,
    )


@dataclass(frozen=True)
class _Asked(Generic[P]):
    request: Request
    dataset: Dataset = field(compare=False)
    params: P = field(compare=False)


def run_panel(
    inputs: Inputs,
    outputs: Outputs,
    workspace: Workspace,
    *,
    page: str,
    analysis: AnalysisName,
    params: Callable[[], P],
    check: Callable[[Dataset, P], Readiness],
    empty: tuple[str, str, *tuple[TagChild, ...]],
    superseded: Callable[[], bool] = lambda: False,
    dataset: Callable[[], Dataset] | None = None,
) -> Job[Any]:
    """Serve the controls of `run_buttons`, `seed_control` and `analysis_page`; return their job.

    The run belongs to the project, so it goes on when the page is closed, and is found again here.

    Args:
        page: The page's name. Nothing is checked while another is open.
        params: Reads the form, raising `InputError` if it is wrong.
        check: Runs in a thread, raising `InputError` if the analysis could not run.
        empty: The title, a sentence and any more to be shown until there is a result.
        superseded: Says whether the page now shows something other than this job's result.
        dataset: What to analyse, on a page that can do without a loaded study.
    """
    checker: Job[tuple[_Asked[P], Readiness]] = Job()
    job: Job[Any] = Job()
    project = workspace.project
    started: reactive.Value[Request | None] = reactive.Value(None)
    finished: reactive.Value[Request | None] = reactive.Value(None)
    wanted = reactive.Value(False)

    @reactive.calc
    def request() -> _Asked[P] | str:
        if workspace.reading():
            return "Reading the study…"
        if not (dataset or workspace.study()):
            return "Load a table on the Data page first."
        try:
            check_seed(inputs.seed())
            source, chosen = (dataset or workspace.dataset)(), params()
        except InputError as error:
            return str(error)
        study = workspace.files() if source.n_samples else None
        settings = chosen.model_dump(mode="json")
        whole = Request(analysis=analysis, settings=settings, seed=inputs.seed(), study=study)
        return _Asked(whole, source, chosen)

    def follow(run: Run | None) -> None:
        if run:
            started.set(run.request)
            job.follow(lambda: asyncio.shield(run.task), run.status)

    @reactive.effect
    def _find_the_projects_run() -> None:
        with reactive.isolate():
            follow(project.resume(analysis))

    def ready() -> Readiness | None:
        checked = checker.result()
        return checked[1] if checked and checked[0] == request() else None

    def obstacle() -> str | None:
        asked, error = request(), checker.error()
        return asked if isinstance(asked, str) else str(error) if error else None

    @reactive.effect(priority=1)
    def _check() -> None:
        if workspace.page() == page and not isinstance(asked := request(), str):
            checker.in_thread(lambda: (asked, check(asked.dataset, asked.params)))

    @reactive.effect
    def _enable_buttons() -> None:
        ui.update_action_button("run", disabled=bool(obstacle()) or job.running())
        ui.update_action_button("cancel", disabled=not job.running())

    @reactive.effect
    @reactive.event(inputs.run)
    def _want_a_run() -> None:
        wanted.set(True)

    @reactive.effect
    def _run_once_checked() -> None:
        req(wanted())
        asked, readiness = request(), ready()
        if readiness and not isinstance(asked, str):
            follow(project.start(asked.request, asked.dataset, readiness.tasks))
        if readiness or obstacle():
            wanted.set(False)

    @reactive.effect(priority=5)
    @reactive.event(job.result)
    def _note_request() -> None:
        finished.set(started())

    @reactive.effect
    @reactive.event(inputs.cancel)
    def _cancel() -> None:
        job.cancel()
        project.cancel(analysis)
        if job.result() is None:
            follow(project.resume(analysis))

    @outputs
    @render.ui
    def readiness() -> list[Tag]:
        if problem := obstacle():
            return [tags.p(problem, class_="blocked")]
        if (found := ready()) is None:
            return []
        warnings = [tags.p(warning, class_="blocked") for warning in found.warnings]
        return [tags.p(found.uses, class_="small-print"), *warnings]

    @outputs
    @render.ui
    def status() -> TagChild:
        if job.running():
            return job.progress_bars() or notice("info", "Opening the result…")
        messages = []
        if error := job.error() or project.state.slot(analysis).error:
            messages.append(notice("danger", str(error)))
        elif job.cancelled():
            messages.append(notice("info", _CANCELLED))
        if superseded():
            return messages
        if job.result() is None:
            hint = tags.p("Check the choices at the left, and press Run.")
            way_on = hint if dataset or workspace.study() else page_button("Load a table", "Data")
            messages.append(placeholder(empty[0], tags.p(empty[1]), way_on, *empty[2:]))
        elif not workspace.reading() and finished() != getattr(request(), "request", None):
            messages.append(notice("warning", _STALE))
        return messages

    return job
