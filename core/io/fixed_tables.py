"""A table whose format leaves no doubt of which side is which."""

import numpy as np

from core.base.arrays import Floats
from core.base.errors import InputError, quote
from core.io import lineage
from core.io.ids import check_ids, told_apart
from core.io.metadata import typed_frame
from core.io.table import Table
from core.io.taxpasta import from_taxpasta


def fixed_table(
    name: str,
    values: Floats,
    samples: list[str],
    taxa: list[str],
    sample_details: dict[str, list[str]],
    taxon_details: dict[str, list[str]],
) -> Table:
    """Check abundances, samples × taxa, and type the columns that describe either."""
    if not values.size or values.shape != (len(samples), len(taxa)):
        raise InputError("Its table lacks samples, taxa or their names. Export it again.")
    check_ids(samples, "sample")
    taxa, namesakes = told_apart(taxa, values)
    if len(bad := np.argwhere(~(np.isfinite(values) & (values >= 0)))):
        sample, taxon = bad[0]
        raise InputError(
            f"The taxon {quote(taxa[taxon])} is {values[sample, taxon]:g} in the sample "
            f"{quote(samples[sample])}. Give counts or proportions, not logs or scores."
        )
    metadata, notes = typed_frame(samples, sample_details)
    notes += [f"{name}: {note}" for note in namesakes]
    taxonomy = lineage.from_columns(taxa, taxon_details)
    table = Table(name, values, metadata, taxonomy, notes=tuple(notes))
    return from_taxpasta(table, taxon_details) if "rank_lineage" in taxon_details else table
