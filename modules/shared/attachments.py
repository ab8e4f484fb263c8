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

R = TypeVar("R")


def restore_and_keep(
    project: Project,
    kind: str,
    upload: reactive.Value[list[FileInfo]],
    job: Job[R],
    read: Callable[[Contents], R],
    hashes: Callable[[R], Files],
) -> Callable[[Contents], None]:
    """Have `job` read what the project holds of a kind, and then each upload, which replaces it.

    Return a way to give it other files in place of an upload.
    """
    given: dict[str, Contents] = {}

    def start(files: Contents) -> None:
        given[kind] = files
        job.read(project, partial(read, files))

    @reactive.effect
    def _restore() -> None:
        if files := project.attached(kind):
            with reactive.isolate():
                start(files)

    @reactive.effect
    @reactive.event(upload)
    def _read_the_upload() -> None:
        start(uploaded(upload()))

    @reactive.effect
    def _keep() -> None:
        if (result := job.result()) is not None:
            project.attach(kind, hashes(result), given[kind])

    return start
