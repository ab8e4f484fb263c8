"""The Data page's sidebar: the rank, the filters and the column to compare by."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import pandas as pd
from htmltools import TagChild, TagList
from shiny import Inputs, Outputs, Session, module, reactive, ui

from core.analyses.overview.settings import OverviewParams
from core.study.conditions import as_text, is_measurement
from core.study.groups import grouping_columns, likely_outcome
from modules.shared.elements import term
from modules.shared.project_view import set_if_changed
from modules.shared.run_panel import advanced
from modules.shared.settings import Choice, Setting, Settings, Several
from modules.shared.settings_form import column_control, controls, number_input
from modules.shared.visibility import serve_flag, shown_if, shown_when
from modules.shared.workspace import Workspace

_PLAIN_SETTINGS = ("min_prevalence", "min_depth", "organelles", "contaminants")
_MOST_LEVELS = 1000
_BOUNDS = {"from": ">=", "to": "<="}


@module.ui
def data_filters_ui() -> TagList:
    made = controls(OverviewParams)
    return TagList(
        ui.input_select("rank", term("Rank", "Sum taxa up to this rank, on every page."), []),
        made["min_prevalence"],
        column_control(OverviewParams, "outcome"),
        shown_when("input.outcome", column_control(OverviewParams, "terms")),
        advanced(
            made["min_depth"],
            condition_ui("where", "Keep samples by"),
            shown_when(
                "input['where-column'] || input['also-column']", condition_ui("also", "and by")
            ),
            made["organelles"],
            condition_ui(
                "controls",
                term(
                    "Negative controls",
                    "The column and values that mark blanks. They are set aside, and taxa more "
                    "prevalent in them than in real samples are flagged as contaminants.",
                ),
            ),
            shown_when("input['controls-column']", made["contaminants"]),
        ),
    )


@module.server
def data_filters_server(
    _inputs: Inputs, _outputs: Outputs, _session: Session, workspace: Workspace
) -> None:
    rank, outcome = Choice("rank"), Choice("outcome")

    terms = Several("terms")
    plain = Settings(OverviewParams, only=_PLAIN_SETTINGS)

    def metadata() -> pd.DataFrame:
        return workspace.dataset().metadata

    where = [condition_server(name, metadata, ranges=True) for name in ("where", "also")]
    blanks = condition_server("controls", metadata, ranges=False)

    @reactive.effect(priority=5)
    def _offer_choices() -> None:
        study = workspace.dataset()
        ranks = [*study.tables * study.tables_are_ranks, *study.taxonomy.columns]
        unchosen = "The table with most taxa" if study.tables_are_ranks else "As in the table"
        rank.offer({"": unchosen if ranks else "No taxonomy was given"} | {r: r for r in ranks})
        columns = grouping_columns(metadata())
        nothing = {"": "Nothing" if columns else "No metadata to compare by"}
        outcome.offer(nothing | {name: name for name in columns}, likely_outcome(metadata()))

    @reactive.effect(priority=4)
    def _offer_terms() -> None:
        """Interactions are offered among the columns that have been chosen."""
        columns = [name for name in grouping_columns(metadata()) if name != outcome()]
        chosen = [name for name in (outcome(), *terms()) if name in metadata()]
        pairs = [f"{first}:{second}" for first, second in combinations(chosen, 2)]
        terms.offer([*pairs, *columns] if outcome() else [])

    @reactive.effect(priority=3)
    def _publish() -> None:
        values: dict[str, Any] = plain()
        values["min_depth"] = values["min_depth"] or 0
        values["rank"] = rank()
        values["where"] = (*where[0](), *where[1]())
        values["controls"] = next(iter(blanks()), None)
        set_if_changed(workspace.filters, values)
        workspace.outcome.set(outcome())
        set_if_changed(workspace.terms, terms())


@module.ui
def condition_ui(label: TagChild) -> TagList:
    """Pick a metadata column, then some of its values."""
    bounds = [number_input(end, end.capitalize(), None, placeholder="any") for end in _BOUNDS]
    hint: dict[str, Any] = {"placeholder": "Pick values"}
    return TagList(
        ui.input_select("column", label, []),
        shown_if("has_range", ui.div(*bounds, class_="bounds")),
        shown_if("has_levels", ui.input_selectize("levels", None, [], multiple=True, options=hint)),
    )


@module.server
def condition_server(
    _inputs: Inputs,
    outputs: Outputs,
    _session: Session,
    metadata: Callable[[], pd.DataFrame],
    ranges: bool,
) -> Callable[[], tuple[str, ...]]:
    column, levels = Choice("column", clears=["levels", *_BOUNDS]), Several("levels")
    bounds = {sign: Setting(end, None) for end, sign in _BOUNDS.items()}

    def is_range() -> bool:
        return ranges and (name := column()) in metadata() and is_measurement(metadata()[name])

    @reactive.effect(priority=5)
    def _offer_columns() -> None:
        varied = [str(name) for name, values in metadata().items() if values.nunique() > 1]
        column.offer({"": "None"} | {name: name for name in varied})

    @reactive.effect(priority=4)
    def _offer_levels() -> None:
        known = metadata().get(column(), pd.Series()).dropna().sort_values()
        levels.offer([] if is_range() else as_text(known).unique().tolist()[:_MOST_LEVELS])

    serve_flag(outputs, "has_range", is_range)
    serve_flag(outputs, "has_levels", lambda: column() and not is_range())

    def conditions() -> tuple[str, ...]:
        if is_range():
            limits = ((sign, bound()) for sign, bound in bounds.items())
            return tuple(f"{column()}{sign}{value}" for sign, value in limits if value is not None)
        return (f"{column()}={','.join(levels())}",) if levels() else ()

    return conditions
