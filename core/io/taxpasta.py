"""taxpasta's tables, whose rows are NCBI's ids at every rank."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.base.errors import InputError
from core.io import lineage
from core.io.stacked import unstack
from core.io.table import Table

_DOMAINS = ("0", "2", "2157", "2759", "10239")
_WHOLE_SAMPLE = 10**8  # MetaPhlAn's 100%, as taxpasta scales it


def from_taxpasta(table: Table, details: dict[str, list[str]]) -> Table:
    """Name the rows. Most tools' rows hold their own reads, but MetaPhlAn's their clade's."""
    ids: list[str] = table.taxonomy.index.tolist()
    blank = [""] * len(ids)
    names, ranks = details.get("name", blank), details.get("rank", blank)
    paths, path_ranks = (
        [text.split(";") for text in details.get(title) or details.get(other) or blank]
        for title, other in (("lineage", "taxonomy"), ("rank_lineage", ""))
    )
    if "rank_lineage" in details:
        lineages = list(map(lineage.prefixed, path_ranks, paths))
    elif "lineage" in details:
        lineages = details["lineage"]
    else:
        lineages = [lineage.prefixed([rank], [own]) for rank, own in zip(ranks, names, strict=True)]
    ids = ["unclassified" if taxon == "0" else taxon for taxon in ids]
    clades = pd.Index([path or taxon for path, taxon in zip(lineages, ids, strict=True)])
    stacked = replace(table, taxonomy=pd.DataFrame(index=clades))
    if not clades.has_duplicates and unstack(stacked)[1]:
        return stacked
    domains = table.values[:, table.taxonomy.index.isin(_DOMAINS)].sum(axis=1)
    if np.allclose(domains, _WHOLE_SAMPLE, rtol=0.01) and table.values.sum() > 1.5 * domains.sum():
        raise InputError(
            "It counts each of MetaPhlAn's reads at every rank, and has no lineages to tell them "
            "apart. Merge again with --add-lineage and --add-rank-lineage, or give the profiles."
        )
    return replace(table, taxonomy=lineage.from_lineages(ids, lineages))
