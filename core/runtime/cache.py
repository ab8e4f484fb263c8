"""Results on disk, keyed by everything that they depend on. A fault here only costs time."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from diskcache import Cache

from core.base.dataset import Dataset
from core.base.params import Params
from core.runtime.home import home_folder
from core.runtime.host import GB, Host
from core.runtime.serialization import code_version, deserialize, serialize

R = TypeVar("R")
_log = logging.getLogger(__name__)


def result_key(name: str, dataset: Dataset, params: Params, seed: int) -> str:
    """Hash an analysis's name, its input's content, its settings, the seed and the code."""
    parts = [name, dataset.fingerprint, params.model_dump_json(), seed, code_version()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def study_tag(file_hashes: Iterable[str]) -> str:
    """Name everything that is computed from some files, so that it can be deleted with them."""
    return hashlib.sha256(" ".join(sorted(file_hashes)).encode()).hexdigest()


def cached(key: str, tag: str, compute: Callable[[], R]) -> R:
    """Return the stored result, computing and storing it if there is no sound one."""
    stored = None
    with _surviving_faults(), _store() as store:
        stored = store.get(key, retry=True)
    result: R | None = deserialize(stored)
    if result is None:
        if stored is not None:
            _log.warning("A cached result was damaged, so it is computed again.")
        result = compute()
        with _surviving_faults(), _store() as store:
            store.set(key, serialize(result), tag=tag, retry=True)
    return result


def forget(tags: Iterable[str]) -> None:
    """Delete whatever was computed from some studies."""
    with _surviving_faults(), _store() as store:
        for tag in tags:
            store.evict(tag, retry=True)


def _store() -> Cache:
    return Cache(
        home_folder("cache"),
        size_limit=int(Host.from_environment().cache_gb * GB),
        eviction_policy="least-recently-used",
        sqlite_secure_delete=1,
    )


@contextmanager
def _surviving_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        _log.warning(
            "The cache cannot be used (%s), so work goes on without it. Free some disk space, or "
            "delete the folder “cache” under TAXALOOM_HOME.",
            error,
        )
