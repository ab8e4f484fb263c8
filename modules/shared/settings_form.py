"""Form controls, made from the settings that the engine declares."""

from collections.abc import Mapping
from typing import Any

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
    }


def _control(option: Option, control_id: str, value: Any, words: Mapping[str, str] | None) -> Tag:
    label = term(option.title, option.help)
    if option.choices:
        titles = {name: text[0].upper() + text[1:] for name, text in (words or {}).items()}
        return ui.input_select(control_id, label, titles or list(option.choices), selected=value)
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


def column_control(params: type[Params], name: str) -> Tag:
    """Return a select for a setting that names a metadata column, for `Choice`."""
    field = params.model_fields[name]
    return ui.input_select(name, term(field.title or name, field.description or ""), [])


def several_control(control_id: str, title: str, meaning: str, when_empty: str) -> Tag:
    """Return a select of any number of names, for `Several`."""
    options: dict[str, Any] = {"placeholder": when_empty, "closeAfterSelect": True}
    return ui.input_selectize(control_id, term(title, meaning), [], multiple=True, options=options)
