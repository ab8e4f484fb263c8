"""A project's folder on the server. A crash or a full disk leaves the last whole version."""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.base.errors import InputError
from core.projects.state import STATE_FILE, Request, State
from core.runtime.cache import forget
from core.runtime.home import home_folder
from core.runtime.serialization import deserialize, serialize

_TOKEN = re.compile(r"[\w-]{32}", re.ASCII)
_DAY = 24 * 60 * 60


def new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Folder:
    """`STATE_FILE`, with files and results beside it under their hashes."""

    path: Path

    @classmethod
    def of(cls, token: str) -> "Folder":
        """The name is the link's hash, so that a list of folders opens none of them."""
        return cls(home_folder("projects") / hashlib.sha256(token.encode()).hexdigest())

    @classmethod
    def existing(cls, token: str) -> "Folder | None":
        found = cls.of(token) if _TOKEN.fullmatch(token) else None
        return found if found and (found.path / STATE_FILE).exists() else None

    @classmethod
    def all(cls) -> Iterator["Folder"]:
        return map(cls, filter(Path.is_dir, home_folder("projects").iterdir()))

    def file(self, sha256: str) -> Path:
        return self.path / f"file-{sha256}"

    def read_state(self) -> State:
        try:
            return State.parsed((self.path / STATE_FILE).read_bytes())
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(
                "This project's record on the server is damaged. Open a downloaded copy of it on "
                "the Report page."
            ) from error

    def read_result(self, request: Request) -> Any:
        """Return the stored result, or None if it has to be computed again."""
        try:
            return deserialize(self._result(request).read_bytes())
        except OSError:
            return None

    def write_result(self, request: Request, result: object) -> None:
        self._write(self._result(request), serialize(result))

    def write(self, state: State, files: Mapping[str, Path | bytes]) -> None:
        """Store the files that a state needs, given by hash, and only then the state."""
        for sha256 in state.file_hashes:
            if not self.file(sha256).exists():
                file = files.get(sha256, self.file(sha256))
                self._write(
                    self.file(sha256), file if isinstance(file, bytes) else file.read_bytes()
                )
        self._write(self.path / STATE_FILE, state.model_dump_json().encode())

    def tidy(self, *states: State) -> None:
        """Delete whatever none of these states needs."""
        needed = {self.path / STATE_FILE}
        for state in states:
            needed |= {*map(self.file, state.file_hashes), *map(self._result, state.requests)}
        for path in set(self.path.iterdir()) - needed:
            path.unlink()

    def touch(self) -> None:
        os.utime(self.path)

    def is_expired(self, keep_days: int) -> bool:
        return time.time() - self.path.stat().st_mtime > keep_days * _DAY

    def delete(self, state: State) -> None:
        forget(state.cache_tags)
        (self.path / STATE_FILE).unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)

    def _result(self, request: Request) -> Path:
        return self.path / f"result-{request.key}"

    def _write(self, path: Path, content: bytes) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        draft = self.path / "draft"
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
