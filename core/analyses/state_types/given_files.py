"""Open a model, centroids or a mapping that a user gives."""

import hashlib
from dataclasses import replace
from pathlib import Path, PurePath

from core.analyses.state_types.model import Model
from core.analyses.state_types.model_file import read_model
from core.analyses.state_types.valencia import Centroids
from core.base.errors import InputError, listing
from core.io.export import as_written
from core.io.files import load_bytes, naming, open_content
from core.io.sheet import Sheet
from core.io.study import EVERY_FILE, CorrectableError, ReadParams, read_study
from core.models.model_file import is_model_file

_COLUMNS = ("taxon", "model_taxon")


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


def read_mapping(name: str, file: Path | bytes) -> dict[str, str]:
    """Read an edited mapping.csv, of which only `taxon` and `model_taxon` matter."""
    with naming(name):
        sheet, *_ = open_content(name, load_bytes(file))
        titles = sheet.header if isinstance(sheet, Sheet) else []
        header = [title.casefold().replace(" ", "_") for title in titles]
        if not isinstance(sheet, Sheet) or not set(_COLUMNS) <= set(header):
            raise InputError(f"A mapping needs the columns {listing(_COLUMNS)}. Edit mapping.csv.")
        taxa, targets = (map(as_written, sheet.column(header.index(title))) for title in _COLUMNS)
        mapping: dict[str, str] = {}
        for taxon, target in zip(taxa, targets, strict=True):
            if mapping.setdefault(taxon, target) != target:
                raise InputError(f"It matches {listing([taxon])} twice. Keep one of the rows.")
        return mapping
