"""Find what the tests of the properties must allow for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.analyses.ecology.settings import StrataParams
from core.analyses.ecology.strata import Caution, with_factors
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import listing
from core.numerics.multivariate_test import MultivariateTest
from core.study.conditions import is_measurement
from core.study.design.computed import Summaries
from core.study.design.factors import moving_factors
from core.study.design.finding import community_scores
from core.study.design.outcomes import is_inseparable, share_left
from core.study.design.terms import coded
from core.study.design.words import Role

_LEVEL, _NOTHING_LEFT = 0.01, 1e-6


def with_confounders(
    samples: Dataset, params: StrataParams, first: Sequence[str], second: Sequence[str]
) -> Dataset:
    """Find the design's factors, then any that a measurement hides or the second set holds.

    A batch that sets a measurement looks like that measurement under another name, and has little
    effect beside it. So classes are judged again without the measurements.
    """
    metadata, studied = samples.metadata, [*first, *second]
    design = with_factors(samples, params, *(metadata[name] for name in studied)).design
    close = [name for name, role in design.roles.items() if role == Role.RESTATES]
    factors, summaries = dict(design.factors), Summaries(samples)
    test = MultivariateTest.of(community_scores(samples), design.subjects)

    def moving(candidates: Sequence[str], spared: Sequence[str]) -> dict[str, Floats]:
        def objects(name: str, chosen: Mapping[str, Floats]) -> bool:
            terms = np.hstack([own for other, own in chosen.items() if other not in spared])
            is_computed = name not in second and summaries.give(metadata[name])
            return is_computed or any(_is_lost(metadata[own], terms) for own in spared)

        given = {n: coded(metadata[n]) for n in spared if not is_measurement(metadata[n])} | factors
        levels = dict.fromkeys([*close, *second], _LEVEL)
        found = moving_factors(test, metadata[[*candidates]], objects, given, levels)
        return {name: terms for name, terms in found.items() if name not in given}

    if not params.adjust:
        free = [name for name, role in design.roles.items() if role in (Role.RESTATES, Role.IDLE)]
        factors |= moving([name for name in free if not is_measurement(metadata[name])], studied)
        factors |= moving(second, first)
    asked = {name.strip().casefold() for name in (*params.adjust, params.cohort or "")}
    factors |= {name: coded(metadata[name]) for name in second if name.casefold() in asked}
    notes: list[str] = []
    if factors:
        why = "as you chose" if params.adjust else "found to move the community"
        notes.append(Caution(f"The properties' tests allow for {listing(factors, 12)}, {why}."))
    if close := [name for name in close if name not in factors]:
        note = (
            f"{listing(close)} cannot be told apart from the columns under study in these "
            f"{samples.n_samples:,} samples, so an effect could be due to either."
        )
        has_classes = not all(is_measurement(metadata[name]) for name in close)
        notes.append(Caution(note) if has_classes else note)
    return replace(samples, found_design=replace(design, factors=factors)).noting(*notes)


def _is_lost(column: pd.Series, terms: Floats) -> bool:
    """A measurement can be tested on however little of it the terms leave."""
    if is_measurement(column):
        return share_left(column, terms) < _NOTHING_LEFT
    return is_inseparable(column, terms)
