"""Threads whose number can be lowered while they work, so that jobs share the cores."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from joblib import cpu_count

from core.base.analysis import R, T

_RECHECK_SECONDS = 0.05


class Threads:
    """A pool. `allowance` is this whole process's share of the cores, which a server may set."""

    allowance: Callable[[], int] = staticmethod(cache(cpu_count))

    def __init__(self, cores: int | None) -> None:
        self._cores, self._pool = cores, ThreadPoolExecutor(cores or cpu_count())
        self._change, self._active = threading.Condition(), 0

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        def in_turn(item: T) -> R:
            with self._change:
                while self._active and self._active >= (self._cores or Threads.allowance()):
                    self._change.wait(_RECHECK_SECONDS)
                self._active += 1
            try:
                return function(item)
            finally:
                with self._change:
                    self._active -= 1
                    self._change.notify()

        return list(self._pool.map(in_turn, items))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
