"""A user's corrections to how a study's taxa are matched to a model's."""

from collections.abc import Mapping
from pathlib import Path

from core.base.errors import InputError, listing
from core.io.export import as_written
from core.io.files import load_bytes, naming, open_content
from core.io.given import PathName
from core.io.sheet import Sheet

_COLUMNS = ("taxon", "model_taxon")


def mapping_from(given: Mapping[str, str] | PathName | None) -> Mapping[str, str]:
    if isinstance(given, Mapping | None):
        return given or {}
    return read_mapping(Path(given).name, Path(given).expanduser())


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
