"""A metadata column of times as numbers. Dates become days since the first."""

import re
from typing import Literal

import pandas as pd

from core.base.errors import InputError, listing, quote
from core.study.conditions import as_text

DateOrder = Literal["auto", "day-first", "month-first"]
_NUMBERED = re.compile(r"(\D*?)\s*(-?\d+(?:[.,]\d+)?)\s*(\D*)")
_YEAR_LAST = re.compile(r"^(\d{1,2})[./ -]+(\d{1,2})[./ -]+(\d{4}|\d{2})\b")
_PACKED_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")


def read_times(column: pd.Series, order: DateOrder) -> pd.Series:
    """Read numbers, labels such as “day 3”, or dates. A missing time stays missing."""
    text = as_text(column).dropna().astype(str)
    if text.empty or not text.str.fullmatch(_PACKED_DATE).all():
        if pd.api.types.is_numeric_dtype(column):
            return column.astype(float)
        parts = text.str.extract(f"^{_NUMBERED.pattern}$")
        units = (parts[0] + parts[2]).str.casefold().str.strip().str.removesuffix("s")
        if parts[1].notna().all() and units.nunique() == 1:
            # In “day-3” the dash only joins, unless other days have none.
            numbers = parts[1].str.replace(",", ".").astype(float)
            joined = parts[1].str.startswith("-").all() and (parts[0] != "").all()
            return (numbers.abs() if joined else numbers).reindex(column.index)
    dates = pd.to_datetime(_month_first(text, order), format="mixed", errors="coerce", utc=True)
    if len(unread := text[~(dates.dt.year >= 1900)].unique()):
        raise InputError(
            f"{quote(column.name)} holds {listing(unread, 3)}, which cannot be read as a time. "
            "Write numbers in one unit, or dates such as 2024-03-31."
        )
    return ((dates - dates.min()) / pd.Timedelta(days=1)).reindex(column.index)


def _month_first(text: pd.Series, order: DateOrder) -> pd.Series:
    """Rewrite dates such as 31/03/2024 in the order that pandas assumes."""
    parts = text.str.extract(_YEAR_LAST).dropna().astype(int)
    possible = {"day-first": (parts[1] <= 12).all(), "month-first": (parts[0] <= 12).all()}
    fitting = [name for name, fits in possible.items() if fits and order in ("auto", name)]
    if not fitting:
        raise InputError(
            f"The dates in {quote(text.name)} do not all fit "
            f"{'one order' if order == 'auto' else f'the order {order}'} of day and month. "
            "Write them like 2024-03-31."
        )
    if len(fitting) > 1 and (unclear := parts.index[parts[0] != parts[1]]).size:
        raise InputError(
            f"In {quote(text.name)}, a date such as {quote(text[unclear[0]])} could have the "
            "day or the month first. Choose the order of dates (--dates day-first or month-first)."
        )
    return text.str.replace(
        _YEAR_LAST, r"\2/\1/\3" if fitting[0] == "day-first" else r"\1/\2/\3", regex=True
    )
