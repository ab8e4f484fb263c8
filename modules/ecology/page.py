"""One tab of the Ecology page. Its form and cards follow from the analysis's settings."""

from functools import partial
from typing import Any

from htmltools import TagChild
from shiny import Inputs, Outputs, Session, module, reactive

from core.analyses.ecology.analyses import ECOLOGY, EcologyMethod
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.base.params import Params
from core.study.design.settings import NONE, GroupParams
from core.study.distances import DISTANCE_TITLES
from core.study.groups import grouping_columns
from modules.ecology.results import results_ui, serve_results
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
from modules.shared.settings import Choice, Settings, Several
from modules.shared.settings_form import column_control, controls
from modules.shared.workspace import Workspace

_COLUMNS = ("treatment", "treatments", "properties", "against", "compare", "by")
_SEVERAL = {"treatments": "choose one", "properties": "all the metadata", "against": "the classes"}
_OF_ENVIRONMENT = _SEVERAL | {"properties": "the measurements"}


def _typed_settings(params: type[Params]) -> list[str]:
    return [
        name for name in params.model_fields if name not in (*_COLUMNS, *GroupParams.model_fields)
    ]


@module.ui
def _tab_ui(method: EcologyMethod) -> TagChild:
    fields = method.params.model_fields
    made = controls(method.params, words={"distance": DISTANCE_TITLES})
    typed = {name: made[name] for name in _typed_settings(method.params)}
    distance, when_empty = (
        typed.pop("distance", None),
        _OF_ENVIRONMENT if "against" in fields else _SEVERAL,
    )
    columns = [
        column_control(method.params, name, when_empty.get(name, ""))
        for name in _COLUMNS
        if name in fields
    ]
    sidebar: list[TagChild] = [
        *columns,
        distance,
        run_buttons(),
        design_link(),
        advanced(*typed.values(), seed_control()),
    ]
    return analysis_page(sidebar, results_ui(method))


@module.server
def _tab_server(
    inputs: Inputs, outputs: Outputs, _session: Session, method: EcologyMethod, workspace: Workspace
) -> None:
    fields = method.params.model_fields
    one = {name: Choice(name) for name in _COLUMNS if name in fields and name not in _SEVERAL}
    typed = Settings(method.params, only=_typed_settings(method.params))
    several = {name: Several(name) for name in _SEVERAL if name in fields}

    @reactive.effect(priority=4)
    def _offer_columns() -> None:
        groups, outcome = grouping_columns(workspace.dataset().metadata), workspace.outcome()
        named = {name: name for name in groups}
        one["by"].offer({"": "No split"} | named)
        if "compare" in one:
            one["compare"].offer({"": "No groups"} | named)
        if "treatment" in one:
            one["treatment"].offer(named or {"": "No metadata"}, outcome)
        for name, control in several.items():
            offered = [*groups, NONE] if name == "against" else groups
            control.offer(offered, [outcome] if outcome and name == "treatments" else [])

    def params() -> Params:
        chosen: dict[str, Any] = {name: control() for name, control in one.items()}
        chosen |= {name: control() for name, control in several.items()}
        if not all(chosen.get(name, True) for name in ("treatment", "treatments")):
            raise InputError(
                "Choose a treatment. If there is none, add a metadata file on the Data page."
            )
        return method.params.checked(workspace.settings(method.params) | chosen | typed())

    def check(dataset: Dataset, asked: Params) -> Readiness:
        strata = method.plan(dataset, asked)
        return Readiness(strata.description, strata.cautions, list(strata.parts))

    panel = run_panel(
        inputs,
        outputs,
        workspace,
        page=method.title,
        analysis=method.command,
        params=params,
        check=check,
        empty=(f"{method.title}: the result will appear here", method.about),
    )
    serve_results(outputs, method, panel.result)


PAGES = [
    Page(
        m.title,
        partial(_tab_ui, m.name, m),
        partial(_tab_server, m.name, m),
        (m.command,),
        "Ecology",
    )
    for m in ECOLOGY.values()
]
