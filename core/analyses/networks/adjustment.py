"""The table and the scores that are left once a study's design has been allowed for."""

from dataclasses import dataclass, replace

from core.base.analysis import Analysis, Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.normal_scores import normal_scores
from core.study.design.removal import Removal


class AdjustmentParams(Params):
    unrecorded: int | None


@dataclass(frozen=True)
class Adjustment:
    """The normal `scores` as they were, their `removal`, and the `values` for the voters."""

    scores: Floats
    removal: Removal
    values: Floats | None

    def table(self, dataset: Dataset) -> Dataset:
        plain = replace(dataset.bare(), found_design=None)
        return (
            plain if self.values is None else replace(plain, values=self.values).with_new_totals()
        )


def _adjust(dataset: Dataset, params: AdjustmentParams, context: Context) -> Adjustment:
    context.progress(0.02, "Allowing for the design")
    scores = dataset.transformed(normal_scores)
    removal = Removal.fitted(scores, dataset.design, params.unrecorded)
    values = None if removal.is_idle else removal.table(dataset, context.rng).values
    return Adjustment(scores, removal, values)


ADJUSTMENT = Analysis("adjustment", _adjust, AdjustmentParams)
