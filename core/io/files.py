"""Open a file by what its first bytes say it is, whatever its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.base.errors import InputError
from core.io import archives, limits
from core.io.dialects import sintax_sheet
from core.io.kraken import kraken_profile
from core.io.profiles import Profile, profiles_of
from core.io.sheet import Sheet, find_table
from core.io.skipping import NoTableError, Skipped, kind_by_name, kind_by_start
from core.io.table import Table
from core.io.text import decoded, read_text
from core.io.trees import NamedTree, is_newick, read_newick

Part = Sheet | Table | Profile | NamedTree | Skipped
_HDF5, _OLD_EXCEL = b"\x89HDF", b"\xd0\xcf\x11\xe0"
_R = re.compile(rb"RD[XA][23]\n|X\n\0\0\0[\2\3]|A\r?\n[23]\r?\n\d{6}\r?\n")
_QIIME_PAYLOADS = ("feature-table.biom", "taxonomy.tsv", "metadata.tsv", "tree.nwk")


class _NamedError(InputError):
    """It already begins with the name of an archive's member."""


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name in front of any complaint about it."""
    try:
        yield
    except _NamedError:
        raise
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


def open_content(name: str, content: bytes) -> list[Part]:
    """Return what a file holds: sheets, finished tables, samples' profiles and trees."""
    return list(_opened(name, content, archives.Allowance(), 0))


def _opened(name: str, content: bytes, allowance: archives.Allowance, depth: int) -> Iterator[Part]:
    content = archives.decompressed(content, allowance)
    if archives.is_tar(content):
        yield from _members(name, archives.tar_members(content), allowance, depth)
    elif content.startswith(archives.ZIP):
        yield from _zipped(name, content, allowance, depth)
    else:
        yield from _single(name, content)


def _zipped(name: str, content: bytes, allowance: archives.Allowance, depth: int) -> Iterator[Part]:
    with archives.open_zip(content) as archive:
        members = archives.zip_members(archive, allowance)
        inner = {path.partition("/")[2]: read for path, read in members}
        if any(path.startswith("xl/") for path, _ in members):
            from core.io.workbook import check_extent, read_workbook

            for path, read in members:
                check_extent(path, read())
            yield from read_workbook(name, content)
        elif "metadata.yaml" in inner and any(path.startswith("data/") for path in inner):
            payloads = [inner[path] for own in _QIIME_PAYLOADS if (path := f"data/{own}") in inner]
            if not payloads:
                raise NoTableError(
                    "This QIIME 2 file holds no feature table, taxonomy or tree. "
                    "Give the FeatureTable and FeatureData[Taxonomy] artifacts."
                )
            yield from _single(name, payloads[0]())
        else:
            yield from _members(name, members, allowance, depth)


def _members(
    archive: str, members: list[archives.Member], allowance: archives.Allowance, depth: int
) -> Iterator[Part]:
    limits.check_count(depth + 1, limits.MAX_NESTING, "archives inside each other")
    allowance.spend(members=len(members))
    if not members:
        raise NoTableError("The archive is empty. Pack the files again.")
    for path, read in sorted(dict(members).items()):
        name = f"{archive}/{path.removeprefix('./')}"
        if kind := kind_by_name(path):
            yield Skipped(name, kind)
            continue
        try:
            yield from _opened(name, read(), allowance, depth + 1)
        except NoTableError as error:
            yield Skipped(name, "no table", str(error))
        except _NamedError:
            raise
        except InputError as error:
            raise _NamedError(f"{name}: {error}") from error


def _single(name: str, content: bytes) -> list[Part]:
    # The libraries for workbooks, BIOM and R are slow to import, and most files need none.
    if content.startswith(_OLD_EXCEL):
        from core.io.workbook import read_workbook

        return [*read_workbook(name, content)]
    if content.startswith(_HDF5) or content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        from core.io.biom import read_biom

        return [read_biom(name, content, hdf5=content.startswith(_HDF5))]
    if _R.match(content):
        from core.io.r_objects import read_r_file

        return [*read_r_file(name, content)]
    if kind := kind_by_start(content):
        return [Skipped(name, kind)]
    if "\0" in (text := decoded(content)):
        raise NoTableError(
            "It holds binary data, so it is damaged or not a table that TaxaLoom reads. "
            "Give CSV or TSV text, an Excel workbook, BIOM, a QIIME 2 .qza or an R object."
        )
    if is_newick(name, text):
        return [NamedTree(name, read_newick(text))]
    if found := kraken_profile(name, text) or sintax_sheet(name, text):
        return [found]
    sheet = find_table(name, read_text(text))
    return [*profiles_of(sheet, text)] or [sheet]
