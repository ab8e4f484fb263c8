"""The functions that scripts call for community state types."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.analyses.state_types import classify as engine
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.given_files import open_model
from core.analyses.state_types.model import Model
from core.analyses.state_types.plan import with_parts
from core.analyses.state_types.settings import AmbiguityParams, ClassifyParams, TrainParams
from core.analyses.state_types.training import TRAIN, Training, taxa_in_common
from core.analyses.state_types.valencia import Centroids
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.models.mapping import read_mapping
from core.runtime.runner import run
from taxaloom.reading import File, dataset_from
from taxaloom.running import running_keywords

PathName = str | os.PathLike[str]


def train_types(
    *data: Dataset | File,
    tune: Dataset | File | None = None,
    holdout: Dataset | File | None = None,
    common_with: Dataset | File | None = None,
    **settings: Any,
) -> Training:
    """Train a neural network, a forest and centroids to tell community state types apart.

    Args:
        data: A dataset, or files for `read`.
        tune: Samples that stop the training and calibrate it. All of `data` is then fitted.
        holdout: With `tune`, samples that are only scored.
        common_with: Another study; only the taxa that it also has are used.
        settings: `label`, or `types` for k-means; `split`, `subject`, `name` and `classifier`;
            the network's, such as `hidden` and `rate`; and the filters.
    """
    running = running_keywords(settings)
    dataset = dataset_from(data)
    given = {"tune": tune, "holdout": holdout}
    if parts := {part: dataset_from([d]) for part, d in given.items() if d is not None}:
        if tune is None or settings.get("split"):
            raise InputError("Give either a split, or tuning samples with any held-out ones.")
        dataset, settings["split"] = with_parts(dataset, parts)
    if common_with is not None:
        other = dataset_from([common_with])
        settings["only_taxa"] = taxa_in_common(dataset, other, TrainParams.checked(settings))
    params = TrainParams.checked(settings)
    return run(TRAIN, dataset, params, **running)


def load_model(path: PathName) -> Model | Centroids:
    """Open a `model.taxaloom`, or a table of centroids such as VALENCIA's."""
    file = Path(path).expanduser()
    return open_model(file.name, file)


def classify(
    *data: Dataset | File,
    model: Training | Model | Centroids | PathName,
    mapping: Mapping[str, str] | PathName | None = None,
    **settings: Any,
) -> Classification:
    """Give each sample a type, unless the model cannot speak for it.

    Args:
        data: A dataset, or files for `read`.
        mapping: The model's taxon for any of the study's ("" for none), or an edited mapping.csv.
        settings: `ambiguous_below`, `classifier`, and the filters other than prevalence.
    """
    limits = AmbiguityParams.taken_from(settings)
    if isinstance(model, Training):
        model = model.model
    elif not isinstance(model, Model | Centroids):
        model = load_model(model)
    params = ClassifyParams.checked({**settings, "mapping": mapping_from(mapping)})
    return engine.classify(dataset_from(data), model, params).at(**limits)


def mapping_from(given: Mapping[str, str] | PathName | None) -> Mapping[str, str]:
    if isinstance(given, Mapping | None):
        return given or {}
    return read_mapping(Path(given).name, Path(given).expanduser())
