"""Turn columns of text about samples into numbers and classes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from core.base.errors import InputError, listing, quote
from core.io.numbers import MISSING, are_numbers, decimal_mark, read_numbers

_CODE = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")  # digits that a number would not give back


def typed_frame(
    ids: Sequence[str], columns: Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, list[str]]:
    """Type each column, and say which spellings were merged.

    A column is numeric if all its values are numbers. "NA" and blanks are missing; "None" is not.
    """
    index = pd.Index(ids, name="sample_id", dtype=str)
    decimal = decimal_mark(np.array(list(set().union(*columns.values())), object))
    typed, notes = {}, []
    for name, texts in columns.items():
        codes, distinct = pd.factorize(np.array(texts, object))
        present = np.array([text.lower() not in MISSING for text in distinct], bool)
        values = distinct[present]
        if are_numbers(values).all() and not any(map(_CODE.fullmatch, values)):
            try:
                numbers = read_numbers(distinct, counts_expected=False, decimal=decimal)
            except InputError as error:
                notes.append(f"The column {quote(name)} is kept as text. {error}")
            else:
                typed[name] = pd.Series(numbers[codes], index)
                continue
        spelling = usual_spellings([text for text in texts if text.lower() not in MISSING])
        if merged := [f"{text} → {usual}" for text, usual in spelling.items() if text != usual]:
            notes.append(f"Merged spellings in the column {quote(name)}: {listing(merged)}.")
        typed[name] = pd.Series([spelling.get(text) for text in texts], index, dtype=str)
    return pd.DataFrame(typed, index=index), notes


def usual_spellings(texts: list[str]) -> dict[str, str]:
    """Map each text to the commonest of those that differ from it only in how they were typed."""
    usual: dict[str, str] = {}
    ranked = sorted(Counter(texts).items(), key=lambda item: (-item[1], item[0]))
    return {text: usual.setdefault(_plainly(text), text) for text, _ in ranked}


def _plainly(text: str) -> str:
    """Ignore case, spacing, a closing full stop, and how accents and wide letters are encoded."""
    return " ".join(normalize("NFKC", text).casefold().split()).removesuffix(".")


def distinct_names(names: Sequence[str]) -> list[str]:
    """Name blank headers by their place, and number repeated ones."""
    seen: Counter[str] = Counter()
    distinct = []
    for position, written in enumerate(names, start=1):
        name = written or f"column {position}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def merge_frames(frames: list[tuple[str, pd.DataFrame]]) -> tuple[pd.DataFrame, list[str]]:
    """Merge named frames that share an index. Where two disagree on a column, both are kept."""
    merged: dict[str, pd.Series] = {}
    notes = []
    for source, frame in frames:
        for name in frame.columns:
            column = frame[name]
            if name not in merged:
                merged[name] = column
                continue
            both = merged[name].notna() & column.notna()
            if merged[name].dtype == column.dtype and merged[name][both].equals(column[both]):
                merged[name] = merged[name].fillna(column)
            elif column.notna().any():
                merged[f"{name} ({source})"] = column
                notes.append(f"{source} has other values for {quote(name)}, so both are kept.")
    return pd.DataFrame(merged, index=frames[0][1].index), notes
