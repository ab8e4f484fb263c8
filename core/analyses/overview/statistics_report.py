"""The overview's tables of tests, as cards."""

import numpy as np
import pandas as pd

from core.analyses.overview.overview import Overview
from core.analyses.overview.terms import MOST_PAIRED_CLASSES
from core.base.errors import counted, quote
from core.numerics.diversity import INDICES
from core.numerics.term_test import LEVEL
from core.reporting.bundle import Section, formatted
from core.study.distances import DISTANCE_TITLES

_TEST = {"df": ("df", ".0f"), "r2": ("R²", ".1%"), "f": ("F", ".2f"), "p_value": ("p", ".3f")}
_HOLM = {"p_holm": ("Corrected p", ".3f")}


def alpha_tests_section(overview: Overview) -> Section:
    title = "Tests of every index"
    if (tests := overview.alpha_tests) is None:
        return Section(title, overview.refusal or "Choose a column to compare by.")
    rows = tests.overall.assign(index=tests.overall["index"].map(INDICES))
    formats = {
        "index": ("Index", ""),
        "method": ("Test", ""),
        "partial_r2": ("Partial R²", ".1%"),
        "f": _TEST["f"],
        "df": _TEST["df"],
        "residual_df": ("Residual df", ".1f"),
        "p_value": _TEST["p_value"],
    }
    text = (
        f"{(rows['p_value'] < LEVEL).sum()} of the {len(rows)} indices go with "
        f"{quote(tests.outcome)} at p < {LEVEL}. They measure "
        "much the same thing, so choose one beforehand, not the one with the smallest p-value."
    )
    return Section(title, text, table=_by_table(overview, rows, formats))


def alpha_pairs_section(overview: Overview) -> Section:
    title, index = "Size of the differences", overview.view.index
    if (tests := overview.alpha_tests) is None:
        return Section(title, overview.refusal or "Choose a column to compare by.")
    if (rows := tests.of(index)[1]).empty:
        return Section(
            title, f"Classes are compared in pairs if there are up to {MOST_PAIRED_CLASSES}."
        )
    rows = rows.assign(
        pair=[
            f"{a} − {b}" if b else f"Each unit of {a}"
            for a, b in rows[["first", "second"]].to_numpy()
        ],
        ends=[
            f"{a:.3g} to {b:.3g}" if np.isfinite(a) else "cannot be told from the other terms"
            for a, b in rows[["effect_low", "effect_high"]].to_numpy()
        ],
    )
    formats = {
        "pair": ("Comparison", ""),
        "effect": ("Difference", "+.3g"),
        "ends": ("95% interval", ""),
        "standardised": ("Standardised", "+.2f"),
        "p_value": _TEST["p_value"],
    }
    text = (
        f"{INDICES[index]} differs in {(rows['p_holm'] < LEVEL).sum()} of "
        f"{counted(len(rows), 'comparison')}, after Holm's correction."
    )
    return Section(title, text, table=_by_table(overview, rows, formats | _HOLM))


def permanova_section(overview: Overview) -> Section:
    title = "PERMANOVA"
    if not (overview.terms and overview.ordination and (test := overview.ordination.permanova)):
        return Section(title, overview.refusal or "Choose a column to compare by.")
    rows = test.terms.assign(spread=test.dispersion["p_value"]).reset_index()
    given = (
        "all the others but its own interactions"
        if overview.params.term_order == "marginal"
        else "the design and the terms above it"
    )
    text = (
        f"{DISTANCE_TITLES[overview.params.distance]} distances between "
        f"{counted(test.samples, 'sample')}."
    )
    text = f"The test is of {text}" + f" Each term is tested after {given}." * (len(rows) > 1)
    table = _readable(rows, {"term": ("Term", ""), **_TEST, "spread": ("Dispersion p", ".3f")})
    return Section(title, " ".join([text, *overview.terms.notes]), table=table)


def pairs_section(overview: Overview) -> Section:
    title, test = "PERMANOVA in pairs", overview.ordination and overview.ordination.permanova
    if not test or test.pairs.empty:
        return Section(
            title, f"Classes are compared in pairs if there are 3 to {MOST_PAIRED_CLASSES}."
        )
    rows = test.pairs.assign(pair=test.pairs["first"] + " and " + test.pairs["second"])
    text = (
        f"{(rows['p_holm'] < LEVEL).sum()} of the {len(rows)} pairs differ, after Holm's "
        "correction."
    )
    return Section(title, text, table=_readable(rows, {"pair": ("Classes", ""), **_TEST, **_HOLM}))


def _by_table(
    overview: Overview, rows: pd.DataFrame, formats: dict[str, tuple[str, str]]
) -> pd.DataFrame:
    several = {"table": ("Table", "")} if len(overview.dataset.tables) > 1 else {}
    return _readable(rows, several | formats)


def _readable(rows: pd.DataFrame, formats: dict[str, tuple[str, str]]) -> pd.DataFrame:
    tiny = {title: {"0.000": "< 0.001"} for title in ("p", "Corrected p", "Dispersion p")}
    return formatted(rows, formats).replace(tiny)
