"""Recognise what each sheet is for."""

from typing import Literal

import numpy as np

from core.base.arrays import Flags
from core.io import names
from core.io.cells import Cells
from core.io.numbers import plain_numbers
from core.io.sheet import Sheet

Role = Literal["abundance", "metadata", "taxonomy", "id-map", "ignore"]

_EXAMINED = 300
_NARROW, _WIDE = 10, 30


def guess_role(sheet: Sheet) -> Role:
    """Judge a sheet on its own. An id map shows itself only beside the other files."""
    if _is_abundance(sheet):
        return "abundance"
    return "taxonomy" if _is_taxonomy(sheet) else "metadata"


def numeric_cells(sheet: Sheet) -> int:
    """Count numbers, roughly, to find the likeliest abundance table when none is evident."""
    some = _some_of(sheet)
    numeric = _numeric_columns(some)
    if numeric.sum() < 2 or (
        _described(sheet) >= 2 and not _like_reads(some[:, numeric]) and numeric.sum() < _WIDE
    ):
        return 0
    return int(np.mean(some.kind() == Cells.NUMBER_KIND) * sheet.cells.codes.size)


def _described(sheet: Sheet) -> int:
    return int(names.matching(sheet.header[1:], names.SAMPLE_DETAIL).sum())


def _some_of(sheet: Sheet) -> Cells:
    body = sheet.cells[1:, 1:]
    return body[:: len(body) // _EXAMINED + 1, :: body.width // _EXAMINED + 1]


def _numeric_columns(cells: Cells) -> Flags:
    kinds = cells.kind()
    numbers, words = ((kinds == kind).sum(axis=0) for kind in (Cells.NUMBER_KIND, Cells.WORD_KIND))
    return numbers > words


def _is_abundance(sheet: Sheet) -> bool:
    """Go by the names along either side, and failing those by the numbers."""
    some = _some_of(sheet)
    titles = sheet.header[1 :: (sheet.cells.width - 1) // _EXAMINED + 1]
    is_detail = names.matching(titles, names.TAXON_DETAIL)
    numeric = _numeric_columns(some) & ~is_detail
    share = numeric.sum() / max((~is_detail).sum(), 1)
    described = _described(sheet)
    if names.taxon_share(titles) > 0.3 and numeric.sum() > 1:
        return True
    mostly_numbers = share > 0.5 or (share >= 1 / 3 and numeric.sum() >= 3)
    if names.taxon_share(sheet.column(0)) > 0.3 and mostly_numbers and described < 2:
        return True
    enough = _WIDE if described else _NARROW
    return (
        share > 0.8 and numeric.sum() >= enough and described < 3 and _like_reads(some[:, numeric])
    )


def _like_reads(block: Cells) -> bool:
    """Measurements have gaps, negative values and few zeros; answers and codes stay small."""
    texts = block.texts[block.codes[block.filled()]]
    numbers = plain_numbers(np.array([text.replace(",", ".") for text in texts], object))
    usable = numbers[numbers >= 0]
    if len(usable) < 0.995 * len(numbers):
        return False
    if np.array_equal(usable, np.rint(usable)):
        return bool(usable.max() > 20)
    return bool(np.mean(usable == 0) > 0.1 or usable.max() <= 1)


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
