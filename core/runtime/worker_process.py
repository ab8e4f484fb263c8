"""One worker process, and the server's end of it."""

import multiprocessing
import os
import pickle
import select
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any, cast

import numba
import psutil

from core.base.errors import InputError
from core.runtime.runner import Listener
from core.runtime.threads import Threads

WarmUp = Callable[[], Iterable[object]]  # steps that an idle worker takes, none returning None


class JobError(RuntimeError):
    """A job ended for a reason other than its input."""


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

    def has_message(self) -> bool:
        return bool(select.select([self._reader], [], [], 0)[0])

    def close(self) -> None:
        self._reader.close()
        with suppress(OSError):
            self._writer.close()


class Worker:
    """A process, whose share of the `cores` can be changed while it works."""

    def __init__(self, warm_up: WarmUp) -> None:
        ours, theirs = socket.socketpair()
        spawn = multiprocessing.get_context("spawn")
        self.cores = spawn.RawValue("i", 1)
        self.process = spawn.Process(target=_serve, args=(theirs, self.cores, warm_up), daemon=True)
        with _deaf_to_ctrl_c():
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
                "Try again, perhaps with fewer taxa."
            ) from error
        return cast("tuple[str, Any]", message)

    def memory(self) -> int:
        """Return the bytes that the process holds."""
        try:
            return int(psutil.Process(self.process.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def stop(self) -> None:
        self.process.kill()
        # A large process takes a moment to die, and pages must not wait for it.
        threading.Thread(target=self._bury).start()

    def _bury(self) -> None:
        self.process.join()
        self._channel.close()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A new process inherits the signals that are blocked, and so is safe while it still loads."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock them
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(end: socket.socket, cores: Any, warm_up: WarmUp) -> None:
    if hasattr(os, "nice"):  # pages come before jobs
        os.nice(10)
    Threads.allowance = lambda: cores.value
    os.environ["OMP_NUM_THREADS"] = "1"
    numba.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the server ends its workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    channel, steps = _Channel(end), iter(warm_up())
    with suppress(EOFError, OSError):
        while True:
            # Compiling takes a minute in a fresh install, and an upload should not wait for it.
            while not channel.has_message() and next(steps, None) is not None:
                pass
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
