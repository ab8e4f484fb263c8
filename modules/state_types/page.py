"""The State types page: get a model by training or loading one, then look at it and use it."""

from functools import partial

import plotly.graph_objects as go
from htmltools import TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive, ui

from core.analyses.state_types.figures import loss_figure
from core.analyses.state_types.model import Model
from core.analyses.state_types.plan import plan_training
from core.analyses.state_types.settings import TrainParams
from core.analyses.state_types.training import training_tasks
from core.base.dataset import Dataset
from core.projects.examples import SIMULATED_TYPES, VAGINAL
from modules.shared.elements import card, example_button, tabs
from modules.shared.pages import Page
from modules.shared.results import output_plot, render_plot
from modules.shared.run_panel import Readiness, advanced, analysis_page, run_buttons, run_panel
from modules.shared.settings import remember_tab
from modules.shared.visibility import announce_result, once_there_is_a_result, serve_flag, shown_if
from modules.shared.workspace import Workspace, present
from modules.state_types.model_view import accuracy_ui, explanation_ui, model_server
from modules.state_types.new_samples import new_samples_server, new_samples_ui
from modules.state_types.shelf import MODELS, Shelf, shelf_controls
from modules.state_types.training_form import advanced_controls, main_controls, training_form

_ACCURACY, _WHY, _CLASSIFY = "Accuracy", "Why", "Classify"


def _check(dataset: Dataset, params: TrainParams) -> Readiness:
    return Readiness(plan_training(dataset, params).description, (), training_tasks(params))


@module.ui
def state_types_ui() -> TagChild:
    sidebar: list[TagChild] = [
        tags.h2("Train on the loaded study", class_="sidebar-heading"),
        main_controls(),
        run_buttons(),
        advanced(*advanced_controls()),
        shelf_controls(),
    ]
    contents = {
        _ACCURACY: accuracy_ui("model"),
        _WHY: explanation_ui("model"),
        _CLASSIFY: new_samples_ui("new"),
    }
    in_use = tags.div(ui.input_select("model", "Model", [], width="auto"), class_="tools in-use")
    results = [
        ui.output_ui("loading"),
        shown_if("training", card("Training", output_plot("live_loss", 260))),
        once_there_is_a_result(in_use, tabs(contents)),
    ]
    return analysis_page(sidebar, results)


@module.server
def state_types_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> None:
    shelf = Shelf(inputs, outputs, workspace, lambda: ui.update_navset("tab", _CLASSIFY))
    remember_tab(inputs)

    def is_latest() -> bool:
        training = present(shelf.current()).training
        return training is not None and training is panel.result()

    def is_current() -> bool:
        """A loaded model is of no study. One trained here must be of this one."""
        if is_latest():
            return workspace.is_current["cst train"]()
        training = present(shelf.current()).training
        return training is None or training.source.inputs == workspace.dataset().inputs

    examples = tags.div(
        tags.p("Or try a study that has types:"),
        example_button(SIMULATED_TYPES, "Simulated", "btn btn-outline-primary"),
        example_button(VAGINAL, "Vaginal (download)", "btn btn-outline-primary"),
        class_="examples",
    )
    panel = run_panel(
        inputs,
        outputs,
        workspace,
        page=PAGE.title,
        analysis="cst train",
        params=training_form(workspace),
        check=_check,
        empty=(
            "A classifier of community state types will appear here",
            "It learns the types in your study, shows why it decides, and types new samples.",
            examples,
        ),
        superseded=lambda: shelf.current() is not None and not is_latest(),
        resets=("cst-model",),
        on_finish=lambda: ui.update_navset("tab", _ACCURACY),
    )

    @reactive.effect(priority=4)
    @reactive.event(panel.result)
    def _keep() -> None:
        shelf.add_training(panel.result())

    @reactive.effect
    def _offer_tabs() -> None:
        entry = present(shelf.current())
        for tab in (_ACCURACY, _WHY):
            ui.update_nav_panel("tab", tab, "show" if isinstance(entry.model, Model) else "hide")
        if not isinstance(entry.model, Model):
            ui.update_navset("tab", _CLASSIFY)

    serve_flag(outputs, "training", panel.job.running)

    @render_plot
    def live_loss() -> go.Figure:
        return loss_figure(max((step.curve for step in panel.job.progress()), key=len, default=()))

    announce_result(outputs, shelf.current)
    model_server("model", shelf.current, is_current)
    new_samples_server(
        "new",
        workspace,
        shelf,
        lambda: workspace.page() == PAGE.title and inputs.tab() == _CLASSIFY,
        is_current,
    )


PAGE = Page(
    "State types",
    partial(state_types_ui, "cst"),
    partial(state_types_server, "cst"),
    ("cst train", MODELS),
)
