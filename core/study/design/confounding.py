"""Find what goes with the outcome, and so could pass for its effect on the microbes."""

import numpy as np
import pandas as pd

from core.base.errors import quote
from core.study.conditions import is_measurement
from core.study.groups import grouping_columns

DEPTH = "sequencing depth"
_LEAST_STRENGTH = 0.2
_FALSE_ALARMS = 0.05
_RESTATES, _DECIDED_SHARE, _PURE_BY_CHANCE = 0.95, 0.2, 1e-4


def confounders(metadata: pd.DataFrame, outcome: str, depth: pd.Series | None) -> pd.DataFrame:
    """Test the outcome against depth and each other column.

    `strength` runs from 0 to 1: Cramér's V between classes, η on ranks between a class and a
    number, and |Spearman's ρ| between numbers. `p_value` is corrected by Bonferroni's rule.
    """
    others = {name: metadata[name] for name in grouping_columns(metadata) if name != outcome}
    if depth is not None:
        others[DEPTH] = depth
    tests = {name: _association(metadata[outcome], column) for name, column in others.items()}
    table = pd.DataFrame(
        [(name, *test) for name, test in tests.items() if test],
        columns=["column", "strength", "p_value"],
    ).set_index("column")
    table["p_value"] = (table["p_value"] * len(table)).clip(upper=1)
    table["confounded"] = (table["strength"] >= _LEAST_STRENGTH) & (
        table["p_value"] < _FALSE_ALARMS
    )
    return table.sort_values("strength", ascending=False)


def confounding_notices(table: pd.DataFrame, outcome: str) -> list[str]:
    """Put the flagged rows into words."""
    flagged = table["strength"][table["confounded"]]
    notices = []
    if len(same := flagged[flagged >= _RESTATES]):
        notices.append(
            f"{quote(outcome)} can hardly be told apart from {', '.join(map(quote, same.index))}."
        )
    if len(related := flagged[flagged < _RESTATES]):
        named = ", ".join(f"{quote(name)} ({value:.2f})" for name, value in related.head(6).items())
        more = f" and {len(related) - 6} more" if len(related) > 6 else ""
        notices.append(
            f"{quote(outcome)} also goes with {named}{more}, on a scale from 0 to 1. "
            "A difference in the microbes could be due to these instead."
        )
    return notices


def restates(column: pd.Series, outcome: pd.Series) -> bool:
    """Say whether a column gives an outcome away, as a tumour's stage gives away the cancer.

    It does if it goes with the outcome almost perfectly, or if a fifth of the samples lie in levels
    that hold one class only, far beyond chance. A number's levels are its runs of one class.
    """
    known = column.notna() & outcome.notna()
    if is_measurement(outcome):
        return (_association(column, outcome) or (0,))[0] >= _RESTATES
    levels, least = column.astype(object).where(known, "(missing)"), _DECIDED_SHARE
    if is_measurement(column):
        by_value = (
            outcome[known]
            .groupby(column[known])
            .agg(lambda classes: "|".join(sorted(set(classes))))
        )
        levels, least = column.map((by_value != by_value.shift()).cumsum()).fillna(0), _RESTATES
    counts = pd.crosstab(levels, outcome).to_numpy()
    sizes, shares = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    is_pure = (counts.max(axis=1) == sizes) & (
        shares[counts.argmax(axis=1)] ** sizes < _PURE_BY_CHANCE
    )
    return bool(sizes[is_pure].sum() >= least * len(column))


def _association(first: pd.Series, second: pd.Series) -> tuple[float, float] | None:
    from scipy import stats  # slow to import, and seldom needed

    measured = is_measurement(first), is_measurement(second)
    known = first.notna() & second.notna()
    first, second = first[known], second[known]
    if min(first.nunique(), second.nunique()) < 2 or len(first) < 6:
        return None
    if all(measured):
        correlation = stats.spearmanr(first, second)
        return abs(float(correlation.statistic)), float(correlation.pvalue)
    if any(measured):
        numbers, classes = (first, second) if measured[0] else (second, first)
        test = stats.kruskal(*(group for _, group in numbers.groupby(classes)))
        return float(np.sqrt(max(test.statistic, 0) / (len(first) - 1))), float(test.pvalue)
    counts = pd.crosstab(first, second).to_numpy()
    chi_square = stats.chi2_contingency(counts, correction=False)
    strength = np.sqrt(chi_square.statistic / len(first) / (min(counts.shape) - 1))
    return float(strength), float(chi_square.pvalue)
