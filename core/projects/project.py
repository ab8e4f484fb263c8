"""An open project: its state, its saving, and its runs, none of which needs a connection."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.base.dataset import Dataset
from core.base.errors import InputError
from core.projects.folder import Folder
from core.projects.state import AnalysisName, Files, Request, State, StudyFiles
from core.runtime.board import Board, Status
from core.runtime.cache import study_tag
from core.runtime.worker_process import JobError

Contents = Mapping[str, Path | bytes]


@dataclass(frozen=True)
class Run:
    """A result on its way. The task ends with the result, or with why there is none."""

    request: Request
    status: Status
    task: "asyncio.Task[Any]"


class Project:
    """Changes take effect at once, and reach the disk in order, on the `saver` thread.

    Attributes:
        problem: Why the last save failed, or "". `watchers` hear of it, and of a first save.
    """

    def __init__(self, folder: Folder, state: State, board: Board, saver: Executor) -> None:
        self.folder, self.state, self.board = folder, state, board
        self.problem = ""
        self.watchers: set[Callable[[], None]] = set()
        self._saver, self.is_deleted = saver, False
        self._unsaved: dict[str, Path | bytes] = {}
        self._runs: dict[AnalysisName, Run] = {}
        self._saving: asyncio.Future[None] | None = None

    @property
    def owner(self) -> str:
        return self.folder.path.name

    def contents(self, files: Files) -> dict[str, Path | bytes]:
        """Return some of the project's files, by name."""
        return {name: self._unsaved.get(sha, self.folder.file(sha)) for name, sha in files.items()}

    def files_by_hash(self) -> dict[str, Path | bytes]:
        """Return every file that the project needs."""
        return self.contents({sha256: sha256 for sha256 in self.state.file_hashes})

    def set_study(self, study: StudyFiles, contents: Contents) -> None:
        if study != self.state.study:
            self._unsaved |= {sha256: contents[name] for name, sha256 in study.files.items()}
            tags = tuple(dict.fromkeys([*self.state.cache_tags, study_tag(study.files.values())]))
            self.change(study=study, cache_tags=tags)

    def attach(self, kind: str, files: Files, contents: Contents) -> None:
        """Replace the attachments of one kind. `contents` need hold only the new ones."""
        if files != self.state.attachments.get(kind, {}):
            self._unsaved |= {
                files[name]: contents[name] for name in files.keys() & contents.keys()
            }
            self.change(attachments=self.state.attachments | {kind: files})

    def attached(self, kind: str) -> dict[str, Path | bytes]:
        return self.contents(self.state.attachments.get(kind, {}))

    def change(self, **fields: Any) -> None:
        self._commit(self.state.model_copy(update=fields))

    async def saved(self) -> None:
        """Wait until every change so far has been written, or has failed to be."""
        if self._saving:
            await asyncio.shield(self._saving)

    def start(
        self, request: Request, dataset: Dataset | None = None, tasks: Sequence[str] = ()
    ) -> Run:
        """Replace any run of the same analysis with this one."""
        self.cancel(request.analysis)
        self._commit(self.state.with_slot(request.analysis, pending=request, error=None))
        return self._begin(request, Status.waiting(tasks), dataset, use_stored=False)

    def resume(self, analysis: AnalysisName) -> Run | None:
        """Return the run under way or, failing that, one that restarts or loads the last."""
        slot = self.state.slot(analysis)
        request = slot.pending or slot.finished
        if analysis not in self._runs and request:
            return self._begin(request, Status(), None, use_stored=True)
        return self._runs.get(analysis)

    def cancel(self, analysis: AnalysisName) -> None:
        if run := self._runs.pop(analysis, None):
            run.task.cancel()
            self._commit(self.state.with_slot(analysis, pending=None))

    def suspend(self) -> None:
        """Stop the runs, leaving them on record for the server's next start."""
        for run in self._runs.values():
            run.task.cancel()

    async def delete(self) -> None:
        """Stop its runs, and remove its files, its results and what was cached for them."""
        self.is_deleted = True
        self.suspend()
        await asyncio.wrap_future(self._saver.submit(self.folder.delete, self.state))

    def _begin(
        self, request: Request, status: Status, dataset: Dataset | None, *, use_stored: bool
    ) -> Run:
        async def outcome() -> Any:
            await self.saved()
            result = (
                await asyncio.to_thread(self.folder.read_result, request) if use_stored else None
            )
            is_new = result is None
            if is_new:
                files = self.files_by_hash()
                work = partial(request.carry_out, files if dataset is None else dataset)
                try:
                    result = await self.board.run(work, self.owner, status, key=request.key)
                except (InputError, JobError) as error:
                    self._commit(
                        self.state.with_slot(request.analysis, pending=None, error=str(error))
                    )
                    return error
            if is_new or self.state.slot(request.analysis).pending:
                finished = self.state.with_slot(request.analysis, finished=request, pending=None)
                self._commit(finished, partial(self.folder.write_result, request, result))
            return result

        def retire(_: object) -> None:
            if self._runs.get(request.analysis) is run:
                del self._runs[request.analysis]

        run = self._runs[request.analysis] = Run(request, status, asyncio.create_task(outcome()))
        run.task.add_done_callback(retire)
        return run

    def _commit(self, state: State, first: Callable[[], None] = lambda: None) -> None:
        self.state, files, is_first = state, dict(self._unsaved), self._saving is None
        if self.is_deleted:
            return

        def write() -> None:
            first()
            self.folder.write(state, files)
            self.folder.tidy(state, self.state)

        async def save(writing: "asyncio.Future[None]") -> None:
            problem = ""
            try:
                await writing
                for sha256 in (
                    files.keys() & state.file_hashes | files.keys() - self.state.file_hashes
                ):
                    self._unsaved.pop(sha256, None)
            except OSError as error:
                problem = (
                    f"The server could not save your latest changes ({error.strerror}). What it "
                    "saved before is safe. Download the project from the Report page, "
                    "and tell the host."
                )
            if problem != self.problem or is_first:
                self.problem = problem
                for watcher in self.watchers:
                    watcher()

        self._saving = asyncio.ensure_future(save(asyncio.wrap_future(self._saver.submit(write))))
