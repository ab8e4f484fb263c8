"""The Report page: the whole report, and the project that it comes from."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from htmltools import Tag, TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, req, ui

from core.base.errors import counted
from core.projects.archive import FILE_NAME, import_project, project_bytes
from core.projects.lab import Lab
from core.report.bundle import Bundle, report_bytes
from core.runtime.board import Status
from modules.shared.elements import QUIET_BUTTON, card, file_button, page_button, uploaded
from modules.shared.job import Job
from modules.shared.project_link import tell_page
from modules.shared.results import shown_bundles
from modules.shared.workspace import Workspace, present


@module.ui
def project_page_ui() -> Tag:
    link = tags.input(
        {"data-project-link": "", "aria-label": "This project's link"},
        class_="form-control",
        readonly=True,
        placeholder="The link appears here once there is something to keep.",
    )
    project = card(
        "Your project",
        tags.p(
            "Your files, settings and results are kept on the server under this link, and jobs go "
            "on when you close the page. Bookmark it. Anyone who has it can open or "
            "delete the project."
        ),
        link,
        ui.output_text("terms", container=tags.p),
        ui.output_ui("opening"),
        tools=[
            ui.download_button("project", "Download project", class_=QUIET_BUTTON),
            file_button("upload", "Open a project file", "small", multiple=False),
            ui.input_action_button("new", "New project", class_=QUIET_BUTTON),
            ui.input_action_button("delete", "Delete", class_="btn-outline-danger btn-sm"),
        ],
    )
    report = card("Report", ui.output_ui("chapters"), tools=ui.output_ui("report_button"))
    return tags.div(project, report, class_="stack single")


@module.server
def project_page_server(
    inputs: Inputs, _outputs: Outputs, session: Session, lab: Lab, workspace: Workspace
) -> None:
    opener: Job[str] = Job()
    own = workspace.project

    @reactive.calc
    def bundles() -> list[Bundle]:
        workspace.page()  # opening this page starts the others' servers
        return shown_bundles()

    @render.text
    def terms() -> str:
        workspace.page()
        return (
            f"A project is deleted {counted(lab.host.keep_days, 'day')} after it was last opened; "
            f"download it to keep it for good. Neural networks train on this server's {lab.device}."
        )

    @render.ui
    def chapters() -> TagChild:
        if not bundles():
            return [
                tags.p("Each analysis that you run will join the report."),
                tags.div(page_button("Load a table", "Data")),
            ]
        about = (
            "One HTML file that opens offline, with the figures, tables, input hashes, the lines "
            "that repeat each analysis, and these paragraphs for your methods."
        )
        parts = ([tags.h3(bundle.title), tags.p(bundle.methods_paragraph)] for bundle in bundles())
        return tags.div(tags.p(about), *parts, class_="chapters")

    @render.ui
    def report_button() -> Tag:
        req(bundles())
        return ui.download_button("report", "Download report", class_="btn-primary btn-sm")

    @render.download_button(filename="report.html")
    async def report() -> AsyncIterator[bytes]:
        yield await asyncio.to_thread(report_bytes, bundles())

    @render.download_button(filename=FILE_NAME)
    async def project() -> AsyncIterator[bytes]:
        await own.saved()
        files = own.files_by_hash()
        yield await asyncio.to_thread(project_bytes, own.state, files, bundles())

    @reactive.effect
    @reactive.event(inputs.upload)
    def _import() -> None:
        opener.read(own, partial(import_project, *next(iter(uploaded(inputs.upload()).items()))))

    @reactive.effect
    def _open() -> None:
        tell_page(session, go=present(opener.result()))

    @render.ui
    def opening() -> Tag | None:
        return opener.reading_notice()

    @reactive.effect
    @reactive.event(inputs.new)
    def _start_afresh() -> None:
        tell_page(session, go=None)

    @reactive.effect
    @reactive.event(inputs.delete)
    def _ask() -> None:
        buttons = tags.div(
            ui.modal_button("Keep it"),
            ui.input_action_button("confirm", "Delete for good", class_="btn-danger"),
            class_="tools",
        )
        question = (
            "Its files, results and models will be removed from the server, and its link "
            "will stop working."
        )
        ui.modal_show(ui.modal(question, title="Delete this project?", footer=buttons))

    @reactive.effect
    @reactive.event(inputs.confirm)
    def _delete() -> None:
        async def delete() -> str:
            await asyncio.shield(own.delete())
            return ""

        opener.follow(delete, Status())
