"""Bring the layouts of particular tools to one form: ids in the first row and column."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np

from core.base.errors import listing, quote
from core.io.cells import BLANK, Cells
from core.io.lineage import by_depth
from core.io.names import ANY_ID, RANK, SAMPLE_ID, TAXON_DETAIL, TAXON_ID, matching
from core.io.sheet import Sheet
from core.io.text import split_rows

_SINTAX = re.compile(r'([\t,;])"?[dk]:[^\t\n]*\(\d\.\d+\)"?\1"?[-+]', re.MULTILINE)
_SINTAX_NAME = re.compile(r"([a-z]:[^,]{0,200})\((\d\.\d+)\)")
_SURE = 0.8  # the cutoff that SINTAX's author recommends


def plain_layout(sheet: Sheet) -> Sheet:
    """Undo mothur's, Bracken's and Emu's layouts, and move the ids to the first column."""
    header = [name.lower() for name in sheet.header]
    if header[:2] == ["label", "group"] and "".join(header[2:3]).startswith("num"):
        return _mothur_shared(sheet)
    if any(name.endswith("_num") and f"{name[:-4]}_frac" in header for name in header[:10]):
        return _bracken(sheet)
    has_ids = bool(ANY_ID.fullmatch(header[0])) and not RANK.fullmatch(header[0])
    has_ids |= not RANK.fullmatch(header[0]) and Cells.WORD_KIND in sheet.cells[1:, 0].kind()
    if {"superkingdom", "phylum"} <= {*header[1:]} and (header[0] == "tax_id" or not has_ids):
        sheet = _emu_combined(sheet)
    return _ids_first(_ids_on_top(sheet))


def sintax_sheet(name: str, text: str) -> Sheet | None:
    """Read SINTAX's output, which has no header, and keep the names that it is sure of."""
    if not (first := _SINTAX.search(text, 0, 5000)):
        return None
    rows, notes = [["taxon", "taxonomy"]], set()
    for taxon, *rest in filter(any, split_rows(text, first[1])):
        if len(rest) in (1, 2):
            sure = takewhile(lambda part: float(part[1]) >= _SURE, _SINTAX_NAME.findall(rest[0]))
            rest = ["", "", ",".join(own for own, _ in sure)]
            notes.add(f"{name}: kept the names whose confidence is at least {_SURE}.")
        rows.append([taxon.strip().partition(";size=")[0], "".join(rest[2:3])])
    return Sheet(name, Cells.from_rows(rows), np.arange(len(rows)), tuple(notes))


def _emu_combined(sheet: Sheet) -> Sheet:
    """Its ranks run from low to high, blanks are 0, and the row with no name is unassigned."""
    is_sample = ~matching(sheet.header, TAXON_DETAIL)
    cells = _with_texts(sheet.cells, (0, slice(0, 1)), sheet.header[:1])
    cells = Cells(
        cells.codes, np.append(cells.texts, "0"), np.append(cells.kinds, Cells.NUMBER_KIND)
    )
    cells.codes[(cells.codes == BLANK) & is_sample] = len(cells.texts) - 1
    ranks = by_depth(title for title in sheet.header if RANK.fullmatch(title))
    paths = sheet.cells[1:, [sheet.header.index(rank) for rank in ranks]].text()
    named = 0 if sheet.header[0] == "tax_id" else sheet.header.index(ranks[-1])
    ids = [
        own if own and any(path) else f"Unclassified {([*filter(None, path)] or [''])[-1]}".strip()
        for own, path in zip(sheet.column(named), paths, strict=True)
    ]
    cells = _with_texts(cells[:, [0, *range(cells.width)]], (slice(None), 0), ["taxon", *ids])
    return replace(sheet, cells=cells)


def _ids_on_top(sheet: Sheet) -> Sheet:
    """Move the ids above any rows of group names that were typed over them."""
    if len(set(sheet.header)) <= len(sheet.header) / 2 + 1:
        for row, title in enumerate(sheet.column(0)[:5], start=1):
            if title and ANY_ID.fullmatch(title):
                order = [row, *range(row), *range(row + 1, len(sheet.cells))]
                return replace(sheet, cells=sheet.cells[order], lines=sheet.lines[order])
    return sheet


def _with_columns(sheet: Sheet, columns: list[int]) -> Sheet:
    return replace(sheet, cells=sheet.cells[:, columns])


def _with_texts(cells: Cells, index: tuple[int | slice, int | slice], texts: list[str]) -> Cells:
    codes = cells.codes.astype(np.int32)
    codes[index] = len(cells.texts) + np.arange(len(texts))
    return Cells(
        codes,
        np.concatenate([cells.texts, np.array(texts, object)]),
        np.concatenate([cells.kinds, np.full(len(texts), Cells.WORD_KIND, np.int8)]),
    )


def _mothur_shared(sheet: Sheet) -> Sheet:
    """Keep the first OTU cutoff, as mothur does, without the `label` and `numOtus` columns."""
    labels = sheet.column(0)
    first = np.array([True] + [label == labels[0] for label in labels])
    cells = sheet.cells[first]
    keep = cells[1:].filled().sum(axis=0) > 0
    keep[[0, 2]] = False
    notes = sheet.notes
    if others := [label for label in dict.fromkeys(labels) if label != labels[0]]:
        notes += (f"{sheet.name}: used the cutoff {quote(labels[0])}, and not {listing(others)}.",)
    cells = _with_texts(cells[:, keep], (0, slice(0, 1)), ["sample"])
    return replace(sheet, cells=cells, lines=sheet.lines[first], notes=notes)


def _bracken(sheet: Sheet) -> Sheet:
    """Keep each sample's `_num` column; its `_frac` column repeats it as a share."""
    counts = [column for column, name in enumerate(sheet.header) if name.endswith("_num")]
    names = [re.sub(r"(\.bracken)?_num$", "", sheet.header[column]) for column in counts]
    cells = _with_texts(sheet.cells[:, [0, *counts]], (0, slice(None)), ["taxon", *names])
    return replace(sheet, cells=cells)


def _ids_first(sheet: Sheet) -> Sheet:
    header, rest = sheet.header, list(range(1, sheet.cells.width))
    first = sheet.column(0)
    numbered = any(first == [str(row + start) for row in range(len(first))] for start in (0, 1))
    if numbered and not header[0] and header[1] and ANY_ID.fullmatch(header[1]):
        return _with_columns(sheet, rest)
    if header[0] and ANY_ID.fullmatch(header[0]) and not RANK.fullmatch(header[0]):
        return sheet
    if len(set(first)) == len(first) and Cells.WORD_KIND in sheet.cells[1:, 0].kind():
        return sheet
    ranks = [column for column, name in enumerate(header) if RANK.fullmatch(name)]
    for column, name in sorted(enumerate(header if header[0] else []), key=lambda c: len(c[1])):
        if name and ANY_ID.fullmatch(name) and column not in ranks:
            return _with_columns(sheet, [column, *(c for c in [0, *rest] if c != column)])
    is_bare = not numbered and bool(header[0]) and Cells.WORD_KIND not in sheet.cells[1:, 0].kind()
    if (
        is_bare
        and len(ranks) == 1
        and TAXON_ID.fullmatch(header[ranks[0]])
        and not SAMPLE_ID.fullmatch(header[0])
    ):
        return _with_columns(sheet, [*ranks, *(c for c in [0, *rest] if c not in ranks)])
    if len(ranks) > 1 and ranks[0] == 0:
        lineages = [";".join(row) for row in sheet.cells[1:, ranks].text()]
        cells = _with_texts(sheet.cells[:, [0, 0, *rest]], (slice(None), 0), ["taxon", *lineages])
        return replace(sheet, cells=cells)
    return sheet
