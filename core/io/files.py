"""Open a file by what its first bytes say it is, whatever its name."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.base.errors import InputError
from core.io import limits
from core.io.sheet import Sheet, find_table
from core.io.table import Table
from core.io.text import read_text

_GZIP, _ZIP, _HDF5, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\x89HDF", b"\xd0\xcf\x11\xe0"
_QIIME_PAYLOADS = ("feature-table.biom", "taxonomy.tsv", "metadata.tsv")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def load_bytes(path: Path | bytes) -> bytes:
    """Read a file, up to the size limit. Content that is already read is returned as it is."""
    if isinstance(path, bytes):
        return path
    try:
        with path.open("rb") as file:
            limits.check_file_size(path.stat().st_size)
            content = file.read(limits.MAX_FILE_BYTES + 1) if not path.is_file() else file.read()
    except OSError as error:
        raise InputError(f"Cannot open it ({error.strerror}). Check the path.") from error
    limits.check_file_size(len(content))
    return content


def open_content(name: str, content: bytes) -> list[Sheet | Table]:
    """Return a file's sheets or, for BIOM, whose layout is fixed, the finished table."""
    try:
        if content.startswith(_GZIP):
            content = _gunzip(content)
        if content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                limits.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
                content = _from_archive(archive) or content
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(
            "It is compressed, but damaged, cut short or locked. Download or export it again."
        ) from error
    # The libraries for workbooks and BIOM are slow to import, and most files need neither.
    if content.startswith((_ZIP, _OLD_EXCEL)):
        from core.io.workbook import read_workbook

        return list(read_workbook(name, content))
    if content.startswith(_HDF5) or content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        from core.io.biom import read_biom

        return [read_biom(name, content, hdf5=content.startswith(_HDF5))]
    if content.startswith((b">", b"@")) and content[:1000].splitlines()[-1].isalpha():
        raise InputError(
            "It holds sequences, not a table. Give the table of counts that your pipeline made."
        )
    return [find_table(name, read_text(content))]


def _gunzip(content: bytes) -> bytes:
    """Measure first, so that a file past the limit costs time but no memory."""
    with gzip.open(io.BytesIO(content)) as file:
        limits.check_unpacked_size(file.seek(limits.MAX_UNPACKED_BYTES + 1))
        file.seek(0)
        return file.read()


def _from_archive(archive: zipfile.ZipFile) -> bytes | None:
    """Return a QIIME 2 artifact's payload, or None for a workbook."""
    members = archive.namelist()
    if any(member.startswith("xl/") for member in members):
        from core.io.workbook import check_extent

        check_extent(archive)
        return None
    if not any(member.partition("/")[2] == "metadata.yaml" for member in members):
        raise InputError(
            "It is an archive, but not an .xlsx workbook or a QIIME 2 .qza. "
            "Unpack it, or save it as .xlsx or CSV."
        )
    for payload in _QIIME_PAYLOADS:
        for member in members:
            if member.partition("/")[2] == f"data/{payload}":
                content = archive.read(member)
                if content and not content.startswith(_ZIP):
                    return content
    raise InputError(
        "This QIIME 2 file holds no feature table or taxonomy. "
        "Give the FeatureTable and FeatureData[Taxonomy] artifacts."
    )
