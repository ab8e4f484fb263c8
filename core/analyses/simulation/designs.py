"""What a real study adds to a community: repeated subjects, batches, gradients and cases."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints

DesignName = Literal["plain", "subjects", "batches", "gradient", "cases", "unrecorded", "mixed"]
DESIGNS: dict[DesignName, str] = {
    "plain": "independent samples",
    "subjects": "repeated visits of each subject",
    "batches": "three sequencing runs",
    "gradient": "a gradient of pH",
    "cases": "cases and controls",
    "unrecorded": "two unrecorded factors",
    "mixed": "subjects, runs, pH and cases together",
}
_MIXED = ("subjects", "batches", "gradient", "cases")
_VISITS, _CARRY_OVER = (3, 9), 0.3
_MOVED = {"gradient": 0.4, "cases": 0.3, "unrecorded": 0.6}


@dataclass(frozen=True)
class Designed:
    """Standard normal scores, samples × taxa, with the columns that describe the samples.

    Attributes:
        moved: The positions of the taxa that each column truly moves.
    """

    scores: Floats
    metadata: pd.DataFrame
    moved: Mapping[str, Ints]


def features_of(design: DesignName) -> tuple[str, ...]:
    return {"plain": (), "mixed": _MIXED}.get(design, (design,))


def designed_scores(
    draw: Callable[[int], Floats],
    n: int,
    features: Collection[str],
    effect: float,
    rng: np.random.Generator,
) -> Designed:
    """Draw so many rows of scores, and add each feature of a design to them.

    `effect` is a factor's usual effect on a taxon, in that taxon's own standard deviations. The
    columns `age` and `box` move nothing.
    """
    scores = draw(n)
    if not features:
        return Designed(scores, pd.DataFrame(index=range(n)), {})
    size, subjects = scores.shape[1], np.arange(n)
    columns: dict[str, Any] = {}
    moved = {}

    def effects(feature: str) -> Floats:
        picked = rng.permutation(size) < _MOVED[feature] * size
        return effect * picked * rng.uniform(0.6, 1.4, size) * rng.choice([-1, 1], size)

    if "subjects" in features:
        subjects = np.repeat(subjects, rng.integers(*_VISITS, n, endpoint=True))[:n]
        visits = np.arange(n) - np.searchsorted(subjects, subjects)
        for row in np.flatnonzero(visits):
            scores[row] = _CARRY_OVER * scores[row - 1] + (1 - _CARRY_OVER**2) ** 0.5 * scores[row]
        scores += effect * draw(subjects[-1] + 1)[subjects]
        columns |= {"subject": [f"P{number + 1:03d}" for number in subjects], "visit": visits + 1}
    if "batches" in features:
        runs = rng.permutation(n) % 3
        scores += rng.normal(0, effect, (3, size))[runs]
        columns["run"], moved["run"] = [f"R{run + 1}" for run in runs], np.arange(size)
    if "gradient" in features:
        place, slopes = rng.uniform(-1, 1, (n, 1)), effects("gradient")
        peaks = np.exp(-(((place - rng.uniform(-0.4, 0.4, size)) / 0.5) ** 2))
        curves = np.where(rng.random(size) < 0.3, peaks, place)
        scores += slopes * curves / curves.std(axis=0)
        columns["pH"], moved["pH"] = (6 + 2 * place[:, 0]).round(2), np.flatnonzero(slopes)
    if "cases" in features:
        is_case, shifts = rng.permutation(subjects[-1] + 1)[subjects] % 2, effects("cases")
        scores += 1.5 * np.outer(is_case, shifts)
        columns["status"] = np.where(is_case, "case", "control")
        moved["status"] = np.flatnonzero(shifts)
    if "unrecorded" in features:
        scores += 0.7 * rng.normal(size=(n, 2)) @ [effects("unrecorded") for _ in range(2)]
    columns["age"] = rng.integers(20, 80, n)[subjects]
    columns["box"] = rng.choice(list("ABCD"), n)
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    return Designed(scores, pd.DataFrame(columns), moved)
