"""Find the table among a file's cells: below any title, without blank rows or comments."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.base.arrays import Flags, Ints
from core.base.errors import counted, listing
from core.io.cells import ABSENT, BLANK, Cells
from core.io.names import ANY_ID
from core.io.skipping import NoTableError


@dataclass(frozen=True)
class Sheet:
    """One table, whose first row is usually its header.

    Attributes:
        name: The file's name, and the sheet's where a workbook has several.
        lines: Each row's line in the file, for messages.
        workbook: The file's name, if other sheets came with this one.
    """

    name: str
    cells: Cells
    lines: Ints
    notes: tuple[str, ...] = ()
    workbook: str | None = None

    @cached_property
    def header(self) -> list[str]:
        return list(self.cells[0].text())

    def column(self, position: int) -> list[str]:
        """Return a column's texts, without the header."""
        return list(self.cells[1:, position].text())


def find_table(name: str, cells: Cells, workbook: str | None = None) -> Sheet:
    """Cut away everything around the table."""
    filled = cells.filled()
    lines = np.flatnonzero(filled.any(axis=1))
    if not len(lines):
        raise NoTableError("There is nothing in it. Check that the file was saved or copied whole.")
    counts = filled.sum(axis=1)[lines]
    firsts: list[str] = cells[lines, filled.argmax(axis=1)[lines]].text()
    header = _header_position(counts, firsts)
    if counts[header] == 1 and _second_row_is_header(cells[lines[header:]]):
        header += 1
    body = np.arange(len(lines)) > header
    body &= ~_comments(counts, firsts)
    footer = _footer(cells, lines, firsts, body)
    body &= ~footer
    if not body.any() or counts[body].max() < 2:
        raise NoTableError(
            "It holds no table of at least two rows and two columns. Give a table with ids, "
            "separated by commas, semicolons, tabs or spaces."
        )
    notes: tuple[str, ...] = ()
    if footer.any():
        below = [first for first, is_footer in zip(firsts, footer, strict=True) if is_footer]
        notes = (
            f"{name}: ignored {counted(len(below), 'line')} below the table: {listing(below)}.",
        )

    in_body = np.zeros(len(cells), bool)
    in_body[lines[body]] = True
    used = np.asarray(filled.any(axis=0, where=in_body[:, None]))
    kept = in_body.copy()
    kept[lines[header]] = True
    table = _align_header(cells.pick(kept, np.ones(cells.width, bool)), used)
    table = table.pick(np.ones(len(table), bool), used | table[0].filled())
    return Sheet(name, table, np.flatnonzero(kept) + 1, notes, workbook)


def _header_position(counts: Ints, firsts: list[str]) -> int:
    """Take the first row that is about as full as the rows below."""
    usual = np.percentile(counts[-max(len(counts) * 3 // 4, 1) :], 90, method="higher")
    for row, (count, first) in enumerate(zip(counts, firsts, strict=True)):
        following = firsts[row + 1] if row + 1 < len(firsts) else ""
        header_follows = following != "" and bool(ANY_ID.fullmatch(following))
        if count > 1 and ANY_ID.fullmatch(first) and not (header_follows and count < usual):
            return row
        is_title = count < usual and header_follows
        is_comment = first.startswith("#") and (count < usual or following.startswith("#"))
        if count >= min(usual - 1, 0.75 * usual) and not is_title and not is_comment:
            return row
    return 0


def _second_row_is_header(rows: Cells) -> bool:
    """Above two columns, one cell is R's short header unless the next row stands out too."""
    if len(rows) < 5 or not rows[0, :1].filled().all():
        return False
    column = rows[1:, int(rows[1].filled().nonzero()[0][-1])]
    title, *values = column.text()
    unlike_the_rest = (
        Cells.WORD_KIND not in column[1:].kind() or len(set(values)) <= len(values) / 3
    )
    return column.kind()[0] == Cells.WORD_KIND and title not in values and unlike_the_rest


def _comments(counts: Ints, firsts: list[str]) -> Flags:
    """Mark QIIME's directives and comment lines. A full row that starts with # is data."""
    usual = np.median(counts)
    return np.array(
        [
            first.startswith("#q2:") or (first.startswith("#") and count <= max(1, usual / 2))
            for first, count in zip(firsts, counts, strict=True)
        ]
    )


def _footer(cells: Cells, lines: Ints, firsts: list[str], body: Flags) -> Flags:
    """Mark the sentences after the last full row. A lone word there may be a row cut short."""
    footer = np.zeros(len(lines), bool)
    for row in np.flatnonzero(body)[::-1]:
        line = cells[lines[row]]
        is_sentence = " " in firsts[row] and Cells.NUMBER_KIND not in line.kind()
        if not is_sentence or line.filled().sum() > max(1, cells.width / 4):
            break
        footer[row] = True
    return footer


def _align_header(table: Cells, used: Flags) -> Cells:
    """Shift R's header, which has no cell above the row names, one place to the right."""
    header = table.codes[0]
    length = int(np.count_nonzero(header != ABSENT))
    if length != np.flatnonzero(used)[-1] or header[0] == BLANK:
        return table
    if np.mean(table.codes[1:, length] != ABSENT) < 0.5:
        return table
    codes = table.codes.copy()
    codes[0] = np.concatenate([[BLANK], header[:-1]])
    return replace(table, codes=codes)
