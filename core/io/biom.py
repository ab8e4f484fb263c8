"""BIOM tables: version 1 (JSON) and version 2 (HDF5)."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import h5py
import numpy as np
from biom import Table as BiomTable
from biom.exception import BiomException

from core.base.errors import InputError, quote
from core.io import lineage
from core.io.abundance import check_ids
from core.io.limits import check_shape, check_unpacked_size
from core.io.metadata import typed_frame
from core.io.table import Table


def read_biom(name: str, content: bytes, *, hdf5: bool) -> Table:
    """Read the abundances, with any taxonomy and sample metadata that the file holds."""
    try:
        table = _from_hdf5(content) if hdf5 else _from_json(content)
        table.matrix_data.check_format()
        values = table.matrix_data.T.toarray()
    except InputError:
        raise
    except (BiomException, OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise InputError(
            "It is not a whole, valid BIOM table. Export or copy it again; "
            "`biom validate-table` can say what is wrong."
        ) from error
    samples = [str(sample) for sample in table.ids("sample")]
    taxa = [str(taxon) for taxon in table.ids("observation")]
    if not values.size:
        raise InputError("The BIOM table has no samples or no taxa. Export it again.")
    check_ids(samples, "sample")
    check_ids(taxa, "taxon")
    if len(bad := np.argwhere(~(np.isfinite(values) & (values >= 0)))):
        sample, taxon = bad[0]
        raise InputError(
            f"The taxon {quote(taxa[taxon])} is {values[sample, taxon]:g} in the sample "
            f"{quote(samples[sample])}. Give counts or proportions, not logs or scores."
        )
    metadata, notes = typed_frame(samples, _columns(table.metadata(axis="sample")))
    taxonomy = lineage.from_columns(taxa, _columns(table.metadata(axis="observation")))
    return Table(name, values, metadata, taxonomy, notes=tuple(notes))


def _from_json(content: bytes) -> Any:
    document = json.loads(content)
    check_shape(len(document["rows"]), len(document["columns"]))
    check_shape(*map(int, document["shape"]))
    return BiomTable.from_json(document)


def _from_hdf5(content: bytes) -> Any:
    with h5py.File(io.BytesIO(content)) as file:
        links: dict[str, Any] = {}
        file.visititems_links(links.__setitem__)
        # HDF5 can point at other files, which on a server would be someone else's.
        if not all(isinstance(link, h5py.HardLink) for link in links.values()):
            raise InputError("It refers to other files. Export a self-contained BIOM table.")
        arrays = [file[path] for path in links if isinstance(file[path], h5py.Dataset)]
        if any(array.external or array.is_virtual for array in arrays):
            raise InputError(
                "It keeps its data in other files. Export a self-contained BIOM table."
            )
        check_unpacked_size(sum(array.nbytes for array in arrays))
        check_shape(len(file["observation/ids"]), len(file["sample/ids"]))
        # SciPy trusts these positions, and writes outside its arrays if they are wrong.
        positions = file["sample/matrix/indices"][:]
        if len(positions) and not 0 <= positions.min() <= positions.max() < len(
            file["observation/ids"]
        ):
            raise ValueError("a position lies outside the table")
        if np.any(np.diff(file["sample/matrix/indptr"][:]) < 0):
            raise ValueError("the samples overlap")
        return BiomTable.from_hdf5(file)


def _columns(records: Sequence[Mapping[str, Any]] | None) -> dict[str, list[str]]:
    keys = dict.fromkeys(key for record in records or () for key in record)
    return {key: [_text(record.get(key)) for record in records or ()] for key in keys}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ";".join(map(_text, value))
    return "" if value is None else str(value).strip()
