"""Spread repeats over a Dask cluster. This needs the optional extra `cluster`."""

import logging
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from threadpoolctl import threadpool_limits

from core.base.analysis import R
from core.base.errors import InputError, quote
from core.runtime.serialization import code_version

_CONNECT_SECONDS, _POLL_SECONDS, _PATIENCE_SECONDS = 10, 0.1, 3
_answered: set[str] = set()


def on_cluster(
    address: str, function: Callable[[int], R], count: int, report: Callable[[int], None]
) -> dict[int, R]:
    """Return the function's value at each number that the cluster could finish.

    Dask repeats a lost worker's tasks on the others. If none is left, or the scheduler dies, the
    rest are the caller's.
    """
    try:
        import cloudpickle
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A cluster needs Dask. Install it with pip install '.[cluster]'."
        ) from error
    results: dict[int, R] = {}
    try:
        wait = _PATIENCE_SECONDS if address in _answered else _CONNECT_SECONDS
        with Client(address, timeout=wait, set_as_default=False) as client:
            _answered.add(address)
            work = client.submit(_unpacked, cloudpickle.dumps(function), code_version(), pure=False)
            _collect(
                client,
                [client.submit(_call, work, n, pure=False) for n in range(count)],
                results,
                report,
            )
    except InputError:
        raise
    except Exception as error:  # a lost scheduler shows in many ways, and a real fault recurs here
        if address not in _answered:
            raise InputError(
                f"No Dask scheduler answers at {quote(address)}. Start it, or unset "
                "TAXALOOM_SCHEDULER."
            ) from error
    if len(results) < count:
        logging.getLogger(__name__).warning(
            "The cluster has stopped answering, so this machine finishes the job."
        )
    return results


def _collect(
    client: Any, futures: list[Any], results: dict[int, R], report: Callable[[int], None]
) -> None:
    staffed_at = time.monotonic()
    while len(results) < len(futures) and time.monotonic() - staffed_at < _PATIENCE_SECONDS:
        time.sleep(_POLL_SECONDS)
        for number, future in enumerate(futures):
            if number not in results and future.done():
                with suppress(TimeoutError):
                    results[number] = future.result(_PATIENCE_SECONDS)
        report(len(results))
        if client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS):
            staffed_at = time.monotonic()


def _unpacked(function: bytes, version: str) -> object:
    if version != code_version():
        raise InputError(
            "A cluster worker has another version of TaxaLoom. Install this one there."
        )
    return pickle.loads(function)


def _call(function: Callable[[int], R], number: int) -> R:
    with threadpool_limits(1, "blas"):
        return function(number)
