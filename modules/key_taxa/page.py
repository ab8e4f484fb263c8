"""The Key taxa page's sidebar: choose an outcome, and run the search."""

from collections.abc import Callable

from htmltools import TagChild
from shiny import Inputs, Outputs, Session, module

from core.analyses.key_taxa.plan import SelectParams, plan_selection
from core.analyses.key_taxa.result import KeyTaxa
from core.analyses.networks import left_out_sentences
from core.base.dataset import Dataset
from modules.key_taxa.results import selection_results_server, selection_results_ui
from modules.shared.method_form import (
    method_boxes,
    method_form,
    method_settings_forms,
    preset_control,
)
from modules.shared.outcome_form import outcome_controls, outcome_form
from modules.shared.pages import Page
from modules.shared.run_panel import (
    Readiness,
    advanced,
    analysis_page,
    design_link,
    run_buttons,
    run_panel,
    seed_control,
)
from modules.shared.settings import Settings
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
    folded = advanced(
        *(made[name] for name in _REPEATS),
        seed_control(),
        method_boxes("Network methods"),
        *method_settings_forms(),
    )
    sidebar: list[TagChild] = [
        outcome_controls(with_reference=True),
        preset_control(),
        run_buttons(),
        design_link(),
        folded,
    ]
    return analysis_page(sidebar, results)


@module.server
def selection_sidebar_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> Callable[[], KeyTaxa | None]:
    """Return the latest result."""
    outcome = outcome_form(outputs, workspace, "Key taxa need", with_reference=True)
    methods, counts = method_form(), Settings(SelectParams, only=_REPEATS)

    def params() -> SelectParams:
        repeats = {name: count or 0 for name, count in counts().items()}
        return SelectParams.checked(
            workspace.settings(SelectParams) | outcome() | methods() | repeats
        )

    return run_panel(
        inputs,
        outputs,
        workspace,
        page=PAGE.title,
        analysis="select",
        params=params,
        check=_check,
        empty=(
            "The taxa that mark your outcome will appear here",
            "One ranked table from a statistical test, machine learning and each class's network, "
            "with volcano and forest plots.",
        ),
    ).result


PAGE = Page(
    "Key taxa",
    lambda: selection_sidebar_ui("select", selection_results_ui("taxa")),
    lambda workspace: selection_results_server(
        "taxa", selection_sidebar_server("select", workspace)
    ),
    ("select",),
)
