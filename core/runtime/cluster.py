"""Spread repeats over a Dask cluster. This needs the optional extra `cluster`."""

import logging
import pickle
import time
from collections.abc import Callable
from contextlib import suppress

from threadpoolctl import threadpool_limits

from core.base.analysis import R
from core.base.errors import InputError, quote
from core.runtime.sealing import code_version

_CONNECT_SECONDS, _POLL_SECONDS, _PATIENCE_SECONDS = 10, 0.1, 3


def on_cluster(
    address: str, function: Callable[[int], R], count: int, report: Callable[[int], None]
) -> dict[int, R]:
    """Return the function's value at each number that the cluster could finish.

    Dask repeats a lost worker's tasks on the others. If none is left, the rest are the caller's.
    """
    try:
        import cloudpickle
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A cluster needs Dask. Install it with pip install '.[cluster]'."
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {quote(address)}. Start it, or unset TAXALOOM_SCHEDULER."
        ) from error
    with client:
        work = client.submit(_unpacked, cloudpickle.dumps(function), code_version(), pure=False)
        futures = [client.submit(_call, work, number, pure=False) for number in range(count)]
        results: dict[int, R] = {}
        staffed_at = time.monotonic()
        while len(results) < count and time.monotonic() - staffed_at < _PATIENCE_SECONDS:
            time.sleep(_POLL_SECONDS)
            for number, future in enumerate(futures):
                if number not in results and future.done():
                    with suppress(TimeoutError):
                        results[number] = future.result(_PATIENCE_SECONDS)
            report(len(results))
            if client.nthreads():
                staffed_at = time.monotonic()
    if len(results) < count:
        logging.getLogger(__name__).warning(
            "The cluster has no workers left, so this machine finishes the job."
        )
    return results


def _unpacked(function: bytes, version: str) -> object:
    if version != code_version():
        raise InputError(
            "A cluster worker has another version of TaxaLoom. Install this one there."
        )
    return pickle.loads(function)


def _call(function: Callable[[int], R], number: int) -> R:
    with threadpool_limits(1, "blas"):
        return function(number)
