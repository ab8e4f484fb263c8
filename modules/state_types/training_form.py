"""Choose what to train on, and how."""

from collections.abc import Callable

from htmltools import TagChild, TagList
from shiny import reactive, ui

from core.analyses.state_types.plan import likely_types, part_columns, type_columns, usual_split
from core.analyses.state_types.settings import CLASSIFIERS, FitParams, TrainParams
from core.analyses.state_types.split import SPLITS
from modules.shared.elements import term
from modules.shared.run_panel import seed_control
from modules.shared.settings import Choice, Setting, Settings
from modules.shared.settings_form import controls
from modules.shared.visibility import shown_when
from modules.shared.workspace import Workspace


def main_controls() -> TagList:
    split = (
        "The shares of the samples that train the model, that stop and calibrate the training, "
        "and that are held out to score it."
    )
    return TagList(
        ui.input_select("label", term("Types", "The column that holds each sample's type."), []),
        shown_when("input.label === ''", controls(TrainParams)["types"]),
        ui.input_select("split", term("Split", split), []),
    )


def advanced_controls() -> list[TagChild]:
    made = controls(TrainParams)
    title = term("Classifier", FitParams.option("classifier").help)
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


def training_form(workspace: Workspace) -> Callable[[], TrainParams]:
    """Serve both sets of controls, and return their reader."""
    label, split = Choice("label"), Choice("split")
    types, name, fitting = Setting("types", None), Setting("name", ""), Settings(FitParams)

    @reactive.effect(priority=4)
    def _offer_columns() -> None:
        metadata = workspace.dataset().metadata
        columns = {name: name for name in type_columns(metadata)}
        label.offer({"": "Define them by k-means"} | columns, likely_types(metadata))
        given = {name: f"As the column “{name}” says" for name in part_columns(metadata)}
        split.offer(given | {name: name for name in SPLITS}, usual_split(metadata))

    def params() -> TrainParams:
        chosen = {
            "label": label(),
            "types": None if label() else types(),
            "split": split(),
            "name": name().strip() or None,
        }
        return TrainParams.checked(workspace.settings(TrainParams) | fitting() | chosen)

    return params
