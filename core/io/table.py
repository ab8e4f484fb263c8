"""One file's abundances, before they are joined to the other files."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from core.base.arrays import Floats
from core.base.dataset import Scale
from core.base.tree import Tree

Orientation = Literal["rows", "columns"]


@dataclass(frozen=True)
class Table:
    """Abundances, samples × taxa, with whatever else their file said.

    Attributes:
        metadata: One row per sample, indexed by id.
        taxonomy: One row per taxon, indexed by id, with one column per rank.
        samples_in: How the file was laid out, where its format leaves a choice.
        has_ids: False if the file names no samples, so that they are only numbered.
        set_aside: The sum of each row or column that is neither a sample nor a taxon.
        workbook: The file's name, if other tables came with this one.
    """

    name: str
    values: Floats
    metadata: pd.DataFrame
    taxonomy: pd.DataFrame
    samples_in: Orientation | None = None
    has_ids: bool = True
    set_aside: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    tree: Tree | None = None
    workbook: str | None = None
    features: tuple[str, str] = ("taxon", "taxa")


def scale_of(values: Floats) -> Scale:
    """Whole numbers are counts; samples that add up to at most 1, or about 100, proportions."""
    if all(np.array_equal(row, np.rint(row)) for row in values):
        return "counts"
    totals = values.sum(axis=1)
    if totals.max() <= 1.05 or (totals.max() <= 105 and np.median(totals) >= 25):
        return "proportions"
    return "other"
