"""The choice of network methods, their preset and their settings."""

from collections.abc import Callable
from typing import Any, cast, get_args

from htmltools import Tag, tags
from shiny import reactive, ui

from core.analyses.networks import DEFAULT_METHODS, METHODS, NetworkParams, Preset
from modules.shared.elements import term
from modules.shared.settings import Choice, Settings, Several
from modules.shared.settings_form import controls
from modules.shared.visibility import shown_when


def method_boxes(label: str) -> Tag:
    """Return a box for each method, all but the usual ones folded away."""
    titles = {name: term(method.title, method.summary) for name, method in METHODS.items()}
    usual = {name: titles.pop(name) for name in DEFAULT_METHODS}
    return tags.div(
        ui.input_checkbox_group("methods", label, usual, selected=list(usual)),
        tags.details(tags.summary("More methods"), ui.input_checkbox_group("more", None, titles)),
        class_="method-boxes",
    )


def preset_control() -> Tag:
    return controls(NetworkParams)["preset"]


def method_settings_forms() -> list[Tag]:
    """Return a folded form for each method, shown while it is chosen."""
    return [
        shown_when(
            f"input.{'methods' if name in DEFAULT_METHODS else 'more'}?.includes('{name}')",
            tags.details(
                tags.summary(method.title),
                *controls(method.params, f"{name}_", method.recommended).values(),
            ),
        )
        for name, method in METHODS.items()
    ]


def method_form() -> Callable[[], dict[str, Any]]:
    """Return a reader of all three controls. A preset sets the defaults of each method's form."""
    forms = {name: Settings(method.params, f"{name}_") for name, method in METHODS.items()}
    differing = [f"{name}_{own}" for name, method in METHODS.items() for own in method.recommended]
    preset = Choice("preset", get_args(Preset), "recommended", clears=differing)
    usual = Several("methods", DEFAULT_METHODS, DEFAULT_METHODS)
    more = Several("more", METHODS.keys() - DEFAULT_METHODS)

    @reactive.effect(priority=10)
    def _apply_preset() -> None:
        for name, method in METHODS.items():
            values = method.settings(cast("Preset", preset()), {})
            for own in method.recommended:
                forms[name].each[own].default_to(getattr(values, own))

    def values() -> dict[str, Any]:
        chosen = [name for name in METHODS if name in (*usual(), *more())]
        typed = {name: forms[name]() for name in chosen}
        return {"preset": preset(), "methods": chosen, "method_settings": typed}

    return values
