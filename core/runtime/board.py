"""Jobs that several visitors may wait for at once, so that identical requests are computed once."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from core.runtime.runner import Progress
from core.runtime.workers import Queue, Workers

R = TypeVar("R")


@dataclass
class Status:
    """A job's place in the queue, 0 once it runs, and the progress of each of its tasks."""

    place: int = 0
    tasks: dict[str, Progress] = field(default_factory=dict)

    @classmethod
    def waiting(cls, tasks: Sequence[str]) -> "Status":
        return cls(0, {task: Progress(task, 0, "Waiting") for task in tasks})


@dataclass
class _Shared:
    statuses: list[Status]
    task: "asyncio.Future[Any]"


class Board:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._running: dict[object, _Shared] = {}
        self._in_use: WeakValueDictionary[object, Any] = WeakValueDictionary()

    async def run(
        self,
        work: Callable[..., R],
        owner: str,
        status: Status | None = None,
        queue: Queue = "analysis",
        key: str | None = None,
    ) -> R:
        """Run work in a worker, or share the result of a request with the same `key`.

        A key must cover everything that the result holds, file names included. With a `status`, the
        work is given `on_progress`. It is killed once nobody waits for it.
        """
        start = partial(self._start, work, owner, queue, status is not None)
        return await self._share(key, status or Status(), start)

    async def in_thread(self, work: Callable[[], R], key: str) -> R:
        """Share a moment's work in this process likewise."""
        return await self._share(
            key, Status(), lambda: _Shared([], asyncio.ensure_future(asyncio.to_thread(work)))
        )

    async def _share(self, key: str | None, own: Status, start: Callable[[], _Shared]) -> Any:
        name = key or object()
        if (result := self._in_use.get(name)) is not None:
            return result
        if (shared := self._running.get(name)) is None:
            shared = self._running[name] = start()
        elif shared.statuses:
            own.place, own.tasks = shared.statuses[0].place, own.tasks | shared.statuses[0].tasks
        shared.statuses.append(own)
        try:
            result = await asyncio.shield(shared.task)
        finally:
            shared.statuses[:] = [other for other in shared.statuses if other is not own]
            if not shared.statuses:
                del self._running[name]
                shared.task.cancel()
        if key:
            self._in_use[key] = result
        return result

    def _start(self, work: Callable[..., Any], owner: str, queue: Queue, reports: bool) -> _Shared:
        statuses: list[Status] = []

        def on_progress(step: Progress) -> None:
            for status in statuses[:]:
                status.tasks[step.task] = step

        def on_place(place: int) -> None:
            for status in statuses:
                status.place = place

        running = self._workers.run(work, queue, on_progress if reports else None, owner, on_place)
        return _Shared(statuses, asyncio.ensure_future(running))
