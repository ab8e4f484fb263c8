"""Tie a connection to the project in its address. The browser's half is www/project.js."""

import asyncio
import json
from typing import Any
from urllib.parse import parse_qs

from shiny import Inputs, Session, reactive

from core.base.errors import InputError
from core.projects.lab import Lab
from core.projects.project import Project

_MAX_CONTROLS_BYTES = 200_000
_UNKNOWN = (
    "That link has no project on this server: it may be mistyped, deleted or expired. "
    "This is a new, empty project."
)


_sending: set["asyncio.Task[None]"] = set()


def tell_page(session: Session, **message: Any) -> None:
    """Send www/project.js the `token`, a `notice` and saved `controls`, or a project to `go` to."""
    task = asyncio.create_task(session.send_custom_message("project", message))
    _sending.add(task)
    task.add_done_callback(_sending.discard)


def connect_project(lab: Lab, inputs: Inputs, session: Session) -> Project:
    """Open the address's project, or a new one, and keep the page's controls in it."""
    with reactive.isolate():
        search = inputs[".clientdata_url_search"]()
    token = parse_qs(search.removeprefix("?")).get("project", [""])[0]
    try:
        found, notice = lab.open(token), _UNKNOWN if token else ""
    except InputError as error:
        found, notice = None, str(error)
    token, project = (token, found) if found else lab.create()
    link = token if found else None
    tell_page(
        session,
        token=link,
        notice=project.problem if found else notice,
        controls=project.state.controls,
    )

    def on_save() -> None:
        tell_page(session, token=token, notice=project.problem)

    project.watchers.add(on_save)
    session.on_ended(lambda: project.watchers.discard(on_save))

    @reactive.effect
    @reactive.event(inputs.controls)
    def _keep_controls() -> None:
        controls = project.state.controls | json.loads(inputs.controls())
        if controls != project.state.controls and len(json.dumps(controls)) < _MAX_CONTROLS_BYTES:
            project.change(controls=controls)

    return project
