"""Open a model or centroids that a user gives."""

import hashlib
from dataclasses import replace
from pathlib import Path, PurePath

from core.analyses.state_types.model import Model
from core.analyses.state_types.model_file import read_model
from core.analyses.state_types.valencia import Centroids
from core.base.errors import InputError
from core.io.files import load_bytes, naming, open_content
from core.io.given import PathName
from core.io.sheet import Sheet
from core.io.study import EVERY_FILE, CorrectableError, ReadParams, read_study
from core.models.model_file import is_model_file


def load_model(path: PathName) -> Model | Centroids:
    """Open a model of state types.

    Args:
        path: A `model.taxaloom`, or a table of centroids such as VALENCIA's.

    Returns:
        The model, for `classify`.

    Example:
        >>> taxaloom.save(taxaloom.train_types(study, types=3), "model")
        >>> taxaloom.load_model("model/model.taxaloom").scores
    """
    return open_model(Path(path).name, Path(path).expanduser())


def open_model(name: str, file: Path | bytes) -> Model | Centroids:
    """Open a trained model, or a table of centroids in any format that a study may have."""
    with naming(name):
        content = load_bytes(file)
        if is_model_file(content):
            return replace(read_model(content), files={name: hashlib.sha256(content).hexdigest()})
    try:
        table = read_study({name: content}, ReadParams(samples_in={EVERY_FILE: "rows"})).dataset
    except CorrectableError:
        raise
    except InputError as error:
        raise InputError(
            f"{name}: It is neither a TaxaLoom model nor a table of centroids, or it is damaged. "
            "Give a .taxaloom file, or a CSV like VALENCIA's."
        ) from error
    with naming(name):
        sheet, *_ = open_content(name, content)
        corner = sheet.header[0] if isinstance(sheet, Sheet) else ""
        return Centroids.of(PurePath(name).stem, table, corner)
