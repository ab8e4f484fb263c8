"""Numbers as people write them: 1234.5, 1 234,5, 1,234 or 12%."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.base.arrays import Flags, Floats
from core.base.dataset import Scale
from core.base.errors import InputError, quote

Texts = NDArray[np.object_]

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>"})

_DECORATED = re.compile(
    r"[-+−]?(?:\d+(?:[.,'’\s]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?\s?%?"
)
_DECORATION = re.compile(r"[\s'’%]")
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"),
}
_SHORTENED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})*[{mark}]\d{{1,3}}") for mark in ",."
}
_MARKED_PER_WHOLE = 200


def plain_numbers(texts: Texts) -> Floats:
    """Read the texts that need no interpreting; the others give NaN."""
    numbers = np.array(pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce"), np.float64)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def are_numbers(texts: Texts) -> Flags:
    """Mark the texts that are a number under some convention."""
    found = ~np.isnan(plain_numbers(texts))
    found[~found] = [bool(_DECORATED.fullmatch(text)) for text in texts[~found]]
    return found


def read_numbers(texts: Texts, *, counts_expected: bool, decimal: str = "") -> Floats:
    """Read numbers that share one convention for commas and points. Other texts give NaN.

    Among abundances, "1,234" or "1.234" beside bare numbers under a thousand is a count in the
    thousands. Among measurements, only the other numbers' marks can settle it, or the `decimal`
    mark that the rest of the file uses.
    """
    numbers = plain_numbers(texts)
    decorated = [i for i in np.flatnonzero(np.isnan(numbers)) if _DECORATED.fullmatch(texts[i])]
    if not decorated and not ((counts_expected or decimal == ",") and _only_grouped(texts, ".")):
        return numbers
    usable = np.concatenate([np.flatnonzero(~np.isnan(numbers)), decorated]).astype(int)
    bare = [
        _DECORATION.sub("", normalize("NFKC", text)).replace("−", "-") for text in texts[usable]
    ]
    if mark := _thousands_mark(bare, counts_expected, decimal):
        bare = [text.replace(mark, "") for text in bare]
    numbers[usable] = plain_numbers(np.array([text.replace(",", ".") for text in bare], object))
    return numbers


def read_abundances(texts: Texts, scale: Scale | None) -> Floats:
    """Read a table's distinct numbers. The `scale`, if the user gave it, settles any doubt.

    A spreadsheet that takes the count 1.200 for a decimal saves it as 1.2, and 2.000 as 2. The
    second cannot be told from two reads, so such a table is not read unasked.
    """
    for mark in ".,":
        if shortened := _shortened_thousands(texts, mark):
            if scale is None:
                raise InputError(
                    f"Numbers such as {quote(shortened)} look like counts in the thousands, whose "
                    "last zeros were dropped by a spreadsheet. Export the table again without "
                    "thousands separators. Or set the scale: “counts” reads them as thousands, "
                    f"though 2{mark}000 stays 2, and “other” as decimals (--scale)."
                )
            if scale == "counts":
                groups = (text.split(mark) for text in texts)
                whole = [head + "".join(g.ljust(3, "0") for g in rest) for head, *rest in groups]
                return plain_numbers(np.array(whole, object))
    return read_numbers(texts, counts_expected=scale in (None, "counts"))


def _shortened_thousands(texts: Texts, mark: str) -> str:
    """Return an example. True decimals include some under 1, and hardly any whole numbers."""
    marked = [text for text in texts if mark in text and not text.endswith(f"{mark}0")]
    short = [text for text in marked if mark in text[-3:]]
    if not short or not all(map(_SHORTENED[mark].fullmatch, marked)):
        return ""
    whole = sum(text.removesuffix(f"{mark}0").isdecimal() and text[0] != "0" for text in texts)
    return short[0] if 2 * len(short) <= len(marked) < _MARKED_PER_WHOLE * whole else ""


def decimal_mark(texts: Texts) -> str:
    """Return the one mark that some of these numbers can only be using for decimals, or ""."""
    marks = {
        mark
        for text in texts[are_numbers(texts)]
        for mark in ",."
        if mark in text and not _GROUPED[mark].fullmatch(text)
    }
    return marks.pop() if len(marks) == 1 else ""


def _only_grouped(texts: Iterable[str], mark: str) -> bool:
    """Say whether a mark occurs, and could everywhere be grouping thousands."""
    seen = False
    for text in texts:
        if mark in text:
            if not _GROUPED[mark].fullmatch(text):
                return False
            seen = True
    return seen


def _thousands_mark(texts: list[str], counts_expected: bool, decimal: str) -> str | None:
    unmarked = [abs(int(text)) for text in texts if text.lstrip("+-").isdecimal()]
    like_counts = any(unmarked) and 2 * sum(n >= 1000 for n in unmarked) <= len(texts) - len(
        unmarked
    )
    for mark, other in (",.", ".,"):
        if _only_grouped(texts, mark):
            certain = any(text.count(mark) > 1 or other in text for text in texts)
            if certain or decimal == other or (like_counts and counts_expected):
                return mark
    with_comma = next((text for text in texts if "," in text), None)
    with_point = next((text for text in texts if "." in text), None)
    if with_comma and with_point:
        raise InputError(
            f"The numbers {quote(with_comma)} and {quote(with_point)} use different decimal marks. "
            "Save the file with one of them."
        )
    if with_comma and not decimal and _only_grouped(texts, ",") and max(unmarked, default=0) < 1000:
        raise InputError(
            f"In {quote(with_comma)}, the comma could mark decimals or thousands. "
            "Save the file with decimal points and no thousands separators."
        )
    return None
