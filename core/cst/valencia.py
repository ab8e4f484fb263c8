"""VALENCIA (France et al. 2020, Microbiome 8:166): the most similar centroid names the type."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.cst.composition import composition
from core.cst.settings import MOST_TYPES

READ_COUNT = "read_count"
MAIN_TYPE = {
    **{f"{main}-{sub}": main for main in ("I", "III") for sub in "AB"},
    **{f"IV-C{number}": "IV-C" for number in range(5)},
}


@dataclass(frozen=True, eq=False)
class Centroids:
    """Each type's typical shares, types × taxa."""

    name: str
    types: list[str]
    taxonomy: pd.DataFrame
    values: Floats
    files: dict[str, str]

    @classmethod
    def of(cls, name: str, table: Dataset) -> "Centroids":
        """Take a table that has a type where a study would have a sample."""
        if table.scale != "proportions" or not 2 <= table.n_samples <= MOST_TYPES:
            raise InputError(
                f"It is a table of {table.size_in_words} ({table.scale}), not a model. Give a "
                f".taxaloom file, or centroids: a row of proportions for each type, "
                f"up to {MOST_TYPES}."
            )
        if table.samples[0] == "sample 1" or table.totals.min() < table.totals.max() / 20:
            raise InputError(
                "Centroids need one row for each type, with the type's name in the first column "
                "and then its share of each taxon. Rearrange the table."
            )
        in_percent = table.totals.max() > 2
        values = table.values / (100 if in_percent else 1)
        return cls(name, table.samples, table.taxonomy, values, table.inputs)

    @property
    def mean_shares(self) -> Floats:
        return self.values.mean(axis=0)


def valencia_shares(dataset: Dataset) -> tuple[Floats, list[str]]:
    """Divide counts by `read_count` where the study has one, and say so if it matters."""
    given = dataset.metadata.get(READ_COUNT)
    if dataset.scale != "counts" or given is None or not pd.api.types.is_numeric_dtype(given):
        return composition(dataset), []
    sums = dataset.values.sum(axis=1)
    totals = np.fmax(given.to_numpy(float), sums)
    note = (
        f"As in VALENCIA, shares are of “{READ_COUNT}”, of which the table holds "
        f"{sums.sum() / totals.sum():.1%}."
    )
    return dataset.values / np.maximum(totals, 1)[:, None], [note] if (totals > sums).any() else []
