"""HUMAnN's tables, which give each pathway or gene family whole and then by species."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from core.base.errors import counted
from core.io.names import matching
from core.io.table import Table

_STRATUM = re.compile(r"(?![kd]__)[^|]+\|(?:unclassified|g__[^|]+|s__[^|]+)")
_PATHWAY = re.compile(r"PWY")
_GENE_FAMILY = re.compile(r"UniRef\d|K\d{5}|GO:\d|\d\.\d+\.\d+\.\d|PF\d{5}|COG\d|.*-RXN|RXN-")
_SAMPLE_ENDING = re.compile(r"_Abundance(?:-RPKs|-CPM|-RELAB)*$")


def whole_functions(table: Table) -> Table:
    """Keep the whole rows, and say what they are. Any other table comes back as it is."""
    ids: list[str] = table.taxonomy.index.tolist()
    known = set(ids)
    is_part = matching(ids, _STRATUM)
    is_part &= any(name.partition("|")[0] in known for name in compress(ids, is_part))
    is_pathway = np.mean([bool(_PATHWAY.search(name)) for name in ids]) > 0.3
    is_gene = np.mean([bool(_GENE_FAMILY.match(name)) for name in ids]) > 0.5
    is_stratified = is_part.any() and is_part.sum() == sum("|" in name for name in ids)
    if not (is_pathway or is_gene or is_stratified):
        return table
    features = ("gene family", "gene families") if is_gene else ("pathway", "pathways")
    samples = table.metadata.index.str.replace(_SAMPLE_ENDING, "", regex=True)
    note = (
        f"{table.name}: used each {features[0]} whole, and not the "
        f"{counted(int(is_part.sum()), 'row')} that divide them by species."
    )
    return replace(
        table,
        values=table.values[:, ~is_part],
        metadata=table.metadata if samples.has_duplicates else table.metadata.set_axis(samples),
        taxonomy=table.taxonomy[~is_part],
        features=features,
        notes=(*table.notes, *[note] * bool(is_part.any())),
    )
