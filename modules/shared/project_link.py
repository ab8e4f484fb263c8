"""Tie a connection to the project in its address. The browser's half is www/project.js."""

from typing import Any
from urllib.parse import parse_qs

from shiny import Inputs, Session, reactive

from core.base.errors import InputError
from core.projects.lab import Lab
from modules.shared.project_view import ProjectView, in_background

_UNKNOWN = (
    "That link has no project on this server: it may be mistyped, deleted or expired. "
    "This is a new, empty project."
)
_DELETED = "This project has been deleted, so nothing more can be done in it."


def tell_page(session: Session, **message: Any) -> None:
    """Send www/project.js the project's `token`, `name` and `notice`, or another to `go` to."""
    in_background(session.send_custom_message("project", message))


def connect_project(lab: Lab, inputs: Inputs, session: Session) -> ProjectView:
    """Open the address's project, or a new one, and keep the address and notices in step."""
    with reactive.isolate():
        search = inputs[".clientdata_url_search"]()
    asked = parse_qs(search.removeprefix("?")).get("project", [""])[0]
    try:
        found = lab.open(asked)
        refusal, gone = (_UNKNOWN, asked) if asked and not found else ("", None)
    except InputError as error:
        found, refusal, gone = None, str(error), None
    token, project = (asked, found) if found else lab.create()
    view, controls = ProjectView(project, inputs, session), project.state.controls
    last: dict[str, object] = {}
    page = str(controls.get("page", ""))
    first = {"place": [page, str(controls.get(page.lower(), ""))] if page else None}

    def tell() -> None:
        is_kept = project.is_stored and not project.is_deleted
        news = {
            "token": token if is_kept else None,
            "name": project.state.title,
            "notice": _DELETED if project.is_deleted else project.problem if is_kept else refusal,
            "deleted": project.is_deleted,
            "gone": token if project.is_deleted else gone,
        }
        if news != last:
            tell_page(session, **news, **({} if last else first))
            last.update(news)

    view.follow(tell)
    return view
