"""Where TaxaLoom keeps its files."""

import os
from pathlib import Path

from platformdirs import user_data_path

from core.base.errors import InputError


def home_folder(name: str) -> Path:
    """Return a folder under `TAXALOOM_HOME` that only this user can open, creating it."""
    folder = Path(os.environ.get("TAXALOOM_HOME") or user_data_path("taxaloom")) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create {folder}: {error.strerror}. Set TAXALOOM_HOME to a writable folder."
        ) from error
    return folder
