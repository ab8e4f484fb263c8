"""Uploads other than the study, which the project keeps once they have been read."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from shiny import reactive
from shiny.types import FileInfo

from core.projects.project import Contents, Project
from core.projects.state import Files
from modules.shared.elements import uploaded
from modules.shared.job import Job
from modules.shared.project_view import ProjectView

R = TypeVar("R")


def restore_and_keep(
    project: Project,
    kind: str,
    upload: reactive.Value[list[FileInfo]],
    job: Job[R],
    read: Callable[[Contents], R],
    hashes: Callable[[R], Files],
    on_upload: Callable[[], None] = lambda: None,
) -> Callable[[Contents], None]:
    """Have `job` read what the project holds of a kind, and each upload, which then replaces it.

    Return a way to give it other files in place of an upload.
    """
    kept = ProjectView.current().watch(lambda state: state.attachments.get(kind, {}))
    given: list[Contents] = []

    def start(files: Contents) -> None:
        given[:] = [files]
        job.read(project, partial(read, files))

    @reactive.effect(priority=15)
    def _follow_the_project() -> None:
        files = kept()
        with reactive.isolate():
            if not files:
                job.forget()
            elif (result := job.result()) is None or hashes(result) != files:
                given.clear()
                job.read(project, partial(read, project.contents(files)))

    @reactive.effect
    @reactive.event(upload)
    def _read_the_upload() -> None:
        start(uploaded(upload()))

    @reactive.effect(priority=8)
    def _keep() -> None:
        if (result := job.result()) is not None and given:
            project.attach(kind, hashes(result), given.pop())
            on_upload()

    return start
