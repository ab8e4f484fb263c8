"""Form controls, made from the settings that the engine declares."""

from collections.abc import Mapping
from typing import Any

from htmltools import Tag, TagChild
from shiny import Inputs, reactive, ui
from shiny.session import require_active_session

from core.base.params import Option, Params
from modules.shared.elements import term


def controls(
    params: type[Params], prefix: str = "", values: Mapping[str, Any] = {}
) -> dict[str, Tag]:
    """Return a control for each setting, by name."""
    return {
        option.name: _control(option, prefix + option.name, values.get(option.name, option.default))
        for option in params.options()
    }


def typed_values(inputs: Inputs, params: type[Params], prefix: str = "") -> dict[str, Any]:
    """Return what the controls hold, unchecked."""
    return {option.name: inputs[prefix + option.name]() for option in params.options()}


def set_values(params: type[Params], prefix: str, values: Mapping[str, Any]) -> None:
    """Put values into some of the controls."""
    for option in params.options():
        if option.name not in values:
            continue
        if option.choices:
            ui.update_select(prefix + option.name, selected=values[option.name])
        elif option.kind is bool:
            ui.update_checkbox(prefix + option.name, value=values[option.name])
        else:
            ui.update_numeric(prefix + option.name, value=values[option.name])


def _control(option: Option, control_id: str, value: Any) -> Tag:
    label = term(option.title, option.help)
    if option.choices:
        return ui.input_select(control_id, label, list(option.choices), selected=value)
    if option.kind is bool:
        return ui.input_checkbox(control_id, label, value)
    hint = "automatic" if option.optional else None
    if option.kind is str:
        return ui.input_text(control_id, label, value or "", placeholder=hint)
    step = "1" if option.kind is int else "any"
    return number_input(control_id, label, value, step=step, placeholder=hint)


def number_input(control_id: str, label: TagChild, value: Any, **attributes: Any) -> Tag:
    """Return a number box, which may start empty."""
    return with_attributes(ui.input_numeric(control_id, label, value), **attributes)


def with_attributes(control: Tag, **attributes: Any) -> Tag:
    """Set attributes on the `<input>` inside one of Shiny's controls."""
    for child in control.children:
        if isinstance(child, Tag) and child.name == "input":
            child.attrs.update(**attributes)
    return control


class Choice:
    """A select whose options follow the data.

    The browser takes a moment to report a reset select. Until then, this answers for it, so that
    nothing is computed from an option of the previous study.
    """

    def __init__(self, inputs: Inputs, control_id: str) -> None:
        self._id, self._session = control_id, require_active_session(None)
        self._options: Mapping[str, str] = {}
        self._value: reactive.Value[str] = reactive.Value("")

        @reactive.effect
        @reactive.event(inputs[control_id])
        def _follow() -> None:
            if (picked := inputs[control_id]()) in self._options:
                self._set(picked)

    def __call__(self) -> str | None:
        return self._value() or None

    def offer(
        self, options: Mapping[str, str], default: str | None = None, *, keep: bool = True
    ) -> None:
        """Replace the options. With `keep`, the selection stays if it is among them."""
        with reactive.isolate():
            kept = self._value()
        picked = kept if keep and kept and kept in options else default or next(iter(options))
        self._options = options
        self._set(picked)
        ui.update_select(self._id, choices=options, selected=picked, session=self._session)

    def _set(self, value: str) -> None:
        with reactive.isolate():
            if value != self._value():
                self._value.set(value)
