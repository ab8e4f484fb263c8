"""The functions that scripts call to predict an outcome."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.analyses.prediction.analysis import PREDICT
from core.analyses.prediction.applying import ApplyParams, NewPredictions, apply_model
from core.analyses.prediction.model_file import open_model
from core.analyses.prediction.result import Prediction
from core.analyses.prediction.settings import PredictParams
from core.base.dataset import Dataset
from core.runtime.runner import run
from taxaloom.reading import File, dataset_from
from taxaloom.running import as_lists, running_keywords
from taxaloom.state_types import PathName, mapping_from


def predict(*data: Dataset | File, **settings: Any) -> Prediction:
    """Find how well an outcome can be predicted, beside chance and cheap metadata.

    Args:
        data: A dataset, or files for `read`.
        settings: `outcome`, with any `case`, `control` or `cut`; `subject`, `adjust`, `cohort` and
            `group`; `model`; `metadata`, the columns of the baseline; `taxa`, `diversity` and
            `with_metadata`; `normalisation`, `zeros` and `augment`; `search`, `search_ranks` and
            `search_models`; and the filters.
    """
    running = running_keywords(settings)
    params = PredictParams.checked(as_lists(settings, "metadata", "search_ranks", "search_models"))
    return run(PREDICT, dataset_from(data), params, **running)


def apply(
    *data: Dataset | File,
    model: Prediction | PathName,
    mapping: Mapping[str, str] | PathName | None = None,
    **settings: Any,
) -> NewPredictions:
    """Predict the outcome of new samples, by a result of `predict` or its `model.taxaloom`.

    `mapping` is as for `classify`, and `settings` are the filters.
    """
    fitted = (
        model.model
        if isinstance(model, Prediction)
        else open_model(Path(model).name, Path(model).expanduser())
    )
    params = ApplyParams.checked({**settings, "mapping": mapping_from(mapping)})
    return apply_model(dataset_from(data), fitted, params)
