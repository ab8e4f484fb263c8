"""Small pieces of page that should look the same everywhere."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from faicons import icon_svg
from htmltools import HTML, Tag, TagChild, TagList, tags
from shiny import ui
from shiny.types import FileInfo

QUIET_BUTTON = "btn-outline-secondary btn-sm"
Tone = Literal["info", "warning", "danger"]


def term(text: str, meaning: str) -> TagList:
    """Follow a term with an explanation that opens on hover or keyboard focus."""
    mark = tags.span(
        icon_svg("circle-question"), class_="hint", tabindex="0", role="img", aria_label=meaning
    )
    return TagList(text, ui.tooltip(mark, meaning))


def notice(tone: Tone, *content: TagChild) -> Tag:
    """Return a coloured message."""
    role = "alert" if tone == "danger" else "status"
    return tags.div(*content, class_=f"alert alert-{tone} notice", role=role)


def placeholder(title: str, *content: TagChild) -> Tag:
    """Say what will appear in an empty place."""
    return tags.div(icon_svg("circle-nodes"), tags.h2(title), *content, class_="empty")


def note_list(notes: Iterable[str]) -> Tag:
    return tags.ul(*map(tags.li, notes), class_="notes")


def sends(input_id: str, **payload: Any) -> dict[str, Any]:
    """Return the attributes by which a button or select sends a payload to a Shiny input.

    This suits controls that come in rows, which would otherwise each need an input of their own.
    """
    return {"data-sends": input_id, "data-payload": json.dumps(payload)}


def page_button(label: str, page: str) -> Tag:
    """Return a button that opens another page."""
    return tags.button(sends("go_to", page=page), label, type="button", class_="btn btn-primary")


def example_button(name: str, label: str, style: str | None = None) -> Tag:
    """Return a button that loads an example as the study."""
    return tags.button(sends("example", name=name), label, type="button", class_=style)


def file_button(
    input_id: str, label: str, style: str, *, multiple: bool = True, folders: bool = False
) -> Tag:
    """Return a "small" button, or a "large" one with a place to drop files. See www/uploads.js."""
    control = ui.input_file(
        input_id, None, multiple=multiple, button_label=label, placeholder="or drop them here"
    )
    picker = tags.label(
        "Pick a folder" if style == "large" else "or a folder",
        tags.input(type="file", webkitdirectory="", data_shiny_no_bind_input=""),
        class_="folder-picker",
    )
    return tags.div(control, picker if folders else None, class_=f"file-button {style}")


def uploaded(files: Iterable[FileInfo]) -> dict[str, Path]:
    """Return where the files of a `file_button` were put, by name. Namesakes are numbered."""
    found: dict[str, Path] = {}
    for number, file in enumerate(files, start=1):
        name = file["name"]
        found[f"{number}-{name}" if name in found else name] = Path(file["datapath"])
    return found


def menu(label: str, *items: TagChild, style: str = QUIET_BUTTON) -> Tag:
    """Return a button that drops down a list of links or buttons."""
    for item in items:
        if isinstance(item, Tag):
            item.add_class("dropdown-item")
    return tags.div(
        tags.button(
            label, type="button", class_=f"btn dropdown-toggle {style}", data_bs_toggle="dropdown"
        ),
        tags.ul(*map(tags.li, items), class_="dropdown-menu dropdown-menu-end"),
        class_="dropdown",
    )


def table(frame: pd.DataFrame, meanings: Mapping[str, str] = {}, style: str = "") -> Tag:
    """Draw a small table of texts, explaining any of its headers."""
    header = [term(name, meanings[name]) if name in meanings else name for name in frame.columns]
    # Making a tag of each cell is slow, and all visitors wait for it.
    rows = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in frame.to_numpy())
    return tags.div(
        tags.table(
            tags.thead(tags.tr(*(tags.th(name, scope="col") for name in header))),
            tags.tbody(HTML("".join(f"<tr>{row}</tr>" for row in rows))),
            class_=f"table table-sm {style}",
        ),
        class_="scrolls",
        tabindex="0",
    )


def card(title: TagChild, *content: TagChild, tools: TagChild = None) -> Tag:
    """Return a card with a title, and tools at its right."""
    header = tags.div(tags.h2(title), tags.div(tools, class_="tools"), class_="card-header")
    return tags.section(header, tags.div(*content, class_="card-body"), class_="card result")


def tabs(contents: Mapping[str, TagChild]) -> Any:
    """Return a row of tabs, each a stack of cards. The input `tab` names the open one."""
    panels = (ui.nav_panel(title, tags.div(own, class_="stack")) for title, own in contents.items())
    return ui.navset_underline(*panels, id="tab")


def header_select(
    select_id: str, label: str, choices: Mapping[str, str] = {}, selected: str | None = None
) -> Tag:
    """Return a select for a card's header, whose label only a screen reader is given."""
    hidden = tags.span(label, class_="visually-hidden")
    return ui.input_select(select_id, hidden, choices, selected=selected, width="auto")
