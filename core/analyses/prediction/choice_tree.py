"""A regression tree of scores on the choices that led to them, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.prediction.settings import MODELS
from core.base.arrays import Flags, Floats
from core.numerics.tree_growth import NO_CHILD, Growth
from core.numerics.trees import RankedColumns, Trees
from core.study.preparations import NORMALISATIONS, ZEROS

DEPTH = 4
_WORDS: dict[str, dict[object, str]] = {
    "augment": {True: "with augmentation", False: "without augmentation"},
    "model": {name: title.lower().replace("bayes", "Bayes") for name, title in MODELS.items()},
    "normalisation": {**NORMALISATIONS},  # type: ignore[dict-item]
    "zeros": {**ZEROS},  # type: ignore[dict-item]
}


@dataclass(frozen=True)
class Choice:
    """The candidates that meet a condition and those above it, with the better branch first."""

    factor: str
    condition: str
    count: int
    score: float
    branches: tuple["Choice", ...]

    def paths(self, above: Mapping[str, str] = {}) -> list[tuple[list[str], "Choice"]]:
        """List the leaves, each with the narrowest condition on each factor that leads to it."""
        deeper = [path for b in self.branches for path in b.paths({**above, b.factor: b.condition})]
        return deeper or [([*above.values()], self)]


def in_words(factor: str, value: object) -> str:
    return _WORDS[factor][value] if factor in _WORDS else str(value)


def choice_tree(factors: pd.DataFrame, scores: Floats) -> Choice:
    """Split the candidates, up to `DEPTH` times, by the choice that best parts their scores."""
    levels = [
        (str(name), value) for name, column in factors.items() for value in column.unique().tolist()
    ]
    marks = np.column_stack([factors[name] == value for name, value in levels])
    growth, rng = Growth(len(levels), max_depth=DEPTH), np.random.default_rng(0)
    tree = Trees.grown(
        RankedColumns.of(marks * 1.0), scores[:, None], np.ones((1, len(scores))), growth, rng
    )

    def described(node: int, rows: Flags, factor: str, condition: str) -> Choice:
        branches = []
        if tree.left[node] != NO_CHILD:
            (name, value), has = levels[tree.column[node]], marks[:, tree.column[node]]
            rest = factors[name][rows & ~has].unique().tolist()
            barred = [value for value in factors[name].unique().tolist() if value not in rest]
            other = " or ".join(in_words(name, v) for v in min(rest, barred, key=len))
            other = other if len(rest) <= len(barred) else f"anything but {other}"
            branches = [
                described(tree.left[node] + 1, rows & has, name, in_words(name, value)),
                described(tree.left[node], rows & ~has, name, other),
            ]
        ordered = tuple(sorted(branches, key=lambda branch: -branch.score))
        return Choice(factor, condition, int(rows.sum()), float(scores[rows].mean()), ordered)

    return described(0, np.ones(len(scores), bool), "", "all combinations")
