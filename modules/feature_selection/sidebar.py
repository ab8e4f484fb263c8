"""The Key taxa page's sidebar: choose an outcome, and run the search."""

from collections.abc import Callable

from htmltools import TagChild
from shiny import Inputs, Outputs, Session, module, ui

from core.base.dataset import Dataset
from core.networks.plan import left_out_sentences
from core.selection.plan import SelectParams, plan_selection
from core.selection.result import KeyTaxa
from modules.feature_selection.outcome_form import design_controls, outcome_controls, outcome_form
from modules.shared.method_form import (
    method_boxes,
    method_form,
    method_settings_forms,
    preset_control,
)
from modules.shared.run_panel import Readiness, analysis_page, run_buttons, run_panel, seed_control
from modules.shared.settings_form import controls
from modules.shared.workspace import Workspace

_REPEATS = ("permutations", "resamples")


def _check(dataset: Dataset, params: SelectParams) -> Readiness:
    outcome, plan = plan_selection(dataset, params)
    uses = f"{outcome.description} Uses {plan.dataset.n_taxa:,} taxa."
    return Readiness(uses, left_out_sentences(plan.left_out), params.tasks)


@module.ui
def selection_sidebar_ui(results: TagChild) -> TagChild:
    made = controls(SelectParams)
    advanced = ui.accordion_panel(
        "Advanced",
        design_controls(),
        *(made[name] for name in _REPEATS),
        seed_control(),
        method_boxes("Network methods"),
        *method_settings_forms(),
    )
    sidebar: list[TagChild] = [
        outcome_controls(),
        preset_control(),
        run_buttons(),
        ui.accordion(advanced, open=False),
    ]
    return analysis_page(sidebar, results)


@module.server
def selection_sidebar_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> Callable[[], KeyTaxa | None]:
    """Return the latest result."""
    outcome, methods = outcome_form(inputs, outputs, workspace), method_form(inputs)

    def params() -> SelectParams:
        repeats = {name: inputs[name]() or 0 for name in _REPEATS}
        return SelectParams.checked(workspace.filters() | outcome() | methods() | repeats)

    return run_panel(
        inputs,
        outputs,
        workspace,
        page="Key taxa",
        analysis="select",
        params=params,
        check=_check,
        empty=(
            "The taxa that mark your outcome will appear here",
            "One ranked table, from a statistical test, machine learning and each class's network.",
        ),
    ).result
