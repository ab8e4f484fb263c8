"""One file's abundances, before they are joined to the other files."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from core.base.arrays import Floats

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
    """

    name: str
    values: Floats
    metadata: pd.DataFrame
    taxonomy: pd.DataFrame
    samples_in: Orientation | None = None
    has_ids: bool = True
    set_aside: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
