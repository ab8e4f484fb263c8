"""One table that a pipeline saved several times: as BIOM and as text, or as counts and shares."""

from dataclasses import replace

import numpy as np

from core.base.arrays import Floats
from core.io.metadata import merge_frames
from core.io.table import Table, scale_of


def without_copies(tables: list[Table]) -> tuple[list[Table], list[str]]:
    """Of one table saved in several ways, keep the counts, with any taxonomy. Name the rest."""
    kept: list[Table] = []
    copies = []
    for table in sorted(tables, key=lambda table: scale_of(table.values) != "counts"):
        for place, other in enumerate(kept):
            if is_same_table(other, table) and np.allclose(
                _shares(other), _shares(table, other), rtol=0.01, atol=1e-4
            ):
                if table.taxonomy.shape[1] > other.taxonomy.shape[1]:
                    other = replace(other, taxonomy=table.taxonomy.loc[other.taxonomy.index])
                frames = [
                    (own.name, own.metadata.loc[other.metadata.index]) for own in (other, table)
                ]
                note = f"{table.name} holds the same table as {other.name}, which is used."
                kept[place] = replace(
                    other,
                    metadata=merge_frames(frames)[0],
                    tree=other.tree or table.tree,
                    notes=(*other.notes, note),
                )
                copies.append(table.name)
                break
        else:
            kept.append(table)
    order = [table.name for table in tables]
    return sorted(kept, key=lambda table: order.index(table.name)), copies


def is_same_table(first: Table, second: Table) -> bool:
    """Say whether two tables find the same taxa in the same samples, in whatever order."""
    return (
        first.values.shape == second.values.shape
        and set(first.taxonomy.index) == set(second.taxonomy.index)
        and set(first.metadata.index) == set(second.metadata.index)
        and np.array_equal(_shares(first) > 0, _shares(second, first) > 0)
    )


def _shares(table: Table, in_order_of: Table | None = None) -> Floats:
    like = in_order_of or table
    rows = table.metadata.index.get_indexer(like.metadata.index)
    values = table.values[np.ix_(rows, table.taxonomy.index.get_indexer(like.taxonomy.index))]
    return values / values.sum(axis=1, keepdims=True).clip(min=1e-300)
