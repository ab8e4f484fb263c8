"""Parts of a page that are shown only while a control, or the server, says so."""

import re
from collections.abc import Callable
from typing import Any

from htmltools import Tag, TagChild, tags
from shiny import Outputs, render, ui

_READ = re.compile(r"\b(input|output)(?:\.(\w+)|\['([\w-]+)'\])")


def shown_when(condition: str, *content: TagChild, **attributes: Any) -> Tag:
    """Return a conditional panel whose condition names its module's controls in full.

    For a panel that leaves the prefix to Shiny, the browser searches every input on every message.
    """
    panel = ui.panel_conditional(condition, *content, **attributes)
    prefix = panel.attrs["data-ns-prefix"]
    whole = _READ.sub(lambda read: f"{read[1]}['{prefix}{read[2] or read[3]}']", condition)
    panel.attrs.update({"data-display-if": whole, "data-ns-prefix": ""})
    return panel


def shown_if(flag: str, *content: TagChild) -> Tag:
    """Hide some content, unless the flag that `serve_flag` serves is true."""
    hidden = tags.div(ui.output_text(flag), hidden="")
    return shown_when(f"output.{flag}", hidden, *content, class_="stack")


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
