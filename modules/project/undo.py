"""Undo and Redo, and a word whenever the study has been replaced or changed."""

from faicons import icon_svg
from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from core.projects.history import Direction
from modules.shared.elements import notice, sends
from modules.shared.workspace import Workspace

_ICONS: dict[Direction, str] = {"undo": "rotate-left", "redo": "rotate-right"}


@module.ui
def undo_ui() -> TagList:
    return TagList(
        ui.output_ui("buttons", class_="undo-buttons"), ui.output_ui("news", class_="undo-news")
    )


@module.server
def undo_server(inputs: Inputs, _outputs: Outputs, session: Session, workspace: Workspace) -> None:
    project = workspace.project
    last = {
        way: workspace.watch(lambda state, way=way: getattr(state, way)[-1:])  # type: ignore[misc]
        for way in _ICONS
    }
    seen = reactive.Value(project.state.undo)

    def button(way: Direction, *content: TagChild, **attributes: str | bool) -> Tag:
        return tags.button(
            sends(session.ns("step"), way=way), *content, type="button", **attributes
        )

    @reactive.effect
    @reactive.event(inputs.step)
    def _step() -> None:
        project.step("redo" if inputs.step()["way"] == "redo" else "undo")
        seen.set(project.state.undo)

    @reactive.effect
    @reactive.event(inputs.dismiss)
    def _dismiss() -> None:
        seen.set(project.state.undo)

    @render.ui
    def buttons() -> list[Tag]:
        found = []
        for way, icon in _ICONS.items():
            for step in last[way]():
                text = f"{way.capitalize()}: {step.label[0].lower()}{step.label[1:]}"
                found.append(
                    button(
                        way,
                        icon_svg(icon),
                        title=text,
                        aria_label=text,
                        class_="btn btn-light btn-sm",
                    )
                )
        return found

    @render.ui
    def news() -> list[Tag]:
        close = tags.button(
            sends(session.ns("dismiss")), type="button", class_="btn-close", aria_label="Dismiss"
        )
        return [
            notice("info", f"{step.label}. ", button("undo", "Undo", class_="link"), close)
            for step in last["undo"]()
            if step.label.startswith("Replaced")
            and not step.analyses
            and not any(step is own for own in seen())
        ]
