"""The Data page's sidebar: the rank, the filters and the column to compare by."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, TagList
from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from core.ecology.overview import OverviewParams
from core.preprocess.conditions import as_text, is_measurement
from core.preprocess.groups import grouping_columns, likely_outcome
from modules.shared.elements import term
from modules.shared.run_panel import advanced
from modules.shared.settings_form import Choice, controls, number_input
from modules.shared.workspace import Workspace

_PLAIN_SETTINGS = ("min_prevalence", "min_depth", "organelles", "contaminants")
_MOST_LEVELS = 1000


@module.ui
def data_filters_ui() -> TagList:
    made = controls(OverviewParams)
    return TagList(
        ui.input_select("rank", term("Rank", "Sum taxa up to this rank, on every page."), []),
        made["min_prevalence"],
        ui.input_select(
            "outcome", term("Compare by", "The metadata column that colours the figures."), []
        ),
        advanced(
            made["min_depth"],
            condition_ui("where", "Keep samples by"),
            ui.panel_conditional("input['where-column']", condition_ui("also", "and by")),
            made["organelles"],
            condition_ui(
                "controls",
                term(
                    "Negative controls",
                    "The column and values that mark blanks. They are set aside, and taxa more "
                    "prevalent in them than in real samples are flagged as contaminants.",
                ),
            ),
            ui.panel_conditional("input['controls-column']", made["contaminants"]),
        ),
    )


@module.server
def data_filters_server(
    inputs: Inputs, _outputs: Outputs, _session: Session, workspace: Workspace
) -> None:
    rank, outcome = Choice(inputs, "rank"), Choice(inputs, "outcome")

    def metadata() -> pd.DataFrame:
        return workspace.dataset().metadata

    where = [condition_server(name, metadata, ranges=True) for name in ("where", "also")]
    blanks = condition_server("controls", metadata, ranges=False)

    @reactive.effect(priority=5)
    def _offer_choices() -> None:
        ranks = workspace.dataset().taxonomy.columns
        rank.offer(
            {"": "As in the table" if len(ranks) else "No taxonomy was given"}
            | {r: r for r in ranks}
        )
        columns = grouping_columns(metadata())
        nothing = {"": "Nothing" if columns else "No metadata to compare by"}
        outcome.offer(nothing | {name: name for name in columns}, likely_outcome(metadata()))

    @reactive.effect(priority=3)
    def _publish() -> None:
        values: dict[str, Any] = {name: inputs[name]() for name in _PLAIN_SETTINGS}
        values["min_depth"] = values["min_depth"] or 0
        values["rank"] = rank()
        values["where"] = (*where[0](), *where[1]()) if where[0]() else ()
        values["controls"] = next(iter(blanks()), None)
        with reactive.isolate():
            if values != workspace.filters():
                workspace.filters.set(values)
        workspace.outcome.set(outcome())


@module.ui
def condition_ui(label: TagChild) -> TagList:
    """Pick a metadata column, then some of its values."""
    return TagList(ui.input_select("column", label, []), ui.output_ui("values"))


@module.server
def condition_server(
    inputs: Inputs,
    _outputs: Outputs,
    _session: Session,
    metadata: Callable[[], pd.DataFrame],
    ranges: bool,
) -> Callable[[], tuple[str, ...]]:
    column = Choice(inputs, "column")
    conditions: reactive.Value[tuple[str, ...]] = reactive.Value(())

    @reactive.effect(priority=5)
    def _offer_columns() -> None:
        varied = [str(name) for name, values in metadata().items() if values.nunique() > 1]
        column.offer({"": "None"} | {name: name for name in varied})

    @reactive.effect(priority=4)
    @reactive.event(column, metadata, ignore_none=False)
    def _forget() -> None:
        conditions.set(())

    @render.ui
    def values() -> Tag | None:
        if (name := column()) is None:
            return None
        known = metadata()[name].dropna().sort_values()
        if ranges and is_measurement(known):
            bounds = [
                number_input(end, end.capitalize(), None, placeholder="any")
                for end in ("from", "to")
            ]
            return ui.div(*bounds, class_="bounds")
        levels = as_text(known).unique().tolist()[:_MOST_LEVELS]
        return ui.input_selectize(
            "levels", None, levels, multiple=True, options={"placeholder": "Pick values"}
        )

    @reactive.effect
    @reactive.event(inputs.levels, ignore_none=False)
    def _pick_levels() -> None:
        conditions.set((f"{column()}={','.join(inputs.levels())}",) if inputs.levels() else ())

    @reactive.effect
    @reactive.event(inputs["from"], inputs.to, ignore_none=False)
    def _pick_range() -> None:
        bounds = {">=": inputs["from"](), "<=": inputs.to()}
        conditions.set(tuple(f"{column()}{sign}{v}" for sign, v in bounds.items() if v is not None))

    return conditions
