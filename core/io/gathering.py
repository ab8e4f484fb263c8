"""Open all of a study's files, and sort what they hold."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from core.base.errors import InputError, counted, listing
from core.io import limits
from core.io.files import Part, load_bytes, naming, open_content
from core.io.profiles import Profile
from core.io.sheet import Sheet
from core.io.skipping import NoTableError, Skipped, is_named_as_table, kind_by_name
from core.io.table import Table
from core.io.trees import NamedTree

Usable = Sheet | Table | NamedTree | list[Profile]


@dataclass
class Gathered:
    """What some files hold.

    Attributes:
        parts: By name. All the profiles of one kind are one part, under that kind.
        inputs: The SHA-256 of each file that holds any of them.
    """

    parts: dict[str, Usable] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        names = [own.name.rpartition("/")[2] for own in self.skipped]
        note = f"Skipped {counted(len(names), 'file')} with no table: {listing(names)}."
        return [note] * bool(names)

    def add(self, part: Part) -> None:
        if isinstance(part, Skipped):
            self.skipped.append(part)
        elif not isinstance(part, Profile):
            self.parts[part.name] = part
        elif isinstance(batch := self.parts.setdefault(part.kind, []), list):
            batch.append(part)
            limits.check_count(len(batch), limits.MAX_PROFILES, "samples in files of their own")
        limits.check_count(len(self.parts), limits.MAX_TABLES, "tables")


def gather(files: Mapping[str, Path | bytes]) -> Gathered:
    """A file with no table is skipped, unless it was picked on its own and is named as one."""
    limits.check_count(len(files), limits.MAX_FILES, "files")
    found, seen, doubtful = Gathered(), set(), []
    for name, file in sorted(files.items()):
        if kind := kind_by_name(name if "/" not in name else name.partition("/")[2]):
            found.add(Skipped(name, kind))
            continue
        with naming(name):
            content = load_bytes(file)
            if (digest := hashlib.sha256(content).hexdigest()) in seen:
                continue
            try:
                parts = open_content(name, content)
            except NoTableError as error:
                parts = [own := Skipped(name, "no table", str(error))]
                doubtful += [own] * ("/" not in name and is_named_as_table(name))
        for part in parts:
            found.add(part)
        if not all(isinstance(part, Skipped) for part in parts):
            found.inputs[name] = digest
            if not isinstance(parts[0], Profile):  # two blanks may well have the same profile
                seen.add(digest)
    if doubtful and not any(isinstance(part, list) for part in found.parts.values()):
        raise InputError(doubtful[0].complaint)
    if not found.parts:
        telling = min(found.skipped, key=lambda own: (own.kind == "a hidden file", not own.advice))
        raise InputError(telling.complaint)
    return found


def files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """List a folder's files, named from the folder on. Links to folders are not followed."""
    top, count = folder.resolve().name, 0
    for place, folders, names in os.walk(folder):
        if _holds_results(names) and Path(place) != folder:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".")]
        count += len(names) + len(folders)
        with naming(top):
            limits.check_count(count, 2 * limits.MAX_FILES, "files and folders")
        for file in filter(Path.is_file, (Path(place, name) for name in names)):
            yield f"{top}/{file.relative_to(folder).as_posix()}", file


def _holds_results(names: list[str]) -> bool:
    """TaxaLoom's own results, written inside a study's folder, are no part of the study."""
    return {"record.json", "report.html"} <= set(names)
