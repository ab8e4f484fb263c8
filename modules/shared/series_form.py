"""The choice of time-series methods."""

from htmltools import Tag
from shiny import ui

from core.analyses.time_series import DEFAULT_METHODS, METHODS
from modules.shared.elements import term


def series_method_boxes() -> Tag:
    titles = {str(name): term(method.title, method.summary) for name, method in METHODS.items()}
    return ui.input_checkbox_group("methods", "Methods", titles, selected=list(DEFAULT_METHODS))
