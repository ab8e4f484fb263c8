"""One browser tab's view of its project. The project owns every setting, and the tab draws it.

The browser's half is www/settings.js. It reports what the user changes, and nothing else.
"""

import asyncio
import json
from collections.abc import Callable
from typing import Any, TypeVar

from shiny import Inputs, Session, reactive
from shiny.session import require_active_session

from core.projects.project import Project
from core.projects.state import State

T = TypeVar("T")
_MOST_BYTES = 20_000  # of one setting
_sending: set["asyncio.Task[None]"] = set()


def in_background(work: Any) -> None:
    task = asyncio.create_task(work)
    _sending.add(task)
    task.add_done_callback(_sending.discard)


class ProjectView:
    """Makes parts of the project's state reactive, and keeps the tab's controls drawn from it.

    Attributes:
        takers: By a control's id, what to call with a value that the user gave it.
    """

    def __init__(self, project: Project, inputs: Inputs, session: Session) -> None:
        self.project, self._session = project, session
        self.takers: dict[str, Callable[[Any], None]] = {}
        self._followers: list[Callable[[], object]] = []
        self._undrawn: dict[str, dict[str, Any]] = {}
        self._edits_seen, self._is_due = 0, False
        vars(session)["taxaloom_view"] = self
        project.watchers.add(self._refresh)
        session.on_ended(lambda: project.watchers.discard(self._refresh))

        @reactive.effect(priority=50)
        @reactive.event(inputs.edits)
        def _take_edits() -> None:
            edits = json.loads(inputs.edits())
            self._edits_seen = edits["count"]
            for control_id, value in edits["values"].items():
                if control_id in self.takers and len(json.dumps(value)) <= _MOST_BYTES:
                    self.takers[control_id](value)

    @classmethod
    def current(cls) -> "ProjectView":
        view: ProjectView = vars(require_active_session(None).root_scope())["taxaloom_view"]
        return view

    def follow(self, refresh: Callable[[], object]) -> None:
        """Call a function now, and whenever the project changes in any tab."""
        self._followers.append(refresh)
        refresh()

    def watch(self, part: Callable[[State], T]) -> Callable[[], T]:
        """Return a reactive reader of one part of the state."""
        value = reactive.Value(part(self.project.state))
        self.follow(lambda: set_if_changed(value, part(self.project.state)))
        return value.get

    def draw(self, control_id: str, **shown: Any) -> None:
        """Give a control its `value`, and any `options`."""
        self._undrawn.setdefault(control_id, {}).update(shown)
        self._send_soon()

    def _refresh(self) -> None:
        for refresh in self._followers:
            refresh()
        self._send_soon()

    def _send_soon(self) -> None:
        async def send() -> None:
            async with reactive.lock():  # a job or another tab may have made the change
                self._is_due = False
                await reactive.flush()
                controls, self._undrawn = self._undrawn, {}
                if controls:
                    message = {"controls": controls, "seen": self._edits_seen}
                    await self._session.send_custom_message("settings", dict(message))

        if not self._is_due:
            self._is_due = True
            in_background(send())


def set_if_changed(value: reactive.Value[T], new: T) -> bool:
    with reactive.isolate():
        is_new = value() is not new and value() != new
    if is_new:
        value.set(new)
    return is_new
