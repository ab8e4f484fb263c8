"""Test each index of alpha diversity against the outcome, allowing for subjects and other terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.analyses.overview.terms import Terms, is_classes
from core.base.arrays import Floats, Ints
from core.base.errors import listing, p_in_words, quote
from core.numerics.diversity import INDICES
from core.numerics.false_discovery import holm
from core.numerics.linear_models import residuals, with_intercept
from core.numerics.mixed_model import MixedModel, Wald
from core.numerics.term_test import LEVEL

_SUBJECTS_TO_JACKKNIFE, _TOO_SURE = 5, 2
_TESTS = ["table", "index", "method", "f", "df", "residual_df", "p_value", "partial_r2"]
_CONTRASTS = ["table", "index", "first", "second", "effect", "effect_low", "effect_high"]
_CONTRASTS += ["standardised", "residual_df", "p_value", "p_holm"]
LEAST_SQUARES, MIXED, JACKKNIFE = "least squares", "mixed model", "jackknife by subject"


@dataclass(frozen=True)
class AlphaTests:
    """For each table and index, the outcome's overall test, and its contrasts or its slope."""

    outcome: str
    allowed_for: list[str]
    overall: pd.DataFrame
    contrasts: pd.DataFrame

    def of(self, index: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.overall[self.overall["index"] == index], self.contrasts[
            self.contrasts["index"] == index
        ]

    def summary(self, index: str) -> str:
        """Describe one index's test, in the first table."""
        overall, contrasts = self.of(index)
        if overall.empty:
            return (
                f"{INDICES[index]} cannot be tested, since it hardly varies or is seldom defined."
            )
        test = overall.iloc[0]
        contrasts = contrasts[contrasts["table"] == test["table"]].dropna(subset="effect")
        verdict = "goes with" if test["p_value"] < LEVEL else "shows no clear link to"
        beyond = f", allowing for {listing(self.allowed_for)}" * bool(self.allowed_for)
        text = (
            f"{INDICES[index]} {verdict} {quote(self.outcome)}{beyond} ({test['method']}, "
            f"F = {test['f']:.2f}, {p_in_words(test['p_value'])})."
        )
        if contrasts.empty:
            return text
        best = contrasts.iloc[contrasts["p_value"].argmin()]
        size = (
            f"{best['effect']:+.3g} (95% interval {best['effect_low']:.3g} to "
            f"{best['effect_high']:.3g})"
        )
        if not best["second"]:
            return f"{text} For each unit more, it changes by {size}."
        which = "The clearest difference" if len(contrasts) > 1 else "The difference"
        return (
            f"{text} {which} is {size}, in {quote(best['first'])} against {quote(best['second'])}."
        )


def alpha_tests(alpha: pd.DataFrame, terms: Terms) -> AlphaTests:
    """Fit each index to the outcome and the other columns, without their interactions."""
    outcome = str(terms.outcome.name)
    others = [name for name in terms.others(outcome) if len(terms.parts.get(name, ())) < 2]
    tests, contrasts = [], []
    for table, own in alpha.groupby("table", sort=False):
        for index, column in own.filter(list(INDICES)).iloc[terms.rows].items():
            known = column.notna().to_numpy()
            if 2 * known.sum() > len(known) and column.std() > 1e-9 * abs(column.mean()):
                found = _tests(column.to_numpy(float)[known], terms.only(known), others)
                tests += [(table, index, *row) for row in found[0]]
                contrasts += [(table, index, *row) for row in found[1]]
    return AlphaTests(
        outcome,
        others,
        pd.DataFrame(tests, columns=_TESTS),
        pd.DataFrame(contrasts, columns=_CONTRASTS),
    )


def _tests(values: Floats, terms: Terms, others: list[str]) -> tuple[list[Any], list[Any]]:
    outcome, subjects = terms.outcome, terms.design.subjects
    own = terms.coded[str(outcome.name)]
    known = with_intercept(terms.stacked(others))
    # Only the directions of the outcome that the other terms leave can be estimated.
    basis, lengths, turn = np.linalg.svd(residuals(own, known), full_matrices=False)
    is_left = lengths > 1e-6
    if not is_left.any() or len(values) <= known.shape[1] + is_left.sum():
        return [], []
    model = MixedModel(values - values.mean(), np.hstack([basis[:, is_left], known]), subjects)
    to_model = turn[is_left].T / lengths[is_left] @ np.eye(is_left.sum(), model.terms.shape[1])

    trends = _subjects_with_trends(outcome, subjects)

    def test(contrasts: Floats) -> tuple[Wald, str]:
        """The jackknife overrules the model where that is clearly too sure, or may be."""
        wald, count = model.test(contrasts @ to_model), trends or terms.design.n_subjects
        if count >= _SUBJECTS_TO_JACKKNIFE + len(contrasts):
            robust = model.jackknife_test(contrasts @ to_model, count)
            if robust.p_value > wald.p_value and (trends or _TOO_SURE * robust.f < wald.f):
                return robust, JACKKNIFE
        return wald, MIXED if terms.design.has_repeats else LEAST_SQUARES

    def effect(contrast: Floats, unit: float = 1) -> tuple[float, ...]:
        if np.abs(turn[~is_left] @ contrast).max(initial=0) > 1e-6:
            return (np.nan,) * 6
        wald = test(contrast[None])[0]
        ends = (wald.estimate + wald.margin * np.array([0, -1, 1])) / unit
        return (*ends, wald.estimate / model.total_deviation, wald.residual_df, wald.p_value)

    rows: list[tuple[Any, ...]]
    if is_classes(outcome):
        codes = dict(zip(outcome.cat.categories, np.eye(own.shape[1] + 1)[:, 1:], strict=True))
        rows = [(a, b, *effect(codes[a] - codes[b])) for a, b in terms.pairs()]
    else:
        rows = [(outcome.name, "", *effect(np.ones(1), outcome.std(ddof=0)))]
    corrected = holm(np.array([row[-1] for row in rows], float))
    wald, method = test(np.eye(len(lengths)) if is_left.all() else turn[is_left])
    share = wald.df * wald.f / (wald.df * wald.f + wald.residual_df)
    return [(method, *wald[:4], share)], [(*row, p) for row, p in zip(rows, corrected, strict=True)]


def _subjects_with_trends(outcome: pd.Series, subjects: Ints) -> int:
    """Count the subjects that have enough samples to respond to the outcome in a way of their own.

    A random intercept alone would take their samples for independent evidence.
    """
    own = outcome.groupby(subjects).agg(["nunique", "size"])
    needed = own["nunique"] if is_classes(outcome) else 2
    varies = own["nunique"] > 1
    return int(varies.sum()) if (own["size"] > needed)[varies].any() else 0
