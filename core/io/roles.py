"""Recognise what each sheet is for."""

import re
from typing import Literal

import numpy as np

from core.base.arrays import Flags
from core.io import names
from core.io.cells import Cells
from core.io.long_tables import long_columns
from core.io.numbers import plain_numbers
from core.io.sheet import Sheet

Role = Literal["abundance", "metadata", "taxonomy", "id-map", "tree", "ignore"]

_EXAMINED = 300
_SCORE = re.compile(
    r"boot|ident|e.?value|score|cover|(?:genus|phylum).(?!exact|conf)|.(?:genus|phylum)$", re.I
)
_HEADERLESS = re.compile(r"(?:[a-z]{1,2}|D_\d+)__")
_NARROW, _WIDE, _FEWEST_SAMPLES = 10, 30, 6
_FIRST_TITLES = ("taxonomy_id", "# Pathway", "# Gene Family", "#consensus_taxonomy")


def guess_role(sheet: Sheet) -> Role:
    """Judge a sheet on its own. An id map shows itself only beside the other files."""
    if long_columns(sheet) or _is_abundance(sheet):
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


def has_ranks_and_numbers(sheet: Sheet) -> bool:
    """A table of very few samples beside its ranks looks like a taxonomy with some scores."""
    titles = sheet.header[1 :: (sheet.cells.width - 1) // _EXAMINED + 1]
    numeric = _numeric_columns(_some_of(sheet)) & ~names.matching(titles, names.TAXON_DETAIL)
    return _carries_ranks(sheet, 1 if numeric.sum() >= 2 else 3) and bool(numeric.any())


def _carries_ranks(sheet: Sheet, fewest: int = 3) -> bool:
    """DADA2 and BLAST add scores to a taxonomy, which are no samples."""
    ranks = names.matching(sheet.header, names.RANK).sum()
    return ranks >= fewest and not any(map(_SCORE.search, sheet.header))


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
    if numeric.any() and sheet.header[0] in _FIRST_TITLES and not described:
        return True
    if share > 0.8 and numeric.sum() >= _FEWEST_SAMPLES and _carries_ranks(sheet):
        return True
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
        or _HEADERLESS.match(sheet.header[column])
        for column in columns
    )
