"""Batches that show no clear effect, but could still pass for an outcome's."""

from dataclasses import replace

import pandas as pd

from core.base.dataset import Dataset
from core.base.errors import quote
from core.study.design.balance import goes_with
from core.study.design.names import is_technical
from core.study.design.outcomes import LEAST_LEFT, share_left
from core.study.design.terms import coded
from core.study.design.words import Role

_MOST_CLASSES, _BATCH_LEVEL = 20, 0.01


def with_batches(samples: Dataset, outcome: pd.Series) -> Dataset:
    """Allow for any batch that goes with the outcome. One too weak to be seen still misleads."""
    design = samples.design
    for name in [name for name, role in design.roles.items() if role == Role.IDLE]:
        if not is_technical(samples.metadata[name]):
            continue
        terms = coded(samples.metadata[name])
        said = f"{quote(name)} looks like a batch and goes with {quote(outcome.name)}, so it is"
        wider = replace(
            design,
            factors=design.factors | {name: terms},
            roles=design.roles | {name: Role.FACTOR},
            sentences=(*design.sentences, f"{said} allowed for all the same."),
        )
        is_affordable = share_left(outcome, wider.terms) >= LEAST_LEFT
        if is_affordable and goes_with(outcome, terms, design.subjects, _BATCH_LEVEL):
            design = wider
    return replace(samples, found_design=design)
