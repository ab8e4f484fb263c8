"""How a column stands to the outcome under study: beside it, behind it, or the same thing."""

import numpy as np
import pandas as pd

from core.base.arrays import Floats
from core.base.errors import InputError, quote
from core.numerics.linear_models import orthonormal, residuals, with_intercept
from core.study.conditions import as_text, is_measurement
from core.study.design import names
from core.study.design.terms import coded

LEAST_LEFT = 0.25
_NEARLY_ALL, _BY_CHANCE = 0.97, 1e-3
_LEAST_SAMPLES_LEFT, _MOST_SHOWN = 6, 4


class InseparableError(InputError):
    """The outcome is the same thing as a batch, so nothing can be said of its effect."""


def share_left(outcome: pd.Series, terms: Floats) -> float:
    """Return the share of the outcome's variation that some terms do not account for."""
    contrasts = orthonormal(coded(outcome), with_intercept(terms[:, :0]))
    left = residuals(contrasts, with_intercept(terms))
    return float(np.square(left).sum() / contrasts.shape[1]) if contrasts.size else 1.0


def follows_from(column: pd.Series, outcome: pd.Series) -> bool:
    """Say whether a column may be an effect of the outcome, as a stage or a drug for cases is.

    Unless its name says so, or it was measured after a treatment, such a column has one value
    throughout a class, and other values elsewhere.
    """
    if names.named_clinical(column.name):
        return True
    if is_measurement(column) and names.named_intervention(outcome.name):
        return not names.named_occasion(column.name)
    if is_measurement(outcome):
        return False
    levels = pd.factorize(column, use_na_sentinel=False)[0]
    overall = np.bincount(levels) / len(levels)
    for rows in pd.Series(levels).groupby(outcome.to_numpy()).indices.values():
        counts = np.bincount(levels[rows])
        if counts.max() >= _NEARLY_ALL * len(rows) and overall[counts.argmax()] ** len(rows) < (
            _BY_CHANCE
        ):
            return True
    return False


def other_names(outcome: pd.Series, metadata: pd.DataFrame) -> set[str]:
    """List the score that an outcome was cut from, and any other classes cut from either."""
    numbers = [column for _, column in metadata.items() if is_measurement(column)]
    scores = [outcome] if is_measurement(outcome) else [n for n in numbers if _is_cut(outcome, n)]
    cuts = [c for _, c in metadata.items() if any(_is_cut(c, score) for score in scores)]
    return {str(column.name) for column in (*scores, *cuts)}


def _is_cut(classes: pd.Series, number: pd.Series) -> bool:
    known = (classes.notna() & number.notna()).to_numpy()
    if is_measurement(classes) or 2 * known.sum() < len(known):
        return False
    codes, values = pd.factorize(classes[known])[0], number.to_numpy(float)[known]
    # Ties are shuffled, or a table sorted by class would make runs of them.
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), values))
    changes, count = np.count_nonzero(np.diff(codes[order])), codes.max()
    is_many = len(codes) >= _LEAST_SAMPLES_LEFT * (count + 1)
    return bool(is_many and 0 < changes <= count + (1 - _NEARLY_ALL) * len(codes))


def is_inseparable(outcome: pd.Series, terms: Floats) -> bool:
    """Say whether too few samples differ in the outcome while they agree in some terms."""
    left = share_left(outcome, terms)
    return left < LEAST_LEFT and left * len(outcome) < _LEAST_SAMPLES_LEFT


def inseparable_error(column: pd.Series, outcome: pd.Series) -> InseparableError:
    counts = ""
    if not is_measurement(column) and not is_measurement(outcome):
        table = pd.crosstab(as_text(column).fillna("no value"), as_text(outcome))
        rows = [
            f"{quote(level)} has " + ", ".join(f"{n:,} of {quote(c)}" for c, n in row.items())
            for level, row in table.iloc[:_MOST_SHOWN, :_MOST_SHOWN].iterrows()
        ]
        counts = f": {'; '.join(rows)}{'; and so on' * (len(table) > _MOST_SHOWN)}"
    return InseparableError(
        f"{quote(outcome.name)} cannot be told apart from {quote(column.name)}{counts}. Any "
        f"difference could be due to either. Add samples that share a {quote(column.name)} but "
        f"differ in {quote(outcome.name)} or, if it can have no effect, name the columns to allow "
        "for without it (Study design on the Data page, or --adjust none)."
    )
