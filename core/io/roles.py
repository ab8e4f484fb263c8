"""Recognise what each sheet is for."""

from typing import Literal

import numpy as np

from core.base.arrays import Flags
from core.io import names
from core.io.cells import Cells
from core.io.sheet import Sheet

Role = Literal["abundance", "metadata", "taxonomy", "id-map", "ignore"]

_EXAMINED = 300
_WIDE = 30


def guess_role(sheet: Sheet) -> Role:
    """Judge a sheet on its own. An id map shows itself only beside the other files."""
    if _is_abundance(sheet):
        return "abundance"
    return "taxonomy" if _is_taxonomy(sheet) else "metadata"


def numeric_cells(sheet: Sheet) -> int:
    """Count numbers, roughly, to find the likeliest abundance table when none is evident."""
    some = _some_of(sheet)
    if np.count_nonzero(_numeric_columns(some)) < 2:
        return 0
    return int(np.mean(some.kind() == Cells.NUMBER_KIND) * sheet.cells.codes.size)


def _some_of(sheet: Sheet) -> Cells:
    body = sheet.cells[1:, 1:]
    return body[:: len(body) // _EXAMINED + 1, :: body.width // _EXAMINED + 1]


def _numeric_columns(cells: Cells) -> Flags:
    kinds = cells.kind()
    numbers, words = ((kinds == kind).sum(axis=0) for kind in (Cells.NUMBER_KIND, Cells.WORD_KIND))
    return np.asarray(numbers > words)


def _is_abundance(sheet: Sheet) -> bool:
    """Numeric metadata has gaps, negative values and few zeros, and is not named after taxa."""
    some = _some_of(sheet)
    numeric = _numeric_columns(some)
    header = [name for name in sheet.header[1:] if not names.TAXON_DETAIL.fullmatch(name)]
    numeric &= [
        not names.TAXON_DETAIL.fullmatch(name)
        for name in sheet.header[1 :: (sheet.cells.width - 1) // _EXAMINED + 1]
    ]
    if not numeric.any():
        return False
    if names.taxon_share(header) > 0.3 and numeric.sum() > 1:
        return True
    if names.taxon_share(sheet.column(0)) > 0.3 and numeric.sum() >= len(header[:_EXAMINED]) / 3:
        return True
    block = some[:, numeric]
    texts = block.texts[block.codes].ravel()
    zeros = np.mean([not text.strip("0.,") for text in texts])
    odd = np.mean(block.kind() != Cells.NUMBER_KIND) - np.mean(~block.filled())
    negative = np.mean([text.startswith("-") for text in texts])
    codes_only = len(set(texts)) <= 4
    described = sum(bool(names.SAMPLE_DETAIL.fullmatch(name)) for name in header)
    plausible = numeric.mean() > 0.8 and odd + negative < 0.005 and not codes_only
    return bool(plausible and numeric.sum() >= _WIDE and zeros > 0.02 and described < 3)


def _is_taxonomy(sheet: Sheet) -> bool:
    if names.SAMPLE_ID.fullmatch(sheet.header[0]) and names.taxon_share(sheet.column(0)) < 0.3:
        return False
    ranks = {name.lower() for name in sheet.header if names.RANK.fullmatch(name)}
    if len(ranks) >= 3 or ranks & {"kingdom", "phylum", "genus"}:
        return True
    columns = range(1, min(sheet.cells.width, 6))
    return any(
        names.LINEAGE_COLUMN.fullmatch(sheet.header[column])
        or names.lineage_share(sheet.column(column)) > 0.5 < names.taxon_share(sheet.column(0))
        or "__" in sheet.header[column]
        for column in columns
    )
