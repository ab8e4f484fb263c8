"""Find the columns of an abundance table that describe its samples, and are no taxa."""

from collections import Counter

import numpy as np

from core.base.arrays import Flags
from core.io import names
from core.io.cells import Cells
from core.io.numbers import plain_numbers

_EXAMINED = 50
_LARGEST_CODE = 9


def find_labels(body: Cells, is_sample: Flags, titles: list[str], wordy: Flags) -> Flags:
    """Mark columns of text, columns with known names, and the oddments at a table's two ends."""
    is_label = wordy | names.matching(titles, names.SAMPLE_DETAIL)
    is_label |= names.matching(titles, names.TOTAL)
    among_lineages = names.lineage_share(titles) > 0.6
    among_taxon_names = names.taxon_share(titles) > 0.2
    rows = np.flatnonzero(is_sample)
    inner = np.flatnonzero(~is_label)
    inner = inner[len(inner) // 4 : -len(inner) // 4]
    middle = body[np.ix_(rows[:_EXAMINED], inner[:: len(inner) // _EXAMINED + 1])]
    among_counts = len(inner) >= 3 and _whole_share(middle) == 1
    for end in (range(len(titles)), range(len(titles) - 1, -1, -1)):
        for position in end:
            title, column = titles[position], body[rows, position]
            if is_label[position]:
                continue
            if names.looks_like_taxon(title) or names.is_catch_all(title):
                break
            is_measurement = among_counts and _whole_share(column) < 0.75
            if not (among_lineages or is_measurement or _is_code(column, among_taxon_names)):
                break
            is_label[position] = True
    return is_label


def _whole_share(cells: Cells) -> float:
    """Return the share of the numbers that could be counts."""
    texts = cells.texts[cells.codes[cells.kind() == Cells.NUMBER_KIND]]
    numbers = plain_numbers(np.array([text.replace(",", ".") for text in texts], object))
    return float(np.mean((numbers >= 0) & (numbers == np.rint(numbers)))) if len(texts) else 1.0


def _is_code(column: Cells, oddly_named: bool) -> bool:
    """Tell classes coded 0/1 or 1/2/3 from reads, which vary more than that.

    A taxon that is often read once is sometimes read twice, and sometimes missed.
    """
    uses = Counter(text.removesuffix(".0") for text in column.text() if text not in ("", "NA"))
    if set(uses) == {"0", "1"}:
        return uses["1"] >= max(len(column) / 10, 3 if oddly_named else 20)
    small = {str(code) for code in range(1, _LARGEST_CODE + 1)}
    return len(column) >= 20 and set(uses) <= small and 1 < len(uses) <= 4
