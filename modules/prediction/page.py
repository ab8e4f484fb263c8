"""The Predict page: choose an outcome and a model, and run the cross-validation."""

from functools import partial

from htmltools import TagChild
from shiny import Inputs, Outputs, Session, module, reactive, ui

from core.analyses.prediction.plan import plan_prediction, possible_ranks, usual_ranks
from core.analyses.prediction.settings import MODELS, TAXON_SETS, PredictParams
from core.base.dataset import Dataset
from core.study.columns import column_objection
from core.study.design.subjects import has_repeats
from core.study.preparations import NORMALISATIONS, ZEROS
from modules.prediction.new_samples import (
    UPLOADED_MODEL,
    model_upload,
    new_samples_server,
    new_samples_ui,
)
from modules.prediction.results import SCORES, result_tabs, serve_results
from modules.shared.elements import tabs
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
from modules.shared.settings import Choice, Settings, Several, remember_tab
from modules.shared.settings_form import column_control, controls
from modules.shared.visibility import announce_result, once_there_is_a_result, shown_when
from modules.shared.workspace import Workspace

_WORDS = {"model": MODELS, "taxa": TAXON_SETS, "normalisation": NORMALISATIONS, "zeros": ZEROS}
_PLAIN = (
    "model",
    "taxa",
    "diversity",
    "with_metadata",
    "normalisation",
    "zeros",
    "scaler",
    "augment",
    "network",
    "iterations",
    "device",
    "folds",
    "repeats",
    "search",
)
_NEW_SAMPLES = "New samples"


def _check(dataset: Dataset, params: PredictParams) -> Readiness:
    plan = plan_prediction(dataset, params)
    return Readiness(plan.description, plan.warnings, plan.tasks)


@module.ui
def prediction_ui() -> TagChild:
    made = controls(PredictParams, words=_WORDS)

    def only_if(condition: str, *content: TagChild) -> TagChild:
        return shown_when(condition, *content, class_="stack")

    folded = advanced(
        *(made[name] for name in ("taxa", "diversity", "with_metadata", "scaler")),
        shown_when("!input.search", made["normalisation"], made["zeros"], made["augment"]),
        shown_when(
            "input.augment || input.search",
            column_control(PredictParams, "augment_within"),
        ),
        shown_when(
            "input.search ? input.search_models?.includes('bnn') : input.model === 'bnn'",
            made["network"],
            made["iterations"],
            made["device"],
        ),
        column_control(PredictParams, "group"),
        made["folds"],
        made["repeats"],
        seed_control(),
    )
    sidebar: list[TagChild] = [
        outcome_controls(),
        column_control(PredictParams, "metadata"),
        only_if("!input.search", made["model"]),
        made["search"],
        only_if(
            "input.search",
            column_control(PredictParams, "search_ranks", "the usual ones"),
            ui.input_selectize(
                "search_models",
                "Models to compare",
                {str(name): title for name, title in MODELS.items()},
                selected="forest",
                multiple=True,
            ),
        ),
        run_buttons(),
        design_link(),
        folded,
        *model_upload(),
    ]
    contents = result_tabs() | {_NEW_SAMPLES: new_samples_ui()}
    return analysis_page(
        sidebar,
        [
            ui.output_ui("model_status"),
            once_there_is_a_result(tabs(contents)),
        ],
    )


@module.server
def prediction_server(
    inputs: Inputs, outputs: Outputs, _session: Session, workspace: Workspace
) -> None:
    outcome = outcome_form(outputs, workspace, "A prediction needs")
    group, within = Choice("group"), Choice("augment_within")
    metadata, ranks = Several("metadata"), Several("search_ranks")
    plain, models = (
        Settings(PredictParams, only=_PLAIN),
        Several("search_models", MODELS, ["forest"]),
    )
    remember_tab(inputs)

    @reactive.effect(priority=4)
    def _offer_columns() -> None:
        study = workspace.dataset()
        usable = [
            name for name in study.metadata.columns if not column_objection(study.metadata[name])
        ]
        metadata.offer(usable)
        within.offer({"": "Each class as a whole"} | {name: name for name in usable})
        repeated = {
            name: name for name in study.metadata.columns if has_repeats(study.metadata[name])
        }
        group.offer({"": "Subject"} | repeated)
        ranks.offer(possible_ranks(study), usual_ranks(study, None))

    def params() -> PredictParams:
        typed = plain()
        chosen: dict[str, object] = {
            "group": group(),
            "metadata": metadata(),
            "augment_within": within(),
        }
        if typed["search"]:
            chosen |= {
                "search_ranks": ranks(),
                "search_models": models() or ["forest"],
            }
        return PredictParams.checked(workspace.settings(PredictParams) | outcome() | typed | chosen)

    panel = run_panel(
        inputs,
        outputs,
        workspace,
        page=PAGE.title,
        analysis="predict",
        params=params,
        check=_check,
        empty=(
            "How well your outcome can be predicted will appear here",
            "Scores on samples that the model never saw, beside chance and beside cheap metadata.",
        ),
        superseded=lambda: model() is not None and inputs.tab() == _NEW_SAMPLES and is_uploaded(),
        on_finish=lambda: ui.update_navset("tab", SCORES),
    )
    model = new_samples_server(inputs, outputs, workspace, panel.result, _NEW_SAMPLES)
    is_uploaded = workspace.watch(lambda state: bool(state.attachments.get(UPLOADED_MODEL)))
    announce_result(outputs, model)
    serve_results(outputs, panel.result, lambda: model() is not None)


PAGE = Page(
    "Predict",
    partial(prediction_ui, "predict"),
    partial(prediction_server, "predict"),
    ("predict", UPLOADED_MODEL),
)
