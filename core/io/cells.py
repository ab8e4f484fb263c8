"""A rectangle of text cells, stored as codes into a list of the distinct texts.

An abundance table repeats a few thousand texts millions of times. Coding them keeps every cell
exactly as written, ids included, while each text is examined only once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np

from core.base.arrays import Flags, Floats, Ints
from core.base.dataset import Scale
from core.io.limits import check_shape
from core.io.numbers import MISSING, Texts, are_numbers, read_abundances, read_numbers

BLANK = 0  # the code of a cell with nothing in it
ABSENT = 1  # the code of a cell beyond the end of a short row


@dataclass(frozen=True)
class Cells:
    """Cells that can be sliced like an array.

    Attributes:
        codes: For each cell, its position in `texts`.
        kinds: For each text, `MISSING_KIND`, `NUMBER_KIND` or `WORD_KIND`.
    """

    codes: Ints
    texts: Texts
    kinds: Ints

    MISSING_KIND, NUMBER_KIND, WORD_KIND = range(3)

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]]) -> Self:
        """Code rows of any lengths, trimming the spaces around each text."""
        code_of: defaultdict[str | None, int] = defaultdict(count(2).__next__)
        code_of.update({"": BLANK, None: ABSENT})
        coded: list[Ints] = []
        width = 0
        for row in rows:
            width = max(width, len(row))
            check_shape(len(coded) + 1, width)
            size = np.min_scalar_type(len(code_of) + len(row))
            coded.append(np.fromiter(map(code_of.__getitem__, row), size, len(row)))
        codes = np.full((len(coded), width), ABSENT, np.min_scalar_type(len(code_of)))
        for line, row_codes in zip(codes, coded, strict=True):
            line[: len(row_codes)] = row_codes
        texts = np.array([(text or "").strip() for text in code_of], object)
        spaces = np.flatnonzero(texts == "")[2:]
        if len(spaces):
            codes[np.isin(codes, spaces)] = BLANK
        kinds = np.full(len(texts), cls.NUMBER_KIND, np.int8)
        others = np.flatnonzero(~are_numbers(texts))
        kinds[others] = [
            cls.MISSING_KIND if text.lower() in MISSING else cls.WORD_KIND for text in texts[others]
        ]
        return cls(codes, texts, kinds)

    def __getitem__(self, index: Any) -> Self:
        return replace(self, codes=self.codes[index])

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1])

    def transposed(self) -> Self:
        return replace(self, codes=self.codes.T)

    def pick(self, rows: Flags, columns: Flags) -> Self:
        """Keep the marked rows and columns, without a copy where they lie together."""
        return self[_as_index(rows)][:, _as_index(columns)]

    def text(self) -> Any:
        """Return the texts as a list, or as a list of rows."""
        return self.texts[self.codes].tolist()

    def filled(self) -> Flags:
        return self.codes > ABSENT

    def kind(self) -> Ints:
        return self.kinds[self.codes]

    def numbers(self, *, counts_expected: bool) -> Floats:
        """Read the cells as numbers under one convention; the rest give NaN."""
        return self._read(partial(read_numbers, counts_expected=counts_expected))

    def abundances(self, scale: Scale | None) -> Floats:
        return self._read(partial(read_abundances, scale=scale))

    def _read(self, read: Callable[[Texts], Floats]) -> Floats:
        used = np.zeros(len(self.texts), bool)
        used[self.codes] = True
        used &= self.kinds == self.NUMBER_KIND
        numbers = np.full(len(self.texts), np.nan)
        numbers[used] = read(self.texts[used])
        return numbers[self.codes]


def _as_index(keep: Flags) -> slice | Ints:
    kept = np.flatnonzero(keep)
    together = len(kept) and kept[-1] - kept[0] + 1 == len(kept)
    return slice(kept[0], kept[-1] + 1) if together else kept
