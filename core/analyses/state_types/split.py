"""Divide samples into those that train, tune and are held out."""

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints
from core.numerics.folds import deal_subjects

PARTS = ("train", "tune", "holdout")
TRAIN, TUNE, HOLDOUT = range(3)
SPLITS = {"80/10/10": (0.8, 0.1, 0.1), "60/20/20": (0.6, 0.2, 0.2)}


def stratified_parts(types: Ints, subjects: Ints, split: str, rng: np.random.Generator) -> Ints:
    """Give each subject, whole, to a part, so that each part has its share of every type."""
    return deal_subjects(types, subjects, SPLITS[split], rng)


def part_sizes(types: Ints, parts: Ints) -> Ints:
    """Count the samples of each part (rows) and type (columns)."""
    sizes = np.zeros((len(PARTS), types.max() + 1), np.int32)
    np.add.at(sizes, (parts, types), 1)
    return sizes


def tolerance_table(sizes: Ints, names: list[str]) -> pd.DataFrame:
    """Give each type's samples in each part, and by what percentage its share there is off."""
    overall: Floats = sizes.sum(axis=0) / sizes.sum()
    table = {}
    for part, counts in zip(PARTS, sizes, strict=True):
        if counts.any():
            table[part] = counts
            table[f"{part}_tolerance"] = 100 * (counts / counts.sum() / overall - 1)
    return pd.DataFrame(table, index=pd.Index(names, name="type"))
