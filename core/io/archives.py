"""Unpack compressed files and archives, in memory and within limits. Nothing is written."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.base.errors import InputError
from core.io import limits

ZIP = b"PK\x03\x04"
Member = tuple[str, Callable[[], bytes]]
_OPENERS: dict[re.Pattern[bytes], Callable[[io.BytesIO], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"BZh\d1AY&SY"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
}
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


@dataclass
class Allowance:
    """What one file has unpacked to so far, through all its levels."""

    size: int = 0
    members: int = 0

    def spend(self, size: int = 0, members: int = 0) -> None:
        self.size, self.members = self.size + size, self.members + members
        limits.check_unpacked_size(self.size)
        limits.check_count(self.members, limits.MAX_FILES, "files")


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            "It is compressed, but damaged, cut short or locked. Download or export it again."
        ) from error


def decompressed(content: bytes, allowance: Allowance) -> bytes:
    """Measure first, so that a file past the limit costs time but no memory."""
    for start, opener in _OPENERS.items():
        if start.match(content):
            with unpacking(), opener(io.BytesIO(content)) as file:
                allowance.spend(file.seek(limits.MAX_UNPACKED_BYTES + 1 - allowance.size))
                file.seek(0)
                return bytes(file.read())
    return content


def is_tar(content: bytes) -> bool:
    return content[257:262] == b"ustar"


def tar_members(content: bytes) -> list[Member]:
    """List the plain files. Links, devices and files with holes are passed over."""
    members: list[Member] = []
    with unpacking(), tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        for count, entry in enumerate(archive, start=1):
            limits.check_count(count, 2 * limits.MAX_FILES, "files and folders")
            if entry.isfile() and not entry.issparse():
                place = slice(entry.offset_data, entry.offset_data + entry.size)
                members.append((entry.name, partial(bytes, memoryview(content)[place])))
        if content[archive.offset : archive.offset + 512] != bytes(512):
            raise EOFError("the archive lacks its closing block")
    return members


def open_zip(content: bytes) -> zipfile.ZipFile:
    limits.check_count(content.count(b"PK\x01\x02"), 2 * limits.MAX_FILES, "files and folders")
    with unpacking():
        return zipfile.ZipFile(io.BytesIO(content))


def zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> list[Member]:
    def read(entry: zipfile.ZipInfo) -> bytes:
        """Python unpacks the other methods whole, whatever size a member claims."""
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("It is packed in an unusual way. Unpack it, and give the folder.")
        allowance.spend(entry.file_size)
        with unpacking(), archive.open(entry) as member:
            return member.read(entry.file_size + 1)

    return [(e.filename, partial(read, e)) for e in archive.infolist() if e.filename[-1:] != "/"]
