"""Read a sheet as abundances, setting apart the labels, totals and taxonomy that it carries."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base.arrays import Flags, Floats
from core.base.dataset import Scale
from core.base.errors import InputError, counted, listing, quote
from core.io import lineage, names
from core.io.carried_labels import find_labels
from core.io.cells import ABSENT, Cells
from core.io.dialects import plain_layout
from core.io.ids import check_ids, told_apart
from core.io.metadata import distinct_names, typed_frame
from core.io.orientation import KnownIds, orientation_of
from core.io.sheet import Sheet
from core.io.table import Orientation, Table
from core.io.taxpasta import from_taxpasta

_EXAMINED = 200


@dataclass(frozen=True)
class _Axis:
    """The names along one side of a table, and which of its lines hold words, not numbers."""

    names: list[str]
    named: bool
    wordy: Flags

    def numeric_names(self) -> list[str]:
        return [name for name, wordy in zip(self.names, self.wordy, strict=True) if not wordy]

    def picked(self, keep: Flags) -> list[str]:
        return [self.names[position] for position in np.flatnonzero(keep)]


def read_abundance(
    sheet: Sheet,
    known: KnownIds,
    samples_in: Orientation | None = None,
    labels: Collection[str] = (),
    taxa: Collection[str] = (),
    scale: Scale | None = None,
) -> Table:
    """Read a sheet. `labels` and `taxa` name the columns that are, and are not, sample details."""
    sheet = plain_layout(sheet)
    _check_whole_rows(sheet)
    body, rows, columns = _frame(sheet, known)
    if rows.wordy.all() or columns.wordy.all():
        raise InputError("It has no columns of numbers, so it is not an abundance table.")
    if samples_in is None:
        numbers = body.pick(~rows.wordy, ~columns.wordy)
        samples_in = _orientation(sheet, numbers, rows, columns, known)
    samples, features = (rows, columns) if samples_in == "rows" else (columns, rows)
    body = body if samples_in == "rows" else body.transposed()
    if not features.named:
        raise InputError("Its taxa have no names. Add a header or a first column that names them.")

    is_detail = samples.wordy | names.matching(samples.names, names.TAXON_DETAIL)
    is_sum = names.matching(samples.names, names.TOTAL)
    is_sample = ~is_detail & ~is_sum
    is_label = find_labels(body, is_sample, features.names, features.wordy)
    is_label |= np.array([name in labels for name in features.names])
    is_label &= np.array([name not in taxa for name in features.names])
    if not is_sample.any() or is_label.all():
        raise InputError("It has labels and totals, but no abundances. Check its role.")
    sample_ids, taxon_ids = samples.picked(is_sample), features.picked(~is_label)
    if not samples.named:
        sample_ids = [f"sample {number}" for number in range(1, len(sample_ids) + 1)]
    check_ids(sample_ids, "sample")
    numbers = body.pick(is_sample, ~is_label)
    values, notes = _values(numbers, sample_ids, taxon_ids, samples_in, scale)
    taxon_ids, namesakes = told_apart(taxon_ids, values)
    notes += namesakes

    label_texts = body.pick(is_sample, is_label).transposed().text()
    label_names = distinct_names(features.picked(is_label))
    metadata, typing_notes = typed_frame(
        sample_ids, dict(zip(label_names, label_texts, strict=True))
    )
    details = dict(
        zip(samples.picked(is_detail), body.pick(is_detail, ~is_label).text(), strict=True)
    )
    sums = body.pick(is_sum, ~is_label).numbers(counts_expected=True)
    set_aside = dict(zip(samples.picked(is_sum), np.nansum(sums, axis=1).tolist(), strict=True))
    set_aside |= {
        name: float(metadata[name].sum())
        for name in label_names
        if names.TOTAL.fullmatch(name) and pd.api.types.is_numeric_dtype(metadata[name])
    }
    if label_names:
        notes.append(f"kept as metadata, not as taxa: {listing(label_names, most=10)}.")
    if not is_sample.all():
        notes.append(f"not counted as samples: {listing(samples.picked(~is_sample), most=10)}.")
    if not samples.named:
        notes.append("it has no sample ids, so the samples are numbered in order.")
    all_notes = (*sheet.notes, *(f"{sheet.name}: {note}" for note in notes), *typing_notes)
    taxonomy = lineage.from_columns(taxon_ids, details)
    table = Table(
        sheet.name, values, metadata, taxonomy, samples_in, samples.named, set_aside, all_notes
    )
    return from_taxpasta(table, details) if sheet.header[0] == "taxonomy_id" else table


def _check_whole_rows(sheet: Sheet) -> None:
    """A row that stops among the numbers was cut short; one that lacks closing text was not."""
    cells = sheet.cells
    for row in np.flatnonzero(cells.codes[1:, -1] == ABSENT) + 1:
        length = int(np.count_nonzero(cells.codes[row] != ABSENT))
        if np.mean(cells[1:, length].kind() == Cells.NUMBER_KIND) >= 0.5:
            raise InputError(
                f"Line {sheet.lines[row]:,} stops after {length:,} of its {cells.width:,} cells. "
                "The file may have been cut short: export or copy it again."
            )


def _frame(sheet: Sheet, known: KnownIds) -> tuple[Cells, _Axis, _Axis]:
    """Part the body from the ids beside and above it, either of which may be lacking."""
    cells, corner = sheet.cells, sheet.header[0]
    titled = bool(names.ANY_ID.fullmatch(corner))
    row_ids = titled or _holds_ids(cells[:, 0], sheet.header[1], known)
    column_ids = titled or _holds_ids(cells[0], sheet.column(0)[0], known)
    body = cells[int(column_ids) :, int(row_ids) :]
    row_names = cells[int(column_ids) :, 0].text() if row_ids else [""] * len(body)
    column_names = cells[0, int(row_ids) :].text() if column_ids else [""] * body.width
    wordy_columns = _wordy(body[:: len(body) // _EXAMINED + 1].transposed())
    numeric = np.flatnonzero(~wordy_columns)
    wordy_rows = _wordy(body[:, numeric[:: len(numeric) // _EXAMINED + 1]])
    return (
        body,
        _Axis(row_names, row_ids, wordy_rows),
        _Axis(column_names, column_ids, wordy_columns),
    )


def _wordy(lines: Cells) -> Flags:
    kinds = lines.kind()
    words, numbers = ((kinds == kind).sum(axis=1) for kind in (Cells.WORD_KIND, Cells.NUMBER_KIND))
    return words > numbers


def _holds_ids(line: Cells, next_title: str, known: KnownIds) -> bool:
    """Tell a first row or column of ids from one of abundances or labels."""
    title, *texts = line.text()
    distinct = len(set(texts)) / len(texts)
    if np.mean(line[1:].kind() == Cells.NUMBER_KIND) < 0.8:
        return distinct > 0.5
    if distinct < 1 or line[:1].kind()[0] == Cells.NUMBER_KIND or names.looks_like_taxon(title):
        return False
    numbered_alike = re.sub(r"\d+", "0", title) == re.sub(r"\d+", "0", next_title)
    serial = all(map(str.isdecimal, texts)) and (
        len(set(map(len, texts))) == 1 or texts == sorted(texts, key=int)
    )
    titled = bool(names.LIKE_AN_ID.search(title))
    return abs(known.lean(texts)) > 0.5 or ((serial or titled) and not numbered_alike)


def _orientation(
    sheet: Sheet, numbers: Cells, rows: _Axis, columns: _Axis, known: KnownIds
) -> Orientation:
    if rows.named != columns.named:
        return "rows" if columns.named else "columns"
    row_step, column_step = (side // 3000 + 1 for side in numbers.codes.shape)
    some = numbers[::row_step, ::column_step].numbers(counts_expected=True)
    return orientation_of(
        some, rows.numeric_names(), columns.numeric_names(), sheet.header[0], known
    )


def _values(
    cells: Cells, samples: list[str], taxa: list[str], samples_in: Orientation, scale: Scale | None
) -> tuple[Floats, list[str]]:
    values = cells.abundances(scale)
    notes = []
    if np.isnan(values.min()) and not (values == 0).any() and not cells.filled().all():
        values[~cells.filled()] = 0
        notes.append("it has blank cells and no zeros, so blanks are read as 0.")
    if not values.min() >= 0:
        bad = np.argwhere(~(values >= 0))
        sample, taxon = bad[0]
        row, column = (samples[sample], taxa[taxon])[:: 1 if samples_in == "rows" else -1]
        text = cells.texts[cells.codes[sample, taxon]]
        problem = f"holds {quote(text)}" if text else "is empty"
        if values[sample, taxon] < 0:
            remedy = "Abundances cannot be negative: give counts or proportions, not logs."
        else:
            remedy = "Put a number there: 0 if the taxon was not seen."
        others = (
            f" {counted(len(bad) - 1, 'other cell')} will need the same." if len(bad) > 1 else ""
        )
        raise InputError(
            f"The cell in row {quote(row)}, column {quote(column)} {problem}. {remedy}{others}"
        )
    return values, notes
