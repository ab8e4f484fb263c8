"""Turn a metadata column into groups of samples."""

import re

import numpy as np
import pandas as pd

from core.base.arrays import Ints
from core.base.errors import counted, quote
from core.preprocess.conditions import MOST_NUMERIC_LEVELS, as_text, column_named, is_measurement

_OUTCOME = re.compile("outcome|response|status|disease|diagnosis|^dx$|group|treatment|label", re.I)
_CONTROL = re.compile(
    r"0|no?|false|neg(ative)?|non\b.*|healthy|normal|clean|c(on)?tro?l?s?|hc", re.I
)
_SUBJECT = re.compile(
    r"(host.?)?(subject|patient|participant|individual|donor|mouse|animal|plant|field|plot)(.?id)?"
    r"|(family|household|cage).?id",
    re.I,
)


def groups_of(column: pd.Series) -> pd.Series:
    """Return ordered groups: a column's own classes, or the thirds of a measurement."""
    if is_measurement(column):
        ranks = column.rank(pct=True)
        thirds = column.groupby((ranks > 1 / 3).astype(int) + (ranks > 2 / 3))
        low, high = (as_text(thirds.transform(end).round(3)) for end in ("min", "max"))
        names = (low + " to " + high).where(column.notna())
    else:
        names = as_text(column)
    order = names[column.sort_values().index].dropna().unique()
    return names.astype(pd.CategoricalDtype(order, ordered=True))


def grouping_columns(metadata: pd.DataFrame) -> list[str]:
    """List the columns that can group samples: not constant, and not one name per sample."""
    return [
        name
        for name, column in metadata.items()
        if isinstance(name, str)
        and (is_measurement(column) or 1 < column.nunique() <= column.count() / 2)
    ]


def likely_outcome(metadata: pd.DataFrame) -> str | None:
    """Suggest a column with a few classes, preferring one that is named like an outcome."""
    few = [
        name
        for name in grouping_columns(metadata)
        if metadata[name].nunique() <= MOST_NUMERIC_LEVELS
    ]
    return min(few, key=lambda name: not _OUTCOME.search(name), default=None)


def likely_control(classes: list[str]) -> str:
    """Return the class that is named like a control, or else the first."""
    return min(classes, key=lambda name: not _CONTROL.fullmatch(name))


def likely_subject(metadata: pd.DataFrame) -> str | None:
    """Return a column that is named like a subject and has repeats, if there is one."""
    named = (name for name in metadata.columns if _SUBJECT.fullmatch(name))
    return next((name for name in named if metadata[name].dropna().duplicated().any()), None)


def subject_column(
    metadata: pd.DataFrame, name: str | None, other_than: str | None
) -> pd.Series | None:
    """Return the named column, nothing for "none", or by default the likely one."""
    taken = [column_named(metadata, other_than).name] if other_than else []
    name = name or likely_subject(metadata.drop(columns=taken)) or "none"
    return None if name.lower() == "none" else column_named(metadata, name)


def subject_codes(subject: pd.Series | None, n_samples: int) -> Ints:
    """Number the subjects from 0. A sample with no subject stands alone."""
    alone = np.arange(n_samples)
    codes = alone if subject is None else subject.factorize()[0]
    return pd.factorize(np.where(codes < 0, -1 - alone, codes))[0]


def repeated_measures(metadata: pd.DataFrame) -> list[str]:
    """Warn, for an analysis that takes samples as independent, if they seem not to be."""
    if (name := likely_subject(metadata)) is None:
        return []
    subjects = counted(metadata[name].nunique(), "subject")
    return [
        f"These are repeated measures, of {subjects} in {quote(name)}, and this analysis takes "
        "them as independent, so it may be too sure. Keep one sample of each, or use the Time "
        "series page."
    ]
