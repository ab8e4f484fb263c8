"""Pages that are sent, and whose servers start, only when a visitor first opens them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from htmltools import HTML, TagChild, TagList, tags
from shiny import Inputs, reactive, ui

from core.projects.project import Project
from modules.shared.workspace import Workspace

REPORT = "Report"


@dataclass(frozen=True)
class Page:
    """A page, under the navigation bar's `tab` if it shares that with others.

    Attributes:
        keeps: The analyses and kinds of attachment by which a project has something to show here.
    """

    title: str
    content: Callable[[], TagChild]
    server: Callable[[Workspace], object]
    keeps: tuple[str, ...]
    tab: str = ""

    @property
    def slot(self) -> str:
        return f"page-{_slug(self.title)}"

    @cached_property
    def html(self) -> TagList:
        """Written out once for all visitors."""
        rendered = TagList(self.content()).render()
        return TagList(*rendered["dependencies"], HTML(rendered["html"]))


def _slug(title: str) -> str:
    return title.lower().replace(" ", "_")


def panels(pages: Sequence[Page]) -> list[Any]:
    """Return the navigation bar's panels, each an empty place or a second row of tabs."""
    found = []
    for tab in dict.fromkeys(page.tab or page.title for page in pages):
        own = [ui.nav_panel(p.title, tags.div(id=p.slot)) for p in pages if tab in (p.tab, p.title)]
        row = tags.div(ui.navset_underline(*own, id=_slug(tab)), class_="subpages")
        found.append(ui.nav_panel(tab, row) if len(own) > 1 else own[0])
    return found


def open_page(inputs: Inputs, pages: Sequence[Page]) -> Callable[[], str]:
    """Return a reader of the open page's title."""
    shared = {page.tab for page in pages}
    return reactive.calc(
        lambda: inputs[_slug(inputs.page())]() if inputs.page() in shared else inputs.page()
    )


def remember_page(inputs: Inputs, pages: Sequence[Page], project: Project) -> None:
    """Note the open page, for a link that names none."""
    rows = {"page", *(_slug(page.tab) for page in pages if page.tab)}

    @reactive.effect
    @reactive.event(*(inputs[row] for row in rows), ignore_init=True)
    def _remember() -> None:
        if project.is_stored:
            project.set_controls({row: inputs[row]() for row in rows})


def serve_when_opened(pages: Sequence[Page], workspace: Workspace) -> None:
    """The report needs every page that has something to show, so opening it starts those."""
    waiting = list(pages)
    kept = workspace.watch(
        lambda state: {*state.analyses, *(kind for kind, own in state.attachments.items() if own)}
    )

    @reactive.effect(priority=20)
    def _start() -> None:
        title = workspace.page()
        for page in [
            p for p in waiting if p.title == title or (title == REPORT and kept() & {*p.keeps})
        ]:
            waiting.remove(page)
            ui.insert_ui(page.html, f"#{page.slot}", immediate=True)
            with reactive.isolate():
                page.server(workspace)
