"""How well a trained model does, and why it decides as it does."""

from collections.abc import Callable
from typing import cast

from htmltools import TagChild, tags
from shiny import Inputs, Outputs, Session, module, reactive

from core.analyses import bundle_of
from core.analyses.state_types import training_report as cards
from core.analyses.state_types.figures import MEASURE_TITLES
from core.analyses.state_types.model import OVERALL, Model
from core.analyses.state_types.settings import CLASSIFIERS, ClassifierName
from core.models.model_file import FILE_NAME
from core.reporting.bundle import Bundle
from modules.shared.elements import header_select
from modules.shared.results import (
    EVERYTHING,
    download_link,
    notes_card,
    section_server,
    section_ui,
    serve_downloads,
    serve_notes,
)
from modules.shared.settings import Choice
from modules.shared.visibility import serve_flag, shown_if
from modules.shared.workspace import present
from modules.state_types.shelf import Shelved

_FILES = {
    FILE_NAME: "Model (TaxaLoom)",
    "scores.csv": "Scores (CSV)",
    "report.html": "Report (HTML)",
    EVERYTHING: "The model, all tables and the report (ZIP)",
}
_MEANINGS = {
    "Accuracy": "The share of samples given the right type.",
    "F1": "The harmonic mean of precision and recall. Overall, each type counts equally.",
    "Precision": "Of the samples given a type, the share that really have it.",
    "Recall": "Of the samples that have a type, the share given it.",
    "Calibration error": "The mean gap between the confidence stated and the accuracy reached.",
}


@module.ui
def accuracy_ui() -> TagChild:
    return [
        section_ui("scores", "Accuracy", 0, *(download_link(n, t) for n, t in _FILES.items())),
        shown_if("clustered", section_ui("search", "Types by k-means", 300)),
        section_ui(
            "confusion",
            "Confusion matrix",
            460,
            controls=[
                header_select("shown", "Classifier"),
                header_select("minus", "Compared with"),
            ],
        ),
        tags.div(
            section_ui("by_type", "Scores by type"),
            section_ui("loss", "Training", 340),
            class_="pair",
        ),
        section_ui("split", "Split"),
        notes_card(),
    ]


@module.ui
def explanation_ui() -> TagChild:
    return [
        section_ui(
            "boundary",
            "Decision boundary",
            500,
            controls=[header_select("across", "Taxon across"), header_select("up", "Taxon up")],
        ),
        section_ui(
            "perturbation",
            "Taxa that decide",
            440,
            download_link("perturbation.csv", "All taxa (CSV)"),
            controls=[
                header_select("measure", "Measure", MEASURE_TITLES),
                header_select("kind", "Type"),
            ],
        ),
        section_ui("map", "Map of the types", 500),
    ]


@module.server
def model_server(
    _inputs: Inputs,
    outputs: Outputs,
    _session: Session,
    current: Callable[[], Shelved | None],
    is_current: Callable[[], bool],
) -> None:
    """Serve `accuracy_ui` and `explanation_ui`, which share an id."""
    shown, minus, across, up, kind = (
        Choice(name) for name in ("shown", "minus", "across", "up", "kind")
    )

    measure = Choice("measure", MEASURE_TITLES)

    @reactive.calc
    def model() -> Model:
        chosen = present(current()).model
        return present(chosen if isinstance(chosen, Model) else None)

    def bundle() -> Bundle:
        training = present(current()).training
        return bundle_of(training) if training else cards.model_bundle(model())

    def classifier() -> ClassifierName:
        return cast("ClassifierName", shown())

    @reactive.effect(priority=4)
    def _offer_choices() -> None:
        shown.offer({str(k): v for k, v in CLASSIFIERS.items()}, model().about.classifier)
        kind.offer({name: name for name in (OVERALL, *model().types)})
        taxa = {f"taxon {number}": model().labels[number] for number in model().informative}
        for choice, default in zip((across, up), taxa, strict=False):
            choice.offer(taxa, default)

    @reactive.effect(priority=3)
    def _offer_comparisons() -> None:
        others = {str(k): f"minus {v.lower()}" for k, v in CLASSIFIERS.items() if k != shown()}
        minus.offer({"": "on its own"} | others)

    def pair() -> list[int]:
        return [int(present(choice()).split()[1]) for choice in (across, up)]

    serve_flag(outputs, "clustered", lambda: model().about.clusters)

    serve_notes(outputs, lambda: bundle().record["notes"])
    section_server("scores", lambda: cards.scores_section(model()), _MEANINGS, "figures")
    section_server("search", lambda: cards.search_section(model()))
    section_server(
        "confusion",
        lambda: cards.confusion_section(
            model(), classifier(), cast("ClassifierName | None", minus())
        ),
    )
    section_server("by_type", lambda: cards.by_type_section(model(), classifier()), {}, "figures")
    section_server("loss", lambda: cards.loss_section(model()))
    section_server("split", lambda: cards.split_section(model()), {}, "figures")
    section_server("boundary", lambda: cards.boundary_section(model(), *pair()))
    section_server(
        "perturbation",
        lambda: cards.perturbation_section(model(), present(measure()), kind() or OVERALL),
    )
    section_server("map", lambda: cards.map_section(model()))
    serve_downloads(outputs, bundle, [*_FILES, "perturbation.csv"], is_current)
