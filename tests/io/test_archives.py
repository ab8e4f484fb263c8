import gzip
import io
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.base.errors import InputError
from core.io import limits
from tests.helpers import study_of, zip_of

COUNTS = b"sample,OTU1,OTU2\nA,30,2\nB,3,40\n"
MEMBERS = {"../run/counts.csv": COUNTS, "/run/meta.csv": b"sample,site\nA,x\nB,y\n", "a.png": b""}


def tar_of(members, mode="w:gz"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        link = tarfile.TarInfo("link.csv")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.csv"
        archive.addfile(link)
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


PACKED = {
    "zip": zip_of(MEMBERS),
    **{mode: tar_of(MEMBERS, f"w:{mode}") for mode in ("", "gz", "bz2", "xz")},
    "nested": zip_of({"inner.tgz": tar_of(MEMBERS)}),
}


@pytest.mark.parametrize("kind", PACKED)
def test_an_archive_stands_for_its_files_and_writes_none(kind, tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    (folder / "all").write_bytes(PACKED[kind])
    found = taxaloom.inspect("all")
    assert (found["total"], found["samples_with_metadata"], len(found["skipped"])) == (75, 2, 1)
    assert set(tmp_path.rglob("*")) == {folder, folder / "all"}
    with pytest.raises(InputError, match=r"^all: .*cut short"):
        study_of({"all": PACKED[kind][: len(PACKED[kind]) // (2 if kind else 8)]})


@given(st.sampled_from(sorted(PACKED)), st.floats(0, 0.999), st.integers(0, 255))
def test_a_changed_byte_is_read_or_refused(kind, place, byte):
    content = bytearray(PACKED[kind])
    content[int(place * len(content))] = byte
    with suppress(InputError):
        assert study_of({"all": bytes(content)}).dataset.n_samples <= 2


def test_a_fault_names_the_member():
    with pytest.raises(InputError, match=r"^all\.zip/run/t\.csv\.gz: It is compressed, but"):
        study_of({"all.zip": zip_of({"run/t.csv.gz": gzip.compress(COUNTS)[:-9]})})


def test_members_nesting_and_size_are_limited_before_the_memory_is_spent(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 10)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    nested, zeros = COUNTS, bytes(30 * 10**6)
    for _ in range(4):
        nested = zip_of({"a": nested})
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a", zeros)
    cases = {
        zip_of(dict.fromkeys("abcdefghijk", COUNTS)): "over 10 files",
        nested: "over 3 archives inside each other",
        zip_of({"a": zeros}): "unpacks to over 1 MB",
        tar_of({"a": zeros}): "unpacks to over 1 MB",
        zip_of(dict.fromkeys("abc", gzip.compress(zeros[:400_000]))): "unpacks to over 1 MB",
        buffer.getvalue(): "unusual way",
    }
    tracemalloc.start()
    try:
        for content, message in cases.items():
            with pytest.raises(InputError, match=message):
                study_of({"all": content})
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()
