"""BIOM tables: version 1 (JSON) and version 2 (HDF5)."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import h5py
import numpy as np
from biom import Table as BiomTable
from biom.exception import BiomException

from core.base.errors import InputError
from core.io.fixed_tables import fixed_table
from core.io.limits import check_shape, check_unpacked_size
from core.io.skipping import NoTableError, is_named_as_table
from core.io.study_files import COLUMN_ORDER
from core.io.table import Table


def read_biom(name: str, content: bytes, *, hdf5: bool) -> Table:
    """Read the abundances, with any taxonomy and sample metadata that the file holds."""
    if not hdf5 and b'"rows"' not in content and not is_named_as_table(name):
        raise NoTableError("It is JSON, but not a whole, valid BIOM table. Export it again.")
    try:
        table, order = _from_hdf5(content) if hdf5 else (_from_json(content), [])
        ranks = _text((table.group_metadata("observation") or {}).get("ranks"))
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
    metadata, details = (_columns(table.metadata(axis=axis)) for axis in ("sample", "observation"))
    metadata = {title: metadata[title] for title in order if title in metadata} | metadata
    if "taxpasta" in str(table.generated_by):
        details["rank_lineage"] = [ranks] * len(taxa)
    return fixed_table(name, values, samples, taxa, metadata, details)


def _from_json(content: bytes) -> Any:
    document = json.loads(content)
    check_shape(len(document["rows"]), len(document["columns"]))
    check_shape(*map(int, document["shape"]))
    return BiomTable.from_json(document)


def _from_hdf5(content: bytes) -> tuple[Any, list[str]]:
    with h5py.File(io.BytesIO(content)) as file:
        if "observation" not in list(file):
            raise NoTableError("It is HDF5, but no BIOM table. Give the table of counts.")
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
        table = BiomTable.from_hdf5(file, parse_fs={"taxonomy": _with_gaps})
        return table, [*map(str, json.loads(file.attrs.get(COLUMN_ORDER, "[]")))]


def _with_gaps(names: Any) -> Any:
    """The library drops a lineage's empty levels, which moves the rest up."""
    listed = names if isinstance(names, np.ndarray) else [names]
    return [own.decode() if isinstance(own, bytes) else own for own in listed]


def _columns(records: Sequence[Mapping[str, Any]] | None) -> dict[str, list[str]]:
    keys = dict.fromkeys(key for record in records or () for key in record)
    return {key: [_text(record.get(key)) for record in records or ()] for key in keys}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ";".join(map(_text, value))
    return "" if value is None else str(value).strip()
