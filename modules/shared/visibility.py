"""Parts of a page that are shown only while the server says so."""

from collections.abc import Callable

from htmltools import Tag, TagChild, tags
from shiny import Outputs, render, ui


def shown_if(flag: str, *content: TagChild) -> Tag:
    """Hide some content, unless the flag that `serve_flag` serves is true."""
    hidden = tags.div(ui.output_text(flag), hidden="")
    return ui.panel_conditional(f"output.{flag}", hidden, *content, class_="stack")


def serve_flag(outputs: Outputs, flag: str, is_true: Callable[[], object]) -> None:
    @outputs(id=flag, suspend_when_hidden=False)
    @render.text
    def _flag() -> str:
        return "yes" if is_true() else ""


def once_there_is_a_result(*content: TagChild) -> Tag:
    """Hide a panel until `announce_result` reports one."""
    return shown_if("ready", *content)


def announce_result(outputs: Outputs, latest: Callable[[], object]) -> None:
    serve_flag(outputs, "ready", lambda: latest() is not None)
