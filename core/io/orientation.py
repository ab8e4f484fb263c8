"""Decide whether a table's rows are its samples or its taxa."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.base.arrays import Floats
from core.base.errors import InputError
from core.io.names import SAMPLE_ID, TAXON_ID, sample_share, spread_of, taxon_share
from core.io.table import Orientation

_CONVINCING = 0.75


@dataclass(frozen=True)
class KnownIds:
    """The ids that the metadata and taxonomy files hold."""

    samples: set[str] = field(default_factory=set)
    taxa: set[str] = field(default_factory=set)

    def lean(self, names: Sequence[str]) -> float:
        """Return from 1, if all the names are known samples, to −1 if they are known taxa."""
        some = spread_of(names)
        return sum((name in self.samples) - (name in self.taxa) for name in some) / len(some)


def orientation_of(
    values: Floats, rows: Sequence[str], columns: Sequence[str], corner: str, known: KnownIds
) -> Orientation:
    """Weigh the evidence; each term is positive if it speaks for samples in rows.

    The corner cell counts for little, because transposing a table leaves it in place.
    """
    evidence = (
        8 * (known.lean(rows) - known.lean(columns))
        + 6 * (taxon_share(columns) - taxon_share(rows))
        + 4 * (sample_share(rows) - sample_share(columns))
        + bool(SAMPLE_ID.fullmatch(corner))
        - bool(TAXON_ID.fullmatch(corner))
        + _evenness_of_rows(values)
    )
    if abs(evidence) < _CONVINCING:
        raise InputError(
            "Neither its names nor its numbers show whether the samples are the rows or the "
            "columns. Choose which (--samples-in rows, or columns), or add the metadata file."
        )
    return "rows" if evidence > 0 else "columns"


def _evenness_of_rows(values: Floats) -> float:
    """Samples have similar totals, while taxa differ by orders of magnitude."""
    spreads = []
    for axis in (1, 0):
        totals = np.nansum(values, axis=axis)
        if np.count_nonzero(totals > 0) < 3:
            return 0
        low, high = np.log(np.percentile(totals[totals > 0], [10, 90]))
        spreads.append(high - low + 0.02)
    return float(np.clip(2 * np.log(spreads[1] / spreads[0]), -3, 3))
