"""The cards and downloads of how communities follow their environment."""

from typing import Any

import pandas as pd

from core.analyses.ecology.credit import LEVEL
from core.analyses.ecology.environment import Environment
from core.analyses.ecology.environment_tests import FRACTIONS
from core.analyses.ecology.figures import environment as plots
from core.analyses.ecology.report.card import Card
from core.base.errors import counted, listing, quote, taxa_count
from core.reporting.bundle import formatted


def _p(p_value: float) -> str:
    return "which the design leaves no way to test" if pd.isna(p_value) else f"p = {p_value:.2g}"


def biplot_card(part: Environment) -> tuple[str, Any]:
    measured = int((part.arrows["level"] == "").sum())
    key = " An arrow points to where its property is high." * bool(measured)
    key += f" The {plots.MOST_ARROWS} longest are drawn." * (measured > plots.MOST_ARROWS)
    key += " A cross marks the middle of a class." * (measured < len(part.arrows))
    key += " What is allowed for is taken out of the picture." * bool(part.factors)
    return part.summary + key, plots.biplot_figure(part)


def tests_card(part: Environment) -> tuple[str, Any] | None:
    if len(part.properties) == 1:
        return None
    each = part.dbrda.iloc[1:].sort_values("r2", ascending=False, kind="stable")
    formats = {
        "property": ("Property", ""),
        "r2_alone": ("R² alone", ".1%"),
        "r2": ("R² beyond the rest", ".1%"),
        "p_value": ("p", ".2g"),
        "q_value": ("q", ".2g"),
    }
    factors = f" and {listing(part.factors, 4)}" * bool(part.factors)
    return (
        f"Beyond the other properties{factors}, "
        f"{(each['q_value'] <= LEVEL).sum() or 'none'} of the {len(each)} can "
        f"be shown to matter, at a false discovery rate of {LEVEL}. Two that rise and fall "
        "together can hide each other here, however much each explains alone.",
        formatted(pd.concat([part.dbrda.iloc[:1], each]).reset_index(), formats),
    )


def variance_card(part: Environment) -> tuple[str, Any] | None:
    if part.variance is None:
        return None
    shares, p_values = part.variance["adjusted_r2"], part.variance["p_value"]
    first, second, shared, *_, rest = shares
    factors = [name for name in part.factors if name not in part.against]
    after = f"After the {shares.iloc[3]:.1%} of {listing(factors, 4)}, the" if factors else "The"
    text = (
        f"{after} properties alone explain {first:z.1%} of the variation ({_p(p_values.iloc[0])}), "
        f"and {listing(part.against, 4)} alone {second:z.1%} ({_p(p_values.iloc[1])}). They share "
        f"{shared:z.1%}, and {rest:.1%} is unexplained."
    )
    text += " Read a share below zero as none." * bool((shares.round(3) < 0).any())
    if part.has_repeats:
        text += " The shares count every sample as independent, but the tests do not."
    titles = {
        FRACTIONS[key]: f"{quote(names[0])}{ending}"
        for key, names, ending in (
            ("first", part.properties, " alone"),
            ("second", part.against, " alone"),
            ("others", factors, ", allowed for"),
        )
        if len(names) == 1
    }
    return text, plots.variance_figure(shares.rename(lambda n: titles.get(n, n.capitalize())))


def mantel_card(part: Environment) -> tuple[str, Any]:
    whole, each = part.mantel.iloc[0], part.mantel.iloc[1:]
    text = (
        "Differences between communities correlate with differences in the properties at "
        f"r = {whole['r']:.3f} ({_p(whole['p_value'])})"
    )
    if held := list(dict.fromkeys([*part.against, *part.factors])):
        text += (
            f", and at {whole['partial_r']:.3f} ({_p(whole['partial_p_value'])}) with "
            f"{listing(held, 4)} held constant"
        )
    text += "."
    if part.factors:
        text += f" Both tests ask whether r is more than {listing(part.factors, 4)} would give."
    formats = {
        "property": ("Property", ""),
        "r": ("r", ".3f"),
        "p_value": ("p", ".2g"),
        "q_value": ("q", ".2g"),
        "partial_r": ("Partial r", ".3f"),
        "partial_p_value": ("Partial p", ".2g"),
        "partial_q_value": ("Partial q", ".2g"),
    }
    each = each.sort_values("r", ascending=False, kind="stable")
    table = pd.concat([part.mantel.iloc[:1], each]) if len(each) > 1 else each
    return text, formatted(table.reset_index(), formats)


def correlations_card(part: Environment) -> tuple[str, Any] | None:
    table = part.correlations
    if table.empty:
        return None
    found = table[table["q_value"] <= LEVEL]
    beyond = f", beyond {listing(part.factors, 4)}" * bool(part.factors)
    text = (
        f"Of {counted(len(table), 'correlation')} with the most abundant "
        f"{taxa_count(table.index.nunique())}{beyond}, {len(found) or 'none'} "
        f"{'pass' if len(found) > 1 else 'passes'} a false discovery rate of {LEVEL}."
    )
    if len(found):
        best = found.iloc[found["rho"].abs().argmax()]
        text += (
            f" Dots mark them. The strongest is of {quote(best['label'])} with "
            f"{quote(best['level'] or best['property'])} (ρ = {best['rho']:.2f})."
        )
    return text, plots.correlations_figure(part)


CARDS = (
    Card("db-RDA", 520, biplot_card),
    Card("Each property's test", 0, tests_card, style="figures"),
    Card("Variance partitioning", 280, variance_card),
    Card("Mantel tests", 0, mantel_card, style="figures"),
    Card("Taxa and properties", 640, correlations_card),
)
FILES = {
    "dbrda": "Tests of db-RDA",
    "ordination": "Coordinates",
    "arrows": "Arrows",
    "variance": "Variance partitioning",
    "mantel": "Mantel tests",
    "correlations": "Correlations",
}
