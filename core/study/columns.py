"""Metadata columns as a model's inputs: coded, filled in and scaled by the training samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.base.arrays import Floats
from core.base.errors import InputError, listing, quote
from core.study.conditions import as_text, column_named

Scaler = Literal["standard", "min-max", "max-abs", "robust", "quantile", "unit-norm"]
Levels = dict[str, list[str] | None]
MOST_LEVELS = 50
_QUANTILES = np.linspace(0, 1, 101)


def usable_columns(metadata: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Return the named columns, or explain why one cannot predict anything."""
    columns = {column.name: column for column in (column_named(metadata, name) for name in names)}
    for column in columns.values():
        if objection := column_objection(column):
            raise InputError(f"{quote(column.name)} {objection}. Leave it out of the predictors.")
    return pd.DataFrame(columns, index=metadata.index)


def column_objection(column: pd.Series) -> str | None:
    """Say why a column is no use as a predictor, if it is none."""
    known = column.dropna()
    if known.nunique() < 2:
        return "is empty or the same for all these samples"
    if not pd.api.types.is_numeric_dtype(column):
        if known.nunique() <= min(MOST_LEVELS, len(known) / 2):
            return None
        words = known[pd.to_numeric(known, errors="coerce").isna()].unique()
        if 0 < len(words) < known.nunique() / 2:
            return (
                f"mixes numbers with text, such as {listing(words, 2)}, which should be blank "
                "or a number"
            )
    elif not _is_serial(known):
        return None
    return "names the samples rather than describing them, as an identifier does"


def _is_serial(numbers: pd.Series) -> bool:
    if not numbers.is_unique or (numbers % 1 != 0).any():
        return False
    words = set(str(numbers.name).lower().replace("_", " ").replace(".", " ").split())
    is_named_so = bool(words & {"id", "barcode", "number", "no"}) or str(numbers.name).endswith(
        ("ID", "Id")
    )
    return is_named_so or numbers.max() - numbers.min() == len(numbers) - 1


@dataclass(frozen=True)
class ColumnCoding:
    """Text becomes one 0/1 input for each level, and a missing number becomes the median.

    Attributes:
        levels: Each column's levels, or None for a number.
        quantiles: Percentiles × inputs, in training.
        centre, spread: What the scaler takes away and divides by.
    """

    levels: Levels
    quantiles: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def learned(cls, frame: pd.DataFrame, scaler: Scaler) -> Self:
        levels: Levels = {
            str(name): None
            if pd.api.types.is_numeric_dtype(column)
            else sorted(column.dropna().unique())
            for name, column in frame.items()
        }
        empty = cls(levels, *np.zeros((3, 0)))
        values = empty._numbers(frame)
        values[:, np.isnan(values).all(axis=0)] = 0
        values = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
        quantiles = np.quantile(values, _QUANTILES, axis=0)
        low, first, median, third, high = quantiles[::25]
        centre, spread = {
            "standard": (values.mean(axis=0), values.std(axis=0)),
            "min-max": (low, high - low),
            "max-abs": (0 * low, np.maximum(high, -low)),
            "robust": (median, third - first),
        }.get(scaler, (0 * low, 0 * low))
        return replace(
            empty, quantiles=quantiles, centre=centre, spread=np.where(spread > 0, spread, 1)
        )

    @property
    def inputs(self) -> list[tuple[str, str | None]]:
        """Each input's column and level."""
        return [
            (name, level)
            for name, levels in self.levels.items()
            for level in ([None] if levels is None else levels)
        ]

    def applied(self, frame: pd.DataFrame, scaler: Scaler) -> Floats:
        values = self._numbers(frame)
        values = np.where(np.isnan(values), self.quantiles[len(_QUANTILES) // 2], values)
        if scaler == "quantile":
            for column, marks in zip(values.T, self.quantiles.T, strict=True):
                rising = np.interp(column, marks, _QUANTILES)
                falling = np.interp(-column, -marks[::-1], _QUANTILES[::-1])
                column[:] = ndtri(((rising + falling) / 2).clip(0.005, 0.995))
        if scaler == "unit-norm":
            return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-300)
        return (values - self.centre) / self.spread

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        values = np.empty((len(frame), len(self.inputs)))
        for place, (name, level) in enumerate(self.inputs):
            column = column_named(frame, name)
            if level is not None:
                values[:, place] = (
                    as_text(column).str.casefold() == level.casefold() if column.count() else 0
                )
            elif pd.api.types.is_numeric_dtype(column) or not column.count():
                values[:, place] = column.astype(float)
            else:
                raise InputError(
                    f"{quote(name)} held numbers in training, but holds text here. Correct it."
                )
        return np.where(np.isfinite(values), values, np.nan)
