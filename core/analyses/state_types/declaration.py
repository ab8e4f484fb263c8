"""The commands `cst train` and `cst classify`."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from core.analyses.command import Call, Command, Input, MappingInput
from core.analyses.state_types.classification_report import classification_bundle
from core.analyses.state_types.classify import Classification, classify
from core.analyses.state_types.given_files import load_model
from core.analyses.state_types.model import Model
from core.analyses.state_types.plan import with_parts
from core.analyses.state_types.reference import pacmap_coordinates
from core.analyses.state_types.settings import AmbiguityParams, ClassifyParams, TrainParams
from core.analyses.state_types.training import TRAIN, Training, taxa_in_common
from core.analyses.state_types.training_report import model_bundle
from core.analyses.state_types.valencia import Centroids
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.io.given import File, PathName, dataset_from
from core.models.mapping import mapping_from

_Study = Dataset | File | None
_TUNE = "Samples that stop the training and calibrate it. The whole study is then fitted."
_HOLDOUT = "Samples that are only scored. They need tuning samples too."
_COMMON = "Another study. Only the taxa that it also has are used."
_MODEL = "A trained model, its model.taxaloom, or a table of centroids."
_GROUP = "Train on community state types, or assign them."


def _train(
    call: Call,
    *,
    tune: Annotated[_Study, Input(_TUNE, Dataset, is_part=True)] = None,
    holdout: Annotated[_Study, Input(_HOLDOUT, Dataset, is_part=True)] = None,
    common_with: Annotated[_Study, Input(_COMMON, Dataset)] = None,
) -> Training:
    given, dataset, more = {"tune": tune, "holdout": holdout}, call.dataset, dict[str, object]()
    if parts := {part: dataset_from([d]) for part, d in given.items() if d is not None}:
        if tune is None or call.settings.get("split"):
            raise InputError("Give either a split, or tuning samples with any held-out ones.")
        dataset, more["split"] = with_parts(dataset, parts)
    if common_with is not None:
        other = dataset_from([common_with])
        more["only_taxa"] = taxa_in_common(dataset, other, call.params(**more))
    return replace(call, dataset=dataset).run(**more)


def _classify(
    call: Call,
    *,
    model: Annotated[Training | Model | Centroids | PathName, Input(_MODEL)],
    mapping: MappingInput = None,
) -> Classification:
    if isinstance(model, Training):
        model = model.model
    elif not isinstance(model, Model | Centroids):
        model = load_model(model)
    return classify(call.dataset, model, call.params(mapping=mapping_from(mapping)))


COMMANDS = (
    Command(
        "cst train",
        group=_GROUP,
        function="train_types",
        about="Train a neural network, a forest and centroids to tell community state types apart.",
        example='train_types(taxaloom.example("simulated-types"), label="state_type").model',
        params=TrainParams,
        analysis=TRAIN,
        call=_train,
        result=Training,
        bundle=lambda training: model_bundle(training.model, training),
        compile_more=lambda: pacmap_coordinates(
            np.random.default_rng(0).random((50, 3), np.float32), seed=0
        ),
    ),
    Command(
        "cst classify",
        group=_GROUP,
        function="classify",
        about="Give each sample a community state type, unless the model cannot speak for it.",
        example="classify(study, model=taxaloom.train_types(study, types=3)).assignments",
        params=ClassifyParams,
        view=AmbiguityParams,
        call=_classify,
        result=Classification,
        bundle=classification_bundle,
    ),
)
