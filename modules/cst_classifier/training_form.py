"""Choose what to train on, and how."""

from collections.abc import Callable

from htmltools import TagChild, TagList
from shiny import Inputs, reactive, ui

from core.cst.plan import likely_types, part_columns, type_columns, usual_split
from core.cst.settings import CLASSIFIERS, FitParams, TrainParams
from core.cst.split import SPLITS
from modules.shared.elements import term
from modules.shared.run_panel import seed_control
from modules.shared.settings_form import Choice, controls, typed_values
from modules.shared.workspace import Workspace


def main_controls() -> TagList:
    split = (
        "The shares of the samples that train the model, that stop and calibrate the training, "
        "and that are held out to score it."
    )
    return TagList(
        ui.input_select("label", term("Types", "The column that holds each sample's type."), []),
        ui.panel_conditional("input.label === ''", controls(TrainParams)["types"]),
        ui.input_select("split", term("Split", split), []),
    )


def advanced_controls() -> list[TagChild]:
    made = controls(TrainParams)
    title = term("Classifier", FitParams.model_fields["classifier"].description or "")
    made["classifier"] = ui.input_select(
        "classifier", title, {str(k): v for k, v in CLASSIFIERS.items()}
    )
    others = [name for name in FitParams.model_fields if name != "classifier"]
    return [
        made["name"],
        made["classifier"],
        *map(made.get, others),
        seed_control(),
    ]


def training_form(inputs: Inputs, workspace: Workspace) -> Callable[[], TrainParams]:
    """Serve both sets of controls, and return their reader."""
    label, split = Choice(inputs, "label"), Choice(inputs, "split")

    @reactive.effect(priority=4)
    def _offer_columns() -> None:
        metadata = workspace.dataset().metadata
        columns = {name: name for name in type_columns(metadata)}
        label.offer({"": "Define them by k-means"} | columns, likely_types(metadata), keep=False)
        given = {name: f"As the column “{name}” says" for name in part_columns(metadata)}
        split.offer(given | {name: name for name in SPLITS}, usual_split(metadata), keep=False)

    def params() -> TrainParams:
        chosen = {
            "label": label(),
            "types": None if label() else inputs.types(),
            "split": split(),
            "name": inputs.name().strip() or None,
        }
        return TrainParams.checked(
            workspace.settings(TrainParams) | typed_values(inputs, FitParams) | chosen
        )

    return params
