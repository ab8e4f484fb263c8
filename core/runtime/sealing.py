"""Results as bytes for this server's own disk. Nothing that a user gives is ever unsealed."""

import hashlib
import pickle
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@cache
def code_version() -> str:
    """Hash everything that a result or its pickle depends on."""
    digest, core = (
        hashlib.sha256(f"{np.__version__} {pd.__version__}".encode()),
        Path(__file__).parents[1],
    )
    for path in sorted([*core.rglob("*.py"), *core.rglob("*.json")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def seal(result: object) -> bytes:
    content = pickle.dumps(result, protocol=5)
    return _stamp(content) + content


def unseal(sealed: object) -> Any:
    """Return the result, or None if it is damaged or another version of the code made it."""
    size = len(_stamp(b""))
    if not isinstance(sealed, bytes) or sealed[:size] != _stamp(memoryview(sealed)[size:]):
        return None
    return pickle.loads(memoryview(sealed)[size:])


def _stamp(content: bytes | memoryview) -> bytes:
    return f"{code_version()} {zlib.crc32(content):08x}\n".encode()
