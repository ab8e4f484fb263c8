"""Results on disk, keyed by everything that they depend on."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import pandas as pd
from diskcache import Cache

from core.base.dataset import Dataset
from core.base.params import Params
from core.runtime.home import home_folder

R = TypeVar("R")

_SIZE_LIMIT = 4 * 2**30


def result_key(name: str, dataset: Dataset, params: Params, seed: int) -> str:
    """Hash an analysis's name, its input's content, its settings, the seed and the code."""
    parts = [name, dataset.fingerprint, params.model_dump_json(), seed, _code_version()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def cached(key: str, compute: Callable[[], R]) -> R:
    """Return the stored result, computing and storing it if there is none."""
    with Cache(
        home_folder("cache"), size_limit=_SIZE_LIMIT, eviction_policy="least-recently-used"
    ) as store:
        result = store.get(key, retry=True)
        if result is None:
            result = compute()
            store.set(key, result, retry=True)
        return cast("R", result)


@cache
def _code_version() -> str:
    digest = hashlib.sha256(f"{np.__version__} {pd.__version__}".encode())
    for path in sorted(
        p for kind in ("py", "json") for p in Path(__file__).parents[1].rglob(f"*.{kind}")
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()
