"""A regression forest in which each sample is judged only by trees that never drew its subject."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.base.arrays import Flags, Floats, Ints
from core.numerics.shapley import shap_values
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees, bootstrap

TREES, _FEW_COLUMNS = 100, 30


@dataclass(frozen=True)
class HeldOutForest:
    """This is leave-one-subject-out cross-validation, at the price of one forest."""

    values: Floats
    targets: Floats
    trees: Trees
    unseen: Flags

    @classmethod
    def grown(
        cls,
        values: Floats,
        targets: Floats,
        subjects: Ints,
        rng: np.random.Generator,
        count: int = TREES,
        growth: Growth | None = None,
    ) -> Self:
        """By default a split tries every column, as in the paper, or a third if they are many."""
        draws, max_features = (
            bootstrap(subjects, count, rng),
            max(_FEW_COLUMNS, values.shape[1] // 3),
        )
        growth = growth or Growth(max_features, min_samples_leaf=1 + len(values) // 200)
        trees = Trees.grown(RankedColumns.of(values), targets, draws, growth, rng)
        return cls(values, targets, trees, draws == 0)

    @cached_property
    def r2(self) -> float:
        errors = self.trees.predict(self.values, self.unseen) - self.targets
        return float(1 - np.mean(errors**2) / max(self.targets.var(axis=0).mean(), 1e-300))

    @property
    def shap(self) -> Floats:
        """Samples × columns × outputs."""
        return shap_values(self.trees, self.values, self.unseen)
