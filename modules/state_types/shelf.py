"""The models that one visitor has trained or loaded, and the one in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from htmltools import Tag, TagList, tags
from shiny import Inputs, Outputs, reactive, render, ui

from core.analyses.state_types.given_files import open_model
from core.analyses.state_types.model import Model
from core.analyses.state_types.model_file import model_bytes
from core.analyses.state_types.training import Training
from core.analyses.state_types.valencia import Centroids
from core.models.model_file import FILE_NAME
from core.projects.examples import EXAMPLES, VALENCIA, example_files
from core.projects.project import Contents
from core.reporting.output import sha256_of
from modules.shared.elements import QUIET_BUTTON, file_button, uploaded
from modules.shared.job import Job
from modules.shared.settings import Choice
from modules.shared.workspace import Workspace, present

MODELS = "models"


@dataclass(frozen=True, eq=False)
class Shelved:
    """A model, with the training that made it if that happened here."""

    model: Model | Centroids
    training: Training | None = None


def shelf_controls() -> TagList:
    return TagList(
        tags.h2("Or use a ready model", class_="sidebar-heading"),
        file_button("model_file", "Upload a model or centroids", "small wide", multiple=False),
        ui.input_action_button(
            "valencia",
            "Download VALENCIA (vaginal)",
            class_=QUIET_BUTTON,
            title=EXAMPLES[VALENCIA].credit,
        ),
    )


@dataclass(frozen=True)
class _Opened:
    files: Contents
    models: list[Model | Centroids]


def _open(files: Contents | None) -> _Opened:
    files = files or example_files(VALENCIA)
    return _Opened(files, [open_model(name, file) for name, file in files.items()])


class Shelf:
    """Serves `shelf_controls`, the select `model` and the output `loading`."""

    def __init__(
        self, inputs: Inputs, outputs: Outputs, workspace: Workspace, on_load: Callable[[], None]
    ) -> None:
        self._held: reactive.Value[dict[str, Shelved]] = reactive.Value({})
        self._choice, self._project = Choice("model"), workspace.project
        self._trained: reactive.Value[str | None] = reactive.Value(None)
        kept = workspace.watch(lambda state: state.attachments.get(MODELS, {}))
        restoring: Job[_Opened] = Job()
        job: Job[_Opened] = Job()

        @reactive.effect
        def _follow_the_project() -> None:
            files = kept()
            with reactive.isolate():
                if new := {name: own for name, own in files.items() if own not in self._held()}:
                    restoring.read(self._project, partial(_open, self._project.contents(new)))

        @reactive.effect(priority=4)
        @reactive.event(restoring.result)
        def _restore() -> None:
            self._add_loaded(present(restoring.result()))

        @reactive.effect(priority=3)
        def _offer() -> None:
            held, places = self._held(), enumerate(kept().values(), start=1)
            titles = {key: f"{n}. {held[key].model.name}" for n, key in places if key in held}
            self._choice.offer(titles, self._trained() or next(reversed(titles), None))

        @reactive.effect
        @reactive.event(inputs.model_file)
        def _upload() -> None:
            job.read(self._project, partial(_open, uploaded(inputs.model_file())))

        @reactive.effect
        @reactive.event(inputs.valencia)
        def _download() -> None:
            job.read(self._project, partial(_open, None))

        @reactive.effect(priority=4)
        @reactive.event(job.result)
        def _use_the_upload() -> None:
            self._choice.choose(self._add_loaded(present(job.result())))
            on_load()

        @outputs
        @render.ui
        def loading() -> Tag | None:
            return job.reading_notice() or restoring.reading_notice()

    def add_training(self, training: Training, *, use: bool = False) -> None:
        """The page's last training is in use until another model is chosen."""
        content = model_bytes(training.model)
        self._add(
            Shelved(training.model, training), FILE_NAME, sha256 := sha256_of(content), content
        )
        (self._choice.choose if use else self._trained.set)(sha256)

    def current(self) -> Shelved | None:
        return self._held().get(self._choice() or "")

    def _add_loaded(self, opened: _Opened) -> str:
        for model, (name, file) in zip(opened.models, opened.files.items(), strict=True):
            self._add(Shelved(model), name, sha256 := model.files[name], file)
        return sha256

    def _add(self, entry: Shelved, name: str, sha256: str, file: Path | bytes) -> None:
        with reactive.isolate():
            held = self._held()
        self._held.set(held | {sha256: entry if entry.training else held.get(sha256, entry)})
        kept = self._project.state.attachments.get(MODELS, {})
        if sha256 not in kept.values():
            name = f"{len(kept) + 1}-{name}" if name in kept else name
            self._project.attach(MODELS, kept | {name: sha256}, {name: file})
