"""A result's tables and report, kept so that an upgrade changes no figure of a user's paper."""

from dataclasses import dataclass
from typing import Any

from core import __version__
from core.analyses import bundle_of
from core.projects.folder import Folder
from core.projects.state import Request
from core.runtime.serialization import code_version


def this_version() -> str:
    return f"{__version__} (build {code_version()[:7]})"


@dataclass(frozen=True)
class Kept:
    zipped: bytes | None


def kept_files(folder: Folder, request: Request, view: dict[str, Any]) -> Kept:
    """Pack a stored result as it is shown. It may have been replaced meanwhile."""
    if (result := folder.read_result(request)) is None:
        return Kept(None)
    return Kept(bundle_of(result.at(**view) if view else result).zipped())
