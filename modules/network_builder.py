"""The Network page's sidebar: choose methods, and run them."""

from collections.abc import Callable

from htmltools import TagChild
from shiny import Inputs, Outputs, Session, module, ui

from core.base.dataset import Dataset
from core.networks.consensus import CONSENSUS, Consensus
from core.networks.methods import METHODS
from core.networks.plan import NetworkParams, left_out_sentences, plan_network
from core.networks.vote import CONSENSUS_TASK
from core.preprocess.prepare import prepare
from modules.shared.method_form import (
    method_boxes,
    method_form,
    method_settings_forms,
    preset_control,
)
from modules.shared.run_panel import Readiness, analysis_page, run_buttons, run_panel, seed_control
from modules.shared.workspace import Workspace


def _check(dataset: Dataset, params: NetworkParams) -> Readiness:
    plan = plan_network(prepare(dataset, params, published=params.preset == "published"), params)
    return Readiness(
        f"Uses {plan.dataset.size_in_words}, as filtered on the Data page.",
        left_out_sentences(plan.left_out),
        [*(METHODS[name].title for name in plan.settings), CONSENSUS_TASK],
    )


@module.ui
def network_builder_ui(viewer: TagChild) -> TagChild:
    advanced = ui.accordion_panel("Advanced", seed_control(), *method_settings_forms())
    sidebar: list[TagChild] = [
        method_boxes("Methods"),
        preset_control(),
        run_buttons(),
        ui.accordion(advanced, open=False),
    ]
    return analysis_page(sidebar, viewer)


@module.server
def network_builder_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> Callable[[], Consensus | None]:
    """Return the latest network."""
    methods = method_form(inputs)
    return run_panel(
        inputs,
        outputs,
        workspace,
        page="Network",
        analysis=CONSENSUS,
        params=lambda: NetworkParams.checked(workspace.filters() | methods()),
        check=_check,
        empty=(
            "Your network will appear here",
            "Taxa that rise and fall together, linked where several methods agree.",
        ),
    ).result
