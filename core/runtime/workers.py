"""Worker processes, one job at a time each, so that a job can be stopped and fails alone."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar, cast

from joblib import cpu_count

from core.runtime.fair_queue import FairQueue
from core.runtime.host import GB, Host
from core.runtime.runner import Listener
from core.runtime.worker_process import JobError, WarmUp, Worker

R = TypeVar("R")
Queue = Literal["analysis", "reading"]

_READERS = 2
_WATCH_SECONDS = 0.25
_MOST_IDLE_BYTES = 1.5 * GB


class Workers:
    """A bounded pool. Files have a queue of their own, so that uploads never wait for analyses."""

    def __init__(self, host: Host, warm_up: WarmUp = tuple) -> None:
        self._host, self._warm_up, self._cores = host, warm_up, cpu_count()
        self._queues = {"analysis": FairQueue(host.jobs), "reading": FairQueue(_READERS)}
        self._listeners = ThreadPoolExecutor(host.jobs + _READERS)
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def keep_one_warm(self) -> None:
        """Start a worker now, so that the next job does not wait for its imports."""
        if not self._idle and len(self._busy) < self._host.jobs + _READERS:
            self._idle.append(Worker(self._warm_up))

    async def run(
        self,
        job: Callable[..., R],
        queue: Queue = "analysis",
        on_progress: Listener | None = None,
        owner: str = "",
        on_place: Callable[[int], None] = lambda _: None,
    ) -> R:
        """Call a picklable `job` in a worker. Cancelling the call kills the worker.

        With `on_progress`, the job is given a listener under that same keyword.
        """
        async with self._queues[queue].turn(owner, on_place):
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            worker, reusable = self._idle.pop() if self._idle else Worker(self._warm_up), False
            self._busy.add(worker)
            self._share_cores()
            try:
                outcome, value = await self._watch(worker, job, on_progress)
                reusable = worker.memory() < min(_MOST_IDLE_BYTES, self._host.job_gb * GB)
            finally:
                is_open = worker in self._busy
                self._busy.discard(worker)
                self._share_cores()
                if reusable and is_open:
                    self._idle.append(worker)
                else:
                    worker.stop()
                    if is_open:
                        self.keep_one_warm()
        if outcome == "error":
            raise value
        return cast("R", value)

    def close(self) -> None:
        """End every worker."""
        for worker in (*self._idle, *self._busy):
            worker.stop()
        self._idle.clear()
        self._busy.clear()

    def _share_cores(self) -> None:
        for worker in self._busy:
            worker.cores.value = max(1, self._cores // len(self._busy))

    async def _watch(
        self, worker: Worker, job: Callable[..., Any], on_progress: Listener | None
    ) -> tuple[str, Any]:
        host, started = self._host, time.monotonic()
        call = asyncio.wrap_future(self._listeners.submit(worker.call, job, on_progress))
        try:
            while not (await asyncio.wait([call], timeout=_WATCH_SECONDS))[0]:
                if time.monotonic() - started > 60 * host.job_minutes:
                    raise _past_limit(f"{host.job_minutes:g} minutes")
                if worker.memory() > host.job_gb * GB:
                    raise _past_limit(f"{host.job_gb:g} GB of memory")
            return call.result()
        finally:
            call.cancel()


def _past_limit(limit: str) -> JobError:
    return JobError(
        f"The job was stopped at this server's limit of {limit}. Try it with fewer taxa or "
        "repeats, or ask the host to raise the limit."
    )
