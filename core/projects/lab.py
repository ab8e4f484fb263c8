"""One server's projects and workers."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from weakref import WeakValueDictionary

from core.analyses.warm_up import warm_up_steps
from core.base.errors import InputError
from core.numerics.device import device_name
from core.projects.folder import Folder, new_token
from core.projects.project import Project
from core.projects.state import STATE_FILE, State
from core.runtime.board import Board
from core.runtime.host import Host
from core.runtime.worker_process import JobError
from core.runtime.workers import Workers

_SWEEP_SECONDS = 60 * 60


class Lab:
    def __init__(self, host: Host) -> None:
        self.host, self.device = host, "CPU or GPU"
        self._workers = Workers(host, warm_up_steps)
        self._board, self._saver = Board(self._workers), ThreadPoolExecutor(1)
        self._open: WeakValueDictionary[Folder, Project] = WeakValueDictionary()
        self._chores: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Warm a worker, restart the runs that a stop cut short, and look after expiry."""
        self._workers.keep_one_warm()
        self._chores = asyncio.create_task(self._look_after())

    def close(self) -> None:
        """Stop all work, and finish the saves under way."""
        if self._chores:
            self._chores.cancel()
        for project in list(self._open.values()):
            project.suspend()
        self._workers.close()
        self._saver.shutdown()

    def create(self) -> tuple[str, Project]:
        """Return a new link and its project, which takes no disk until it has something to keep."""
        token = new_token()
        return token, self._project(Folder.of(token), State())

    def open(self, token: str) -> Project | None:
        """Return a link's project, if it has one, and restart its time to expiry."""
        project = self._open.get(Folder.of(token))
        if folder := Folder.existing(token):
            with suppress(OSError):
                folder.touch()
            return project or self._project(folder, folder.read_state())
        return project if project and not project.is_deleted else None

    def _project(self, folder: Folder, state: State) -> Project:
        return self._open.setdefault(folder, Project(folder, state, self._board, self._saver))

    async def _look_after(self) -> None:
        await self.sweep()
        with suppress(JobError):
            self.device = await self._workers.run(device_name, "reading")
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await self.sweep()

    async def sweep(self) -> None:
        """Delete the projects that have expired, and resume the unfinished runs of the others."""
        for folder in Folder.all():
            await asyncio.sleep(0)
            try:
                if (project := self._open.get(folder)) and project.watchers:
                    folder.touch()
                    continue
                state = folder.read_state() if (folder.path / STATE_FILE).exists() else State()
                project = self._project(folder, state)
                if folder.is_expired(self.host.keep_days):
                    await project.delete()
                    continue
            except (InputError, OSError) as error:
                logging.getLogger(__name__).warning("%s is left as it is: %s", folder.path, error)
                continue
            for name, slot in project.state.analyses.items():
                if slot.pending:
                    project.resume(name)
