"""Write a study as BIOM, and as the tables that phyloseq and QIIME 2 import."""

import io
import json
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from core import __version__
from core.base.dataset import Dataset
from core.io.export import csv_bytes
from core.io.lineage import prefixed_names

COLUMN_ORDER = "sample-metadata-order"
_RESERVED_BY_QIIME = re.compile(r"#?(?:(?:sample|feature|otu)[ -]?)?id|sample_name", re.IGNORECASE)


def study_files(study: Dataset) -> dict[str, Callable[[], bytes]]:
    """Each of several abundance tables gets numbered files, since each has its own totals."""
    files = {"metadata.tsv": partial(_metadata, study)}
    numbers = np.unique(study.table_of)
    for number in numbers:
        own, end = study.table(study.tables[number]), f"-{number + 1}" * (len(numbers) > 1)
        files[f"table{end}.biom"] = partial(_biom, own)
        files[f"table{end}.tsv"] = partial(_abundances, own)
        if not own.taxonomy.columns.empty:
            files[f"taxonomy{end}.tsv"] = partial(_taxonomy, own)
        if own.tree:
            files[f"tree{end}.nwk"] = partial(_newick, own)
    return dict(sorted(files.items()))


def _tsv(table: pd.DataFrame, id_title: str) -> bytes:
    return csv_bytes(table.rename_axis(index=id_title, columns=None), separator="\t", digits=17)


def _abundances(study: Dataset) -> bytes:
    return _tsv(study.to_frame().T, "#OTU ID")


def _metadata(study: Dataset) -> bytes:
    renamed = {
        name: f"{name} (column)"
        for name in study.metadata
        if _RESERVED_BY_QIIME.fullmatch(str(name))
    }
    return _tsv(_as_texts(study.metadata).rename(columns=renamed), "sample-id")


def _taxonomy(study: Dataset) -> bytes:
    """QIIME 2 reads the lineage in the second column, and phyloseq the ranks after it."""
    lineages = pd.Series(
        map("; ".join, prefixed_names(study.taxonomy)), study.taxonomy.index, name="Taxon"
    )
    return _tsv(pd.concat([lineages, study.taxonomy], axis=1), "Feature ID")


def _newick(study: Dataset) -> bytes:
    return study.tree.newick().encode() if study.tree else b""


def _as_texts(metadata: pd.DataFrame) -> pd.DataFrame:
    def text(value: object) -> str:
        return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)

    return metadata.astype(object).map(text, na_action="ignore").fillna("")


def _biom(study: Dataset) -> bytes:
    import h5py  # slow to import, as is biom
    from biom import Table

    ranks = study.taxonomy.to_dict("records")
    taxa = [
        {"taxonomy": path, **own}
        for path, own in zip(prefixed_names(study.taxonomy), ranks, strict=False)
    ]
    samples = _as_texts(study.metadata).to_dict("records")
    table = Table(
        study.values.T, study.taxa, study.samples, taxa or None, samples or None, type="OTU table"
    )
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        table.to_hdf5(file, f"TaxaLoom {__version__}")
        file.attrs[COLUMN_ORDER] = json.dumps([*study.metadata.columns])  # HDF5 sorts them
    return buffer.getvalue()
