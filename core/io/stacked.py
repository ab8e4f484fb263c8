"""Tables that list every rank, so that each read appears once per rank (MetaPhlAn, Kraken)."""

from dataclasses import replace

import numpy as np

from core.base.errors import counted
from core.io.lineage import RANKS, placed_names, split_lineage
from core.io.names import lineage_share
from core.io.placement import SPECIES, STRAIN
from core.io.table import Table


def unstack(table: Table) -> tuple[Table, Table | None]:
    """Split a stacked table into its deepest rank and the reads that stop above it.

    Any other table comes back as it is.
    """
    ids = table.taxonomy.index.tolist()
    if lineage_share(ids) < 0.3:
        return table, None
    paths = [tuple(part.strip() for part in split_lineage(taxon)) for taxon in ids]
    position = {path: column for column, path in enumerate(paths)}
    parents = [
        next(
            (position[path[:end]] for end in range(len(path) - 1, 0, -1) if path[:end] in position),
            -1,
        )
        for path in paths
    ]
    if np.mean(np.array(parents) >= 0) < 0.5:
        return table, None

    own = table.values.T
    below = np.zeros(own.shape)
    for column in sorted(range(len(ids)), key=lambda column: -len(paths[column])):
        if parents[column] >= 0:
            below[parents[column]] += np.maximum(own[column], below[column])
    inner = np.unique([parent for parent in parents if parent >= 0])
    # Where parents hold less than their children, each row is a separate set of reads.
    if own[inner].sum() < 0.9 * below[inner].sum():
        return table, None

    depths = np.array([max(names, default=0) for names in placed_names(ids)])
    depth, stopped = depths.max(), np.maximum(own - below, 0)
    # MetaPhlAn 2 names strains for only some species, and MetaPhlAn 4 for all.
    if depth == STRAIN and stopped[depths == SPECIES].sum() > 0.01 * own[depths == SPECIES].sum():
        depth, ranks = SPECIES, table.taxonomy.columns.difference(["Strain"], sort=False)
        table = replace(table, taxonomy=table.taxonomy[ranks])
    deepest, higher = depths == depth, depths < depth
    holds_its_like = [
        p for c, p in enumerate(parents) if p >= 0 and depths[c] == depths[p] == depth
    ]
    deepest[holds_its_like], higher[holds_its_like] = False, True
    further = round(float(stopped[higher].sum()), 2)
    note = (
        f"{table.name}: of several stacked ranks, the taxa are the "
        f"{counted(int(deepest.sum()), f'{RANKS[depth].lower()} row')}, and not the "
        f"{int((~deepest).sum()):,} at other ranks."
    )
    if further:
        note += f" Those hold {further:,.12g} more, which counts when you work at a higher rank."
    leaves = replace(
        table,
        values=table.values[:, deepest],
        taxonomy=table.taxonomy[deepest],
        notes=(*table.notes, note),
    )
    return leaves, replace(table, values=stopped[higher].T, taxonomy=table.taxonomy[higher])
