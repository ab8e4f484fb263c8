"""The Network page's sidebar: choose methods, run them, watch and cancel."""

from collections.abc import Callable
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive, render, req, ui

from core.base.analysis import DEFAULT_SEED
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.networks.consensus import CONSENSUS, Consensus
from core.networks.method import Preset
from core.networks.methods import DEFAULT_METHODS, METHODS
from core.networks.plan import (
    NetworkParams,
    Plan,
    left_out_sentences,
    method_settings,
    plan_network,
)
from core.networks.vote import CONSENSUS_TASK
from core.preprocess.prepare import DataParams, prepare
from core.runtime.runner import check_seed, run
from modules.shared.elements import notice, page_button, placeholder, term
from modules.shared.job import Job
from modules.shared.settings_form import controls, set_values, typed_values
from modules.shared.workspace import Workspace

_STALE = "The data or settings have changed since this network was made. Press Run to update it."


def _prepare(dataset: Dataset, filters: dict[str, Any], preset: Preset) -> Dataset:
    return prepare(dataset, DataParams.checked(filters), published=preset == "published")


@module.ui
def network_builder_ui(viewer: TagChild) -> TagChild:
    method_forms = [
        ui.panel_conditional(
            f"input.methods.includes('{name}')",
            tags.details(
                tags.summary(method.title),
                *controls(method.params, f"{name}_", method.recommended).values(),
            ),
        )
        for name, method in METHODS.items()
    ]
    sidebar = ui.sidebar(
        ui.input_checkbox_group(
            "methods",
            "Methods",
            {name: term(method.title, method.summary) for name, method in METHODS.items()},
            selected=list(DEFAULT_METHODS),
        ),
        controls(NetworkParams)["preset"],
        tags.div(
            ui.input_action_button("run", "Run", class_="btn-primary", disabled=True),
            ui.input_action_button(
                "cancel", "Cancel", class_="btn-outline-danger cancel", disabled=True
            ),
            class_="run-buttons",
        ),
        ui.output_ui("readiness"),
        ui.accordion(
            ui.accordion_panel(
                "Advanced",
                ui.input_numeric(
                    "seed", term("Seed", "The same seed gives the same network."), DEFAULT_SEED
                ),
                *method_forms,
            ),
            open=False,
        ),
        width=290,
    )
    return ui.layout_sidebar(sidebar, ui.output_ui("status"), viewer, fillable=False)


@module.server
def network_builder_server(
    inputs: Inputs, _outputs: Outputs, _session: Session, workspace: Workspace
) -> Callable[[], Consensus | None]:
    """Return the latest network."""
    prepared: Job[Dataset] = Job()
    job: Job[Consensus] = Job()
    started_on: reactive.Value[Dataset | None] = reactive.Value(None)
    finished_on: reactive.Value[Dataset | None] = reactive.Value(None)

    @reactive.effect
    def _filter() -> None:
        prepared.result.set(None)
        prepared.in_thread(
            partial(_prepare, workspace.dataset(), workspace.filters(), inputs.preset())
        )

    @reactive.effect
    @reactive.event(inputs.preset, ignore_init=True)
    def _apply_preset() -> None:
        for name, method in METHODS.items():
            preset = method.settings(inputs.preset(), {}).model_dump(
                include=set(method.recommended)
            )
            set_values(method.params, f"{name}_", preset)

    def params() -> NetworkParams:
        chosen = [name for name in METHODS if name in inputs.methods()]
        typed = {name: typed_values(inputs, METHODS[name].params, f"{name}_") for name in chosen}
        settings = {"preset": inputs.preset(), "methods": chosen, "method_settings": typed}
        return NetworkParams.checked({**workspace.filters(), **settings})

    @reactive.calc
    def plan() -> Plan | str | None:
        """The plan, or why there can be none, or None while the table is being filtered."""
        if workspace.study() is None:
            return "Load a table on the Data page first."
        try:
            check_seed(inputs.seed())
            method_settings(params())
            if error := prepared.error():
                return str(error)
            filtered = prepared.result()
            return plan_network(filtered, params()) if filtered else None
        except InputError as error:
            return str(error)

    @reactive.effect
    def _enable_buttons() -> None:
        ui.update_action_button("run", disabled=isinstance(plan(), str) or job.running())
        ui.update_action_button("cancel", disabled=not job.running())

    @reactive.effect
    @reactive.event(inputs.run)
    def _run() -> None:
        req(not isinstance(planned := plan(), str))
        names = planned.settings if isinstance(planned, Plan) else params().methods
        started_on.set(workspace.dataset())
        work = partial(run, CONSENSUS, workspace.dataset(), params(), seed=inputs.seed())
        job.in_worker(
            workspace.workers, work, [*(METHODS[name].title for name in names), CONSENSUS_TASK]
        )

    @reactive.effect(priority=5)
    @reactive.event(job.result)
    def _note_source() -> None:
        finished_on.set(started_on())

    @reactive.effect
    @reactive.event(inputs.cancel)
    def _cancel() -> None:
        job.cancel()

    @render.ui
    def readiness() -> list[Tag]:
        planned = plan()
        if not isinstance(planned, Plan):
            return [tags.p(planned, class_="blocked")] if planned else []
        size = planned.dataset.size_in_words
        return [
            tags.p(f"Uses {size}, as filtered on the Data page.", class_="small-print"),
            *(
                tags.p(sentence, class_="blocked")
                for sentence in left_out_sentences(planned.left_out)
            ),
        ]

    def is_stale(result: Consensus) -> bool:
        changed = isinstance(plan(), str) or (result.params, result.seed) != (
            params(),
            inputs.seed(),
        )
        return changed or finished_on() is not workspace.dataset()

    @render.ui
    def status() -> TagChild:
        if job.running():
            return job.progress_bars()
        messages = []
        if error := job.error():
            messages.append(notice("danger", str(error)))
        elif job.cancelled():
            messages.append(
                notice(
                    "info",
                    "The run was cancelled. Methods that had finished are kept for the next.",
                )
            )
        if (result := job.result()) is None:
            hint = tags.p(
                "Choose the methods and press Run. It takes a few seconds for most studies."
            )
            way_on = hint if workspace.study() else page_button("Load a table", "Data")
            about = tags.p("Taxa that rise and fall together, linked where several methods agree.")
            messages.append(placeholder("Your network will appear here", about, way_on))
        elif is_stale(result):
            messages.append(
                notice(
                    "warning",
                    _STALE,
                )
            )
        return messages

    return job.result
