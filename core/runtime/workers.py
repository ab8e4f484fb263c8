"""Worker processes, one job at a time each, so that a job can be stopped and fails alone."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, Literal, TypeVar, cast

from core.base.errors import InputError
from core.runtime.runner import Listener
from core.runtime.warm_up import warm_up

R = TypeVar("R")
Queue = Literal["analysis", "reading"]


class JobError(RuntimeError):
    """A job ended for a reason other than its input."""


class Workers:
    """A pool with a bounded number of jobs per queue, so that uploads never wait for analyses."""

    def __init__(self, jobs_per_queue: int = 2) -> None:
        queues: tuple[Queue, ...] = ("analysis", "reading")
        self._slots = {queue: asyncio.Semaphore(jobs_per_queue) for queue in queues}
        self._listeners = ThreadPoolExecutor(len(queues) * jobs_per_queue)
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def keep_one_warm(self) -> None:
        """Start a worker now, so that the next job does not wait for its imports."""
        if not self._idle:
            self._idle.append(_Worker())

    async def run(
        self, job: Callable[..., R], queue: Queue = "analysis", on_progress: Listener | None = None
    ) -> R:
        """Call a picklable `job` in a worker. Cancelling the call kills the worker.

        With `on_progress`, the job is given a listener under that same keyword.
        """
        async with self._slots[queue]:
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
            try:
                outcome, value = await asyncio.wrap_future(
                    self._listeners.submit(worker.call, job, on_progress)
                )
            except BaseException:
                worker.stop()
                if worker in self._busy:
                    self.keep_one_warm()
                raise
            finally:
                self._busy.discard(worker)
            self._idle.append(worker)
        if outcome == "error":
            raise value
        return cast("R", value)

    def close(self) -> None:
        """End every worker."""
        for worker in (*self._idle, *self._busy):
            worker.stop()
        self._idle.clear()
        self._busy.clear()


class _Channel:
    """Pickles over a socket, between our own processes.

    Unlike `multiprocessing.Pipe`, this streams large arrays without copying them, and so without
    holding the interpreter lock that every other user's page needs.
    """

    def __init__(self, end: socket.socket) -> None:
        self._reader, self._writer = end.makefile("rb"), end.makefile("wb")
        self._sending = threading.Lock()
        end.close()

    def send(self, message: object) -> None:
        with self._sending:
            pickle.dump(message, self._writer, protocol=5)
            self._writer.flush()

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        with suppress(OSError):
            self._writer.close()


class _Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        spawn = multiprocessing.get_context("spawn")
        self.process = spawn.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self._channel = _Channel(ours)

    def call(self, job: Callable[..., Any], on_progress: Listener | None) -> tuple[str, Any]:
        try:
            self._channel.send((job, on_progress is not None))
            while (message := self._channel.receive())[0] == "progress":
                cast("Listener", on_progress)(message[1])
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise JobError(
                "The job stopped unexpectedly, most likely for lack of memory. "
                "Try again with fewer taxa."
            ) from error
        return cast("tuple[str, Any]", message)

    def stop(self) -> None:
        self.process.kill()
        # A large process takes a moment to die, and pages must not wait for it.
        threading.Thread(target=self._bury).start()

    def _bury(self) -> None:
        self.process.join()
        self._channel.close()


def _serve(end: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the server ends its workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    channel = _Channel(end)
    warm_up()
    with suppress(EOFError, OSError):
        while True:
            channel.send(_attempt(channel, *channel.receive()))


def _attempt(channel: _Channel, job: Callable[..., Any], reports: bool) -> tuple[str, Any]:
    listener = {"on_progress": lambda progress: channel.send(("progress", progress))}
    try:
        return "result", job(**listener) if reports else job()
    except InputError as error:
        return "error", error
    except MemoryError:
        return "error", JobError("The job ran out of memory. Try again with fewer taxa.")
    except Exception as error:
        traceback.print_exc()
        return "error", JobError(
            f"TaxaLoom failed with {type(error).__name__}. This is a fault in the program, not in "
            "your data; the server's log has the details."
        )


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
