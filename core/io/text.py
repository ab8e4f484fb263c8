"""Split a text file into cells."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from core.base.errors import InputError
from core.io.cells import Cells
from core.io.limits import check_shape
from core.io.numbers import are_numbers

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every binary file
_LINES_EXAMINED = 40
_CHARACTERS_EXAMINED = 5000


def decoded(content: bytes) -> str:
    """Decode as a byte order mark says, else as UTF-8, else as Windows-1252."""
    from bs4.dammit import UnicodeDammit  # slow to import

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(text: str) -> Cells:
    """Read CSV, TSV or space-separated text."""
    delimiter = _delimiter(text)
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_shape(lines, 1 if delimiter == " " else text.count(delimiter) // lines + 1)
    return Cells.from_rows(split_rows(text, delimiter))


def _lines(text: str) -> Iterator[str]:
    return (match.group() for match in _LINE.finditer(text))


def split_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            # A cell may hold line breaks, but a quote left open swallows whole rows.
            if reader.line_num > start and any(
                cell.count("\n") and cell.count(delimiter) >= 2 * len(row) + 4 for cell in row
            ):
                raise csv.Error
            yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'Line {start:,} has a quotation mark (") that is never closed, or a cell of over '
            f"{csv.field_size_limit():,} characters. Correct that line."
        ) from error


def _delimiter(text: str) -> str:
    """Choose the separator that splits the first lines most regularly, and frees most numbers.

    `csv.Sniffer` is misled by titles, decimal commas and the semicolons in lineages.
    """
    lines = list(islice(filter(str.strip, _lines(text)), _LINES_EXAMINED))
    scores = {delimiter: _score(lines, delimiter) for delimiter in "\t,; "}
    best = max("\t,;", key=scores.__getitem__)
    splits, _, numbers = scores[best]
    _, _, spaced_numbers = scores[" "]
    words = sum(len(line[:_CHARACTERS_EXAMINED].split()) for line in lines)
    mostly_numbers = spaced_numbers > max(words / 2, 2 * numbers)
    return " " if mostly_numbers or (splits < len(lines) / 3 < scores[" "][0]) else best


def _score(lines: list[str], delimiter: str) -> tuple[int, int, int]:
    """Count the lines that split, those of the usual width, and the cells that are numbers."""
    starts = [line[:_CHARACTERS_EXAMINED].rstrip("\r\n") for line in lines]
    rows = [next(csv.reader([s], delimiter=delimiter, skipinitialspace=True), []) for s in starts]
    widths = Counter(
        len(row) if len(line) < _CHARACTERS_EXAMINED else line.count(delimiter)
        for row, line in zip(rows, lines, strict=True)
        if len(row) > 1
    )
    cells = np.array([cell.strip() for row in rows for cell in row[:60]], object)
    return widths.total(), max(widths.values(), default=0), int(are_numbers(cells).sum())
