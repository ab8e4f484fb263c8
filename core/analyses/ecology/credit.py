"""Credit each property only with what the others do not explain."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtr

from core.base.arrays import Floats
from core.base.design import Design
from core.numerics.false_discovery import q_values
from core.numerics.linear_models import orthonormal, with_intercept
from core.numerics.multivariate_test import MultivariateTest
from core.study.design.factors import moving_factors
from core.study.design.terms import coded, degrees_of

LEVEL = 0.05


def credited(values: Floats, properties: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Choose properties one by one, and test each of them and of the rest beside those chosen.

    Returns:
        For each property, `p_value`, `q_value` and `group`. A chosen property is its own group,
        and one that could take its place shares its group and its test. For the rest it is "".
    """
    base = MultivariateTest.of(values, design.subjects).beyond(design.terms)
    looks = 2 * len(base.strata)  # a z-score is the larger of two, in the better stratum
    levels = dict.fromkeys(properties.columns, LEVEL / looks / len(properties.columns))
    chosen = moving_factors(base, properties, levels=levels)

    def p_value(name: str, beside: Iterable[Floats]) -> float:
        test = base.beyond(np.hstack([values[:, :0], *beside]))
        curves = [coded(properties[name], degree) for degree in degrees_of(properties[name])]
        return min(1.0, looks * len(curves) * float(ndtr(-max(map(test.z_score, curves)))))

    def without(name: str) -> list[Floats]:
        return [terms for other, terms in chosen.items() if other != name]

    # A later choice can leave an earlier one with nothing of its own.
    for name in list(chosen)[:-1]:
        if p_value(name, without(name)) > LEVEL:
            del chosen[name]
    table = pd.DataFrame({"group": ""}, properties.columns)
    table["p_value"] = [p_value(name, without(name)) for name in properties.columns]
    table["q_value"] = q_values(table["p_value"].to_numpy())
    leaders = [name for name in chosen if table["q_value"][name] <= LEVEL]
    table.loc[leaders, "group"] = leaders
    for name in properties.columns.difference(pd.Index([*chosen])):
        own = coded(properties[name], max(degrees_of(properties[name])))
        for leader in leaders:
            rest = without(leader)
            is_part = not orthonormal(coded(properties[name]), with_intercept(chosen[leader])).size
            if p_value(name, rest) <= LEVEL and (is_part or p_value(leader, [*rest, own]) > LEVEL):
                table.loc[name] = table.loc[leader]
                break
    return table
