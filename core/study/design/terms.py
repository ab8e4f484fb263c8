"""Metadata columns as the terms of a linear model. A missing value loses no sample."""

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander

from core.base.arrays import Floats
from core.study.conditions import is_measurement

_SAMPLES_PER_DEGREE, _HIGHEST_DEGREE, _FURTHEST = 25, 6, 4


def coded(column: pd.Series, degree: int = 1) -> Floats:
    """Code classes 0/1, or a measurement as a line and, above degree 1, a curve in its ranks.

    The samples with no value form a class of their own, as do those in classes of one sample.
    """
    if not is_measurement(column):
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        codes = pd.factorize(np.where(np.bincount(codes)[codes] > 1, codes, -1))[0]
        return (codes[:, None] == np.arange(1, codes.max() + 1)).astype(float)
    column = column.where(np.isfinite(column))
    known = column.notna().to_numpy()
    line = ((column - column.mean()) / column.std()).clip(-_FURTHEST, _FURTHEST).fillna(0)
    terms = [line.to_numpy()[:, None]]
    if degree > 1:
        ranks = (2 * (column.rank() - 0.5) / column.count() - 1).fillna(0).to_numpy()
        terms.append(legvander(ranks, degree)[:, 1:] * known[:, None])
    return np.hstack(terms if known.all() else [*terms, ~known[:, None]])


def degrees_of(column: pd.Series) -> list[int]:
    """List the curves worth trying for a column, the simplest first."""
    if not is_measurement(column):
        return [1]
    highest = min(_HIGHEST_DEGREE, column.count() // _SAMPLES_PER_DEGREE + 1, column.nunique() // 2)
    return sorted({1, min(2, highest), highest})


def n_terms(column: pd.Series) -> int:
    """Count a column's terms at degree 1, without coding it."""
    return 1 if is_measurement(column) else int((column.value_counts(dropna=False) > 1).sum()) - 1
