"""Form controls, made from the settings that the engine declares."""

from collections.abc import Mapping
from types import NoneType
from typing import Any, get_args

from htmltools import Tag, TagChild
from shiny import ui

from core.base.params import Option, Params
from modules.shared.elements import term


def controls(
    params: type[Params],
    prefix: str = "",
    values: Mapping[str, Any] = {},
    words: Mapping[str, Any] = {},
) -> dict[str, Tag]:
    """Return a control for each setting, by name. `words` has titles for some settings' choices."""
    return {
        option.name: _control(
            option,
            prefix + option.name,
            values.get(option.name, option.default),
            words.get(option.name),
        )
        for option in params.options()
        if not isinstance(option.default, tuple)
    }


def _control(option: Option, control_id: str, value: Any, words: Mapping[str, str] | None) -> Tag:
    label = term(option.title, option.help)
    if option.choices:
        titles = {name: text[0].upper() + text[1:] for name, text in (words or {}).items()}
        return ui.input_select(control_id, label, titles or list(option.choices), selected=value)
    if option.kind is bool:
        return ui.input_checkbox(control_id, label, value)
    hint = "automatic" if NoneType in get_args(option.hint) else None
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


def column_control(params: type[Params], name: str, when_empty: str = "none") -> Tag:
    """Return a select for a setting that names a column, for `Choice`, or some, for `Several`."""
    option = params.option(name)
    label = term(option.title, option.help)
    if not option.repeats:
        return ui.input_select(name, label, [])
    options: dict[str, Any] = {"placeholder": when_empty, "closeAfterSelect": True}
    return ui.input_selectize(name, label, [], multiple=True, options=options)
