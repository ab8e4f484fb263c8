"""Choose the columns that move the community, the clearest first."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from core.base.arrays import Floats
from core.numerics.linear_models import orthonormal, with_intercept
from core.numerics.multivariate_test import MultivariateTest, z_needed
from core.study.design.terms import coded, degrees_of

MOST_FACTORS = 12
_LEVEL, _HOPELESS = 2e-4, 0.5
Objection = Callable[[str, Mapping[str, Floats]], bool]


def moving_factors(
    test: MultivariateTest,
    columns: pd.DataFrame,
    objects: Objection = lambda _name, _factors: False,
    given: Mapping[str, Floats] = {},
    levels: Mapping[str, float] = {},
) -> dict[str, Floats]:
    """Add columns, and curves in them, to those given while any explains more than chance would.

    Args:
        objects: Is shown each column that would join, with the factors as they would then be.
        levels: The significance levels of columns that need less evidence than the rest.
    """
    chosen = dict(given)
    for terms in chosen.values():
        test = test.beyond(terms)
    waiting = {
        (name, degree): coded(columns[name], degree)
        for name in columns.columns
        for degree in degrees_of(columns[name])
    }
    usual = z_needed(_LEVEL, len(columns.columns))
    needed = {name: z_needed(level) for name, level in levels.items()}
    evidence: dict[tuple[str, int], float] = {}
    while waiting and len(chosen) < MOST_FACTORS + len(given):
        evidence = {key: evidence.get(key) or test.z_score(terms) for key, terms in waiting.items()}
        passing = [key for key, z in evidence.items() if z > needed.get(key[0], usual)]
        if not passing:
            break
        name = max(passing, key=evidence.__getitem__)[0]
        _, degree = best = min(key for key in passing if key[0] == name)
        if objects(name, chosen | {name: waiting[best]}):
            waiting = {key: terms for key, terms in waiting.items() if key[0] != name}
            continue
        # A large effect can mask another, so only later rounds give up on a column.
        hopeless = {key for key, z in evidence.items() if z < _HOPELESS and len(chosen) > 1}
        chosen[name], test, evidence = waiting[best], test.beyond(waiting[best]), {}
        waiting = {
            key: terms
            for key, terms in waiting.items()
            if key not in hopeless and (key[0] != name or key[1] > degree)
        }
    for name in [name for name in chosen if name not in given]:
        others = [terms for other, terms in chosen.items() if other != name]
        if others and not orthonormal(chosen[name], with_intercept(np.hstack(others))).size:
            del chosen[name]
    return chosen
