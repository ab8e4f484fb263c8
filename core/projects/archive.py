"""A project as one ZIP file: its state, its files, and the tables and report for a reader."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from core.base.errors import InputError
from core.io.files import load_bytes, naming
from core.io.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from core.projects.folder import Folder, new_token
from core.projects.state import MAX_STATE_BYTES, STATE_FILE, AnalysisName, State
from core.reporting.bundle import Bundle, report_bytes, zipped
from core.reporting.output import sha256_of
from core.runtime.cache import study_tag

FILE_NAME = "taxaloom-project.zip"
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, EOFError, RuntimeError, OSError)
_DAMAGED = (
    "It is not a TaxaLoom project, or it is damaged or cut short. Download it again from the "
    "Report page."
)


def project_bytes(
    state: State, files: Mapping[str, Path | bytes], bundles: Sequence[Bundle]
) -> bytes:
    """Pack a project, given its files by hash and its current results as they are shown."""
    state = state.model_copy(update={"undo": (), "redo": ()})  # what was replaced stays private
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(STATE_FILE, state.model_dump_json(indent=1, exclude={"cache_tags"}))
        for sha256 in sorted(state.file_hashes):
            file = files[sha256]
            archive.writestr(
                f"files/{sha256}", file if isinstance(file, bytes) else file.read_bytes()
            )
        if bundles:
            archive.writestr("report.html", report_bytes(bundles))
        for bundle in bundles:
            for table, make in bundle.data_files.items():
                archive.writestr(f"results/{bundle.recipe.folder}/{table}", make())
    return buffer.getvalue()


def read_project(name: str, file: Path) -> tuple[State, dict[str, bytes]]:
    """Return a project file's state, and the files that it needs by hash. Nothing else is read."""
    with naming(name):
        try:
            with zipfile.ZipFile(io.BytesIO(load_bytes(file))) as archive:
                state = State.parsed(_members(archive, [STATE_FILE], MAX_STATE_BYTES)[0])
                hashes = sorted(state.file_hashes)
                contents = _members(
                    archive, [f"files/{sha256}" for sha256 in hashes], MAX_UNPACKED_BYTES
                )
            if [hashlib.sha256(content).hexdigest() for content in contents] != hashes:
                raise ValueError("a file is not what its hash says")
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(_DAMAGED) from error
    return state, dict(zip(hashes, contents, strict=True))


def _members(archive: zipfile.ZipFile, names: list[str], limit: int) -> list[bytes]:
    """Read no more than each member's stated size, and only methods that unpack bit by bit."""
    entries = [archive.getinfo(name) for name in names]
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise ValueError("an unknown compression")
    sizes = [entry.file_size for entry in entries]
    if sum(sizes) > limit or max(sizes, default=0) > MAX_FILE_BYTES:
        raise InputError(
            f"It unpacks to more than the limit of {min(limit, MAX_FILE_BYTES) // 10**6:,} MB a "
            f"file or {MAX_UNPACKED_BYTES // 10**6:,} MB in all. Start a project from "
            "smaller files."
        )
    contents = []
    for entry in entries:
        with archive.open(entry) as member:
            contents.append(member.read(entry.file_size + 1))
    return contents


def kept_member(kept: Path | bytes, name: str) -> bytes | None:
    """Return one of a result's kept files, if it is there. The ZIP may have been uploaded."""
    with suppress(*_DAMAGE), zipfile.ZipFile(io.BytesIO(load_bytes(kept))) as archive:
        return _members(archive, [name], MAX_FILE_BYTES)[0]
    return None


def _tables_of(file: Path, analysis: AnalysisName) -> bytes | None:
    """Version 1 has each result's tables, and one report of them all, only for a reader."""
    folder = f"results/{analysis.replace(' ', '-')}/"
    with suppress(*_DAMAGE), zipfile.ZipFile(io.BytesIO(load_bytes(file))) as archive:
        if names := [name for name in archive.namelist() if name.startswith(folder)]:
            names += ["report.html"] * ("report.html" in archive.namelist())
            contents = _members(archive, names, MAX_FILE_BYTES)
            return zipped({PurePosixPath(n).name: c for n, c in zip(names, contents, strict=True)})
    return None


def import_project(name: str, file: Path) -> str:
    """Store a project file under a new link."""
    state, files = read_project(name, file)
    for analysis, slot in state.analyses.items():
        if slot.finished and not slot.kept and (tables := _tables_of(file, analysis)):
            files[sha256_of(tables)] = tables
            state = state.with_slot(analysis, kept=sha256_of(tables))
    tags = tuple({study_tag(study.files.values()) for study in state.studies})
    token = new_token()
    try:
        Folder.of(token).write(state.model_copy(update={"cache_tags": tags}), files)
    except OSError as error:
        Folder.of(token).delete(State())
        raise InputError(
            f"The server could not store it ({error.strerror}). Tell the host."
        ) from error
    return token


def replay_project(file: Path, **running: Any) -> dict[AnalysisName, Any]:
    """Run each of a project file's analyses again, and cut it as it was shown."""
    state, files = read_project(file.name, file)
    results = {}
    for name, slot in state.analyses.items():
        if request := slot.finished or slot.pending:
            result = request.carry_out(files, **running)
            try:
                results[name] = result.at(**slot.view) if slot.view else result
            except (AttributeError, TypeError) as error:
                raise InputError(f"{file.name}: {_DAMAGED}") from error
    if not results:
        raise InputError(f"{file.name}: It holds no analysis. Run one, and download it again.")
    return results
