"""An open project: its state, its saving, and its runs, none of which needs a connection."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.base.dataset import Dataset
from core.base.errors import InputError, listing
from core.projects.folder import Folder
from core.projects.history import Direction, remembering, stepped, with_result
from core.projects.kept import kept_files, this_version
from core.projects.state import (
    STUDY_SCOPES,
    AnalysisName,
    Controls,
    Files,
    Form,
    Request,
    State,
    Step,
    StudyFiles,
)
from core.reporting.output import sha256_of
from core.runtime.board import Board, Status
from core.runtime.cache import study_tag
from core.runtime.worker_process import JobError

Contents = Mapping[str, Path | bytes]
_STILL_SECONDS = 1.5


@dataclass(frozen=True)
class Run:
    """A result on its way. The task ends with the result, or with why there is none."""

    request: Request
    status: Status
    task: "asyncio.Task[Any]"


class Project:
    """Changes take effect at once, and reach the disk in order, on the `saver` thread.

    Attributes:
        problem: Why the last save failed, or "".
        watchers: Each is called on every change, as of the state or the problem.
    """

    def __init__(self, folder: Folder, state: State, board: Board, saver: Executor) -> None:
        self.folder, self.state, self.board = folder, state, board
        self.problem = ""
        self.watchers: set[Callable[[], None]] = set()
        self._saver, self.is_deleted = saver, False
        self._unsaved: dict[str, Path | bytes] = {}
        self._runs: dict[AnalysisName, Run] = {}
        self._keeping: dict[AnalysisName, asyncio.Task[None]] = {}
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

    def set_study(self, study: StudyFiles, contents: Contents, label: str, *, is_new: bool) -> None:
        """Load a study. A new one starts with no filters, and with its design left to be found."""
        state = self.state
        if study == state.study:
            return
        self._unsaved |= {sha256: contents[name] for name, sha256 in study.files.items()}
        tags = tuple(dict.fromkeys([*state.cache_tags, study_tag(study.files.values())]))
        form = state.form(*STUDY_SCOPES) if is_new else Form()
        if state.study:
            state = remembering(state, Step(label=label, study=state.study, form=form))
        controls = {k: v for k, v in state.controls.items() if k not in form.controls}
        self._commit(
            state.model_copy(update={"study": study, "cache_tags": tags, "controls": controls})
        )

    def attach(self, kind: str, files: Files, contents: Contents) -> None:
        """Replace the attachments of one kind. `contents` need hold only the new ones."""
        state, old = self.state, self.state.attachments.get(kind, {})
        if files == old:
            return
        self._unsaved |= {files[name]: contents[name] for name in files.keys() & contents.keys()}
        if lost := [name for name in old if files.get(name) != old[name]]:
            label = f"{'Replaced' if files else 'Set aside'} {listing(lost, 2)}"
            state = remembering(state, Step(label=label, attachments={kind: old}))
        self._commit(state.model_copy(update={"attachments": state.attachments | {kind: files}}))

    def set_controls(self, values: Controls, forget: Collection[str] = ()) -> None:
        kept = {name: value for name, value in self.state.controls.items() if name not in forget}
        if kept | values != self.state.controls:
            self.change(controls=kept | values)

    def set_view(self, analysis: AnalysisName, view: Controls) -> None:
        """Note the thresholds that a result is shown at, and keep it so."""
        if view != self.state.slot(analysis).view:
            self._commit(self.state.with_slot(analysis, view=view))
            self._keep_soon(analysis)

    def step(self, direction: Direction) -> None:
        """Undo or redo the last replacement. A run of an analysis that it touches is cancelled."""
        if steps := getattr(self.state, direction):
            for analysis in steps[-1].analyses:
                self.cancel(analysis)
            self._commit(stepped(self.state, direction))

    def change(self, **fields: Any) -> None:
        self._commit(self.state.model_copy(update=fields))

    async def saved(self) -> None:
        """Wait until every change so far has been written, or has failed to be."""
        if self._saving:
            await asyncio.shield(self._saving)

    async def all_kept(self) -> None:
        """Wait until every result's tables have been kept as well."""
        while self._keeping:
            await asyncio.wait(self._keeping.values())
        await self.saved()

    @property
    def is_stored(self) -> bool:
        return self._saving is not None or self.state != State()

    def is_earlier_work(self, analysis: AnalysisName) -> bool:
        """Say whether another version made the result, so that only its kept files are shown."""
        slot = self.state.slot(analysis)
        return bool(slot.kept) and slot.made_by != this_version()

    def start(
        self,
        request: Request,
        dataset: Dataset | None = None,
        tasks: Sequence[str] = (),
        form: Form | None = None,
    ) -> Run:
        """Replace any run of the same analysis with this one."""
        self.cancel(request.analysis)
        asked = {"pending": request, "pending_form": form or Form(), "error": None}
        self._commit(self.state.with_slot(request.analysis, **asked))
        return self._begin(request, Status.waiting(tasks), dataset)

    def resume(self, analysis: AnalysisName) -> Run | None:
        """Return the run under way or, failing that, one that restarts or loads the last."""
        slot, run = self.state.slot(analysis), self._runs.get(analysis)
        request = slot.pending or (None if self.is_earlier_work(analysis) else slot.finished)
        if request is None:
            return None
        return run if run and run.request == request else self._begin(request, Status(), None)

    def cancel(self, analysis: AnalysisName) -> None:
        if run := self._runs.pop(analysis, None):
            run.task.cancel()
        if self.state.slot(analysis).pending:
            self._commit(self.state.with_slot(analysis, pending=None))

    def suspend(self) -> None:
        """Stop the runs, leaving them on record for the server's next start."""
        for task in (*(run.task for run in self._runs.values()), *self._keeping.values()):
            task.cancel()

    async def delete(self) -> None:
        """Stop its runs, and remove its files, its results and what was cached for them."""
        self.is_deleted = True
        self.suspend()
        await asyncio.wrap_future(self._saver.submit(self.folder.delete, self.state))
        self._tell_watchers()

    def _begin(self, request: Request, status: Status, dataset: Dataset | None) -> Run:
        name = request.analysis

        async def outcome() -> Any:
            await self.saved()
            stored = None if dataset else await asyncio.to_thread(self.folder.read_result, request)
            result = stored
            if stored is None:
                work = partial(request.carry_out, dataset or self.files_by_hash())
                try:
                    result = await self.board.run(work, self.owner, status, key=request.key)
                except (InputError, JobError) as error:
                    self._commit(self.state.with_slot(name, pending=None, error=str(error)))
                    return error
            if stored is None or self.state.slot(name).pending:
                finished = with_result(self.state, request, this_version())
                self._commit(finished, partial(self.folder.write_result, request, result))
            if not self.state.slot(name).kept:
                self._keep_soon(name)
            return result

        def retire(_: object) -> None:
            if self._runs.get(name) is run:
                del self._runs[name]

        if earlier := self._runs.get(name):
            earlier.task.cancel()
        run = self._runs[name] = Run(request, status, asyncio.create_task(outcome()))
        run.task.add_done_callback(retire)
        return run

    def _keep_soon(self, analysis: AnalysisName) -> None:
        """Pack a result once it has been drawn and its sliders are still."""

        def wanted() -> tuple[Request | None, Controls]:
            return self.state.slot(analysis).finished, self.state.slot(analysis).view

        async def keep() -> None:
            packed = None
            while (asked := wanted()) != packed and (request := asked[0]):
                await asyncio.sleep(_STILL_SECONDS)
                await self.saved()
                if asked != wanted():
                    continue
                packed, work = asked, partial(kept_files, self.folder, request, asked[1])
                with suppress(InputError, JobError):
                    key = f"kept {request.key} {asked[1]}"
                    content = (await self.board.run(work, self.owner, None, "reading", key)).zipped
                    if content and asked == wanted() and not self.is_earlier_work(analysis):
                        self._unsaved[sha256 := sha256_of(content)] = content
                        self._commit(self.state.with_slot(analysis, kept=sha256))

        if analysis not in self._keeping:
            self._keeping[analysis] = asyncio.create_task(keep())
            self._keeping[analysis].add_done_callback(lambda _: self._keeping.pop(analysis))

    def _tell_watchers(self) -> None:
        for watcher in list(self.watchers):
            watcher()

    def _commit(self, state: State, first: Callable[[], None] = lambda: None) -> None:
        self.state, files = state, dict(self._unsaved)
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
            if problem != self.problem:
                self.problem = problem
                self._tell_watchers()

        self._saving = asyncio.ensure_future(save(asyncio.wrap_future(self._saver.submit(write))))
        self._tell_watchers()
