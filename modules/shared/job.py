"""Slow work that leaves every page responsive."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from htmltools import Tag, tags
from shiny import reactive
from shiny.session import require_active_session

from core.base.errors import InputError
from core.projects.project import Project
from core.runtime.board import Status
from core.runtime.runner import Progress
from core.runtime.worker_process import JobError
from modules.shared.elements import notice

R = TypeVar("R")


class Job(Generic[R]):
    """One piece of work at a time: starting another cancels the last.

    Attributes:
        result: The last success. It stays through a later failure or cancellation.
        error: Why the last attempt failed, if it did.
    """

    def __init__(self) -> None:
        self.result: reactive.Value[R | None] = reactive.Value(None)
        self.error: reactive.Value[Exception | None] = reactive.Value(None)
        self._status, self._is_slow = Status(), False

        async def attempt(work: Callable[[], Awaitable[R]]) -> R | Exception:
            try:
                return await work()
            except (InputError, JobError) as error:
                return error

        self._task = reactive.ExtendedTask(attempt)
        require_active_session(None).on_ended(self.cancel)
        _jobs().append(self)

        @reactive.effect(priority=10)
        def _settle() -> None:
            if self._task.status() in ("success", "error"):
                outcome = self._task.result()
                if isinstance(outcome, Exception):
                    self.error.set(outcome)
                else:
                    self.error.set(None)
                    self.result.set(outcome)

    def in_thread(self, work: Callable[[], R]) -> None:
        """Start work that takes a moment on data that this process holds."""
        self.follow(lambda: asyncio.to_thread(work), Status())

    def in_worker(
        self,
        project: Project,
        work: Callable[..., R],
        tasks: Sequence[str],
        *,
        is_slow: bool = True,
    ) -> None:
        """Start an analysis in a process that `cancel` kills. `tasks` names its progress bars."""
        status = Status.waiting(tasks)
        self.follow(lambda: project.board.run(work, project.owner, status), status, is_slow=is_slow)

    def read(self, project: Project, work: Callable[[], R], key: str | None = None) -> None:
        """Start reading files in a process, sharing the result with requests of the same `key`."""
        self.follow(lambda: project.board.run(work, project.owner, None, "reading", key), Status())

    def follow(
        self, work: Callable[[], Awaitable[R]], status: Status, *, is_slow: bool = False
    ) -> None:
        """Start any work, whose progress appears in `status`. No report awaits slow work."""
        self.cancel()
        self._status, self._is_slow = status, is_slow
        self.error.set(None)
        self._task.invoke(work)

    def cancel(self) -> None:
        self._task.cancel()

    def forget(self) -> None:
        """Stop, and drop the last result and error."""
        self.cancel()
        self.result.set(None)
        self.error.set(None)

    def running(self) -> bool:
        return self._task.status() == "running"

    def is_awaited(self) -> bool:
        return self.running() and not self._is_slow

    def progress(self) -> list[Progress]:
        """Return the tasks' progress; an output that calls this refreshes while the job runs."""
        if not self.running():
            return []
        reactive.invalidate_later(0.2)
        return list(self._status.tasks.values())

    def progress_bars(self) -> Tag | None:
        steps = self.progress()
        if self.running() and (place := self._status.place):
            ahead = "next" if place == 1 else f"number {place}"
            return notice("info", f"The server is busy. This job is {ahead} in the queue.")
        return tags.div(*map(_bar, steps), class_="progress-list") if steps else None

    def progress_or_error(self) -> Tag | None:
        return notice("danger", str(error)) if (error := self.error()) else self.progress_bars()

    def reading_notice(self) -> Tag | None:
        """Say that files are being read, or why they could not be."""
        if self.running():
            return notice("info", tags.span(class_="spinner-border spinner-border-sm"), " Reading…")
        return notice("danger", str(error)) if (error := self.error()) else None


def any_job_is_awaited() -> bool:
    """Say whether this tab is still opening something that a report would hold."""
    return any([job.is_awaited() for job in _jobs()])  # noqa: C419 (each must be read, to be followed)


def _jobs() -> list[Job[Any]]:
    return vars(require_active_session(None).root_scope()).setdefault("taxaloom_jobs", [])


def _bar(step: Progress) -> Tag:
    return tags.div(
        tags.strong(step.task),
        tags.progress(value=f"{step.fraction:.2f}", max="1", aria_label=step.task),
        tags.span(step.text),
    )
