"""Pick samples by a condition on their metadata, such as `site=ileum,rectum` or `age>=18`."""

import operator
import re

import numpy as np
import pandas as pd

from core.base.arrays import Flags
from core.base.errors import InputError, listing, quote

MOST_NUMERIC_LEVELS = 8
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_OPERATOR = re.compile(r"!=|>=|<=|=|>|<")


def column_named(metadata: pd.DataFrame, name: str) -> pd.Series:
    """Return a metadata column, whatever the case of its name."""
    name = name.strip()
    for column in sorted(metadata.columns, key=lambda column: column != name):
        if column.casefold() == name.casefold():
            return metadata[column]
    if metadata.columns.empty:
        raise InputError(f"There is no metadata, so no column {quote(name)}. Add a metadata file.")
    raise InputError(
        f"The metadata has no column {quote(name)}. Choose from {listing(metadata.columns, 15)}."
    )


def is_measurement(column: pd.Series) -> bool:
    """Tell a measured number from a code such as 0/1."""
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_NUMERIC_LEVELS


def as_text(column: pd.Series) -> pd.Series:
    """Write a column's values as users would type them: 1, not 1.0. Missing values stay missing."""
    if pd.api.types.is_numeric_dtype(column):
        return column.map(lambda value: f"{value:.12g}", na_action="ignore")
    return column


def samples_where(metadata: pd.DataFrame, condition: str) -> Flags:
    """Mark the samples that meet a condition. A missing value meets none."""
    splits = list(_OPERATOR.finditer(condition))
    if not splits:
        raise InputError(
            f"The condition {quote(condition)} has no comparison. "
            "Write it like site=ileum,rectum or age>=18."
        )
    # A column's own name may hold a sign, as in "BMI>30".
    split = next((s for s in splits if condition[: s.start()] in metadata.columns), splits[0])
    column = column_named(metadata, condition[: split.start()])
    sign, wanted = split.group(), condition[split.end() :].strip()
    if sign in _COMPARISONS:
        bound = pd.to_numeric(wanted, errors="coerce")
        if not pd.api.types.is_numeric_dtype(column) or np.isnan(bound):
            raise InputError(
                f"The condition {quote(condition)} needs numbers on both sides. "
                "To pick by name, use = instead."
            )
        return np.asarray(_COMPARISONS[sign](column, bound), bool)
    text = as_text(column)
    levels = text.dropna().unique().tolist()
    matches = text.isin(_levels_named(wanted, levels, str(column.name))).to_numpy()
    return np.asarray(matches if sign == "=" else ~matches & text.notna().to_numpy())


def _levels_named(wanted: str, levels: list[str], column: str) -> list[str]:
    """Read a comma-separated list, in which a level's own name may hold commas."""
    spelling = {level.casefold(): level for level in levels} | {level: level for level in levels}
    pieces, named = wanted.split(","), []
    while pieces:
        for length in range(len(pieces), 0, -1):
            name = ",".join(pieces[:length]).strip()
            if level := spelling.get(name) or spelling.get(name.casefold()):
                named.append(level)
                pieces = pieces[length:]
                break
        else:
            raise InputError(
                f"The column {quote(column)} has no value {quote(pieces[0])}. "
                f"Its values are {listing(levels, most=12)}."
            )
    return named
