"""The Data page's front: take files or an example, and let each reading be corrected."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, req, ui

from core.base.errors import listing
from core.io.limits import MAX_FILE_BYTES
from core.io.study import CorrectableError, ReadParams, Study, read_study
from core.projects.examples import EXAMPLES, SIMULATED, STUDIES, example_files
from core.projects.state import StudyFiles
from modules.overview.study_files import file_rows, study_card_body, study_headline
from modules.shared.elements import card, example_button, file_button, menu, notice, uploaded
from modules.shared.job import Job
from modules.shared.workspace import Workspace, present

_LABEL_CHOICES = 100
_REPLACED = "Replaced the study"


@dataclass(frozen=True)
class Request:
    """Some files, the example that they began as, and how to read them.

    `change` says what it does to the project's study, and is empty if it only reads that.
    """

    files: Mapping[str, Path | bytes]
    example: str | None = None
    params: ReadParams = ReadParams()  # noqa: RUF009 (it is frozen)
    change: str = ""
    is_new: bool = False

    def corrected(self, **changes: Any) -> "Request":
        params = ReadParams.checked({**self.params.model_dump(), **changes})
        return replace(self, params=params, change=self.change or "Changed how a file is read")


@dataclass(frozen=True)
class _Loaded:
    request: Request
    study: Study


def _read(request: Request) -> _Loaded:
    if request.example and not request.files:
        request = replace(request, files=example_files(request.example))
    return _Loaded(request, read_study(request.files, request.params))


@module.ui
def upload_ui(filters: TagChild, overview: TagChild) -> TagList:
    potato = [
        example_button(f"potato-{rank}", label, "btn btn-outline-primary")
        for rank, label in (("phylum", "Phyla"), ("class", "Classes"), ("order", "Orders"))
    ]
    projects = card(
        "Your projects in this browser", tags.ul({"data-project-list": ""}, class_="projects")
    )
    projects.attrs["hidden"] = ""
    welcome = tags.div(
        tags.h1("See which microbes go together"),
        tags.p(
            "From your OTU table, TaxaLoom finds the links between microbes, "
            "the taxa that mark a disease, and how well it can be predicted.",
            class_="lead",
        ),
        tags.div(
            card(
                "Upload",
                tags.p("Your abundances, with any metadata, taxonomy and tree, all at once."),
                file_button("first", "Upload files", "large", folders=True),
                tags.p(
                    "CSV, Excel, BIOM, QIIME 2, phyloseq, a Kraken or MetaPhlAn file for each "
                    "sample, or a whole folder or ZIP, just as your pipeline wrote them. "
                    f"Up to {MAX_FILE_BYTES // 10**6} MB each.",
                    class_="small-print",
                ),
            ),
            card(
                "No data at hand?",
                tags.p("A simulated study of 200 samples, which works offline."),
                example_button(SIMULATED, "Try an example", "btn btn-primary"),
                tags.p("Or download a published study of potato scab, as:"),
                tags.div(*potato, class_="tools"),
            ),
            class_="pair",
        ),
        projects,
        class_="welcome",
    )
    study = card(
        ui.output_text("headline", inline=True),
        ui.output_ui("study"),
        tools=[
            file_button("more", "Add files", "small"),
            file_button("other", "New study", "small", folders=True),
            menu("Examples", *(example_button(name, ex.title) for name, ex in STUDIES.items())),
        ],
    )
    return TagList(
        ui.output_ui("status", class_="page-status"),
        ui.navset_hidden(
            ui.nav_panel(None, welcome, value="welcome"),
            ui.nav_panel(
                None,
                ui.layout_sidebar(
                    ui.sidebar(filters, width=290, resizable=False), study, overview, fillable=False
                ),
                value="study",
            ),
            id="state",
        ),
    )


@module.server
def upload_server(
    inputs: Inputs, _outputs: Outputs, session: Session, workspace: Workspace
) -> None:
    job: Job[_Loaded] = Job()
    attempt, project = reactive.Value(Request({})), workspace.project
    kept = workspace.watch(lambda state: state.study)

    def start(request: Request) -> None:
        attempt.set(request)
        job.read(
            project,
            partial(_read, request),
            None if request.files else f"example {request.example}",
        )

    def loaded() -> tuple[Request, Study]:
        found = present(job.result())
        return replace(found.request, change="", is_new=False), found.study

    @reactive.effect(priority=25)
    def _follow_the_project() -> None:
        study = kept()
        with reactive.isolate():
            if study and study != workspace.files():
                start(Request(project.contents(study.files), study.example, study.reading))
            elif job.running() and not attempt().change:
                job.cancel()

    def on_new_study(input_id: str) -> None:
        @reactive.effect
        @reactive.event(inputs[input_id])
        def _start_afresh() -> None:
            start(Request(uploaded(inputs[input_id]()), change=_REPLACED, is_new=True))

    on_new_study("first")
    on_new_study("other")

    @reactive.effect
    @reactive.event(inputs.more)
    def _add_files() -> None:
        request, more = loaded()[0], uploaded(inputs.more())
        same = listing(more.keys() & request.files.keys())
        change = (
            f"Replaced {same} by your new file of that name" if same else f"Added {listing(more)}"
        )
        start(replace(request, files={**request.files, **more}, change=change))

    @reactive.effect
    @reactive.event(workspace.example)
    def _load_example() -> None:
        start(
            Request(
                {}, workspace.example()["name"], change=f"{_REPLACED} by an example", is_new=True
            )
        )

    @reactive.effect
    @reactive.event(inputs.correct)
    def _correct() -> None:
        change = inputs.correct()
        request = attempt() if change.get("failed") else loaded()[0]
        setting, value = change["setting"], change["value"]
        if "sheet" in change:
            value = {**getattr(request.params, setting), change["sheet"]: value}
        start(request.corrected(**{setting: value}))

    @reactive.effect
    @reactive.event(inputs.labels, ignore_none=False)
    def _correct_labels() -> None:
        request, study = loaded()
        req(not job.running())
        wanted, current = set(inputs.labels() or ()), set(study.carried_labels)
        if wanted != current:
            labels = (set(request.params.label_columns) | (wanted - current)) & wanted
            taxa = (set(request.params.taxon_columns) | current) - wanted
            start(request.corrected(label_columns=sorted(labels), taxon_columns=sorted(taxa)))

    @reactive.effect(priority=9)
    def _publish() -> None:
        request, study = present(job.result()).request, present(job.result()).study
        files = StudyFiles(
            files=study.dataset.inputs, reading=request.params, example=request.example
        )
        workspace.files.set(files)
        workspace.study.set(study)
        if request.change:
            project.set_study(files, request.files, request.change, is_new=request.is_new)
        ui.update_navset("state", "study")

    @reactive.effect(priority=8)
    def _tell_other_pages() -> None:
        workspace.reading.set(job.running())
        if job.error():
            ui.update_navset("page", "Data", session=session.root_scope())

    @render.ui
    def status() -> Tag | None:
        if job.running() or (error := job.error()) is None:
            return job.reading_notice()
        kept = " The study that was already loaded is unchanged." if job.result() else ""
        sheets = error.sheets if isinstance(error, CorrectableError) else []
        return notice(
            "danger", tags.p(f"{error}{kept}"), file_rows(sheets, failed=True) if sheets else None
        )

    @render.text
    def headline() -> str:
        return study_headline(loaded()[1])

    @render.ui
    def study() -> TagList:
        request, study = loaded()
        job.error()  # after a refused correction, show the reading that still holds
        taxa = study.dataset.taxa
        labels = ui.input_selectize(
            "labels",
            "Add a column that describes the samples, or remove one that is really a taxon.",
            list(
                dict.fromkeys(
                    [*study.carried_labels, *taxa[:_LABEL_CHOICES], *taxa[-_LABEL_CHOICES:]]
                )
            ),
            selected=study.carried_labels,
            multiple=True,
            width="100%",
            options={"create": True, "placeholder": "none"},
        )
        credit = EXAMPLES[request.example].credit if request.example in EXAMPLES else None
        return study_card_body(study, credit, labels)
