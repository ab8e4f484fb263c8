"""VALENCIA (France et al. 2020, Microbiome 8:166): the most similar centroid names the type."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.state_types.settings import MOST_TYPES
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import InputError, listing, quote
from core.models.composition import composition
from core.numerics.distances import yue_clayton

READ_COUNT = "read_count"
_SAMPLE_HEADING = re.compile(r"sample|specimen|subject|patient|barcode|^run\b", re.IGNORECASE)
_SAMPLE_NAME, _SAME_TYPE = re.compile(r"\d{3}|^s(ample)?\W?_?\d+$", re.IGNORECASE), 0.995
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
    def of(cls, name: str, table: Dataset, corner: str) -> "Centroids":
        """Take a table that has a type where a study would have a sample, under `corner`."""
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
        if sign := _sign_of_samples(table, values, corner):
            raise InputError(
                f"It seems to hold samples, not centroids: {sign}. To classify them, give it as "
                "the study. Centroids have one row for each type, under a heading such as “type”."
            )
        return cls(name, table.samples, table.taxonomy, values, table.inputs)

    @property
    def mean_shares(self) -> Floats:
        return self.values.mean(axis=0)


def _sign_of_samples(table: Dataset, values: Floats, corner: str) -> str:
    if _SAMPLE_HEADING.search(corner):
        return f"its first column is headed {quote(corner)}"
    if all(_SAMPLE_NAME.search(name) for name in table.samples):
        return f"its rows have names such as {quote(table.samples[0])}"
    similarity = np.triu(yue_clayton(values, values), 1)
    first, second = divmod(int(similarity.argmax()), len(values))
    twins = listing([table.samples[first], table.samples[second]])
    return f"two rows ({twins}) are all but the same" * bool(similarity.max() > _SAME_TYPE)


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
