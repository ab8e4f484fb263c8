"""The models that one visitor has trained or loaded, and the one in use."""

from dataclasses import dataclass
from functools import partial

from htmltools import Tag, TagList, tags
from shiny import Inputs, Outputs, reactive, render, ui

from core.cst.given_files import open_model
from core.cst.model import Model
from core.cst.training import Training
from core.cst.valencia import Centroids
from core.runtime.examples import EXAMPLES, VALENCIA, example_files
from core.runtime.workers import Workers
from modules.shared.elements import file_button, uploaded
from modules.shared.job import Job
from modules.shared.settings_form import Choice

_MOST_MODELS = 8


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
            class_="btn-outline-secondary btn-sm",
            title=EXAMPLES[VALENCIA].credit,
        ),
    )


def _valencia() -> Model | Centroids:
    ((name, content),) = example_files(VALENCIA).items()
    return open_model(name, content)


class Shelf:
    """Serves `shelf_controls`, the select `model` and the output `loading`."""

    def __init__(self, inputs: Inputs, outputs: Outputs, workers: Workers) -> None:
        self._held: reactive.Value[dict[str, Shelved]] = reactive.Value({})
        self._choice = Choice(inputs, "model")
        self._added = 0
        job: Job[Model | Centroids] = Job()

        @reactive.effect
        @reactive.event(inputs.model_file)
        def _upload() -> None:
            file = next(iter(uploaded(inputs.model_file()).items()))
            job.in_worker(workers, partial(open_model, *file), queue="reading")

        @reactive.effect
        @reactive.event(inputs.valencia)
        def _download() -> None:
            job.in_worker(workers, _valencia, queue="reading")

        @reactive.effect
        @reactive.event(job.result)
        def _keep() -> None:
            if (model := job.result()) is not None:
                self.add(Shelved(model))

        @outputs
        @render.ui
        def loading() -> Tag | None:
            return job.reading_notice()

    def add(self, entry: Shelved) -> None:
        """Put a model in use. The oldest of many is let go; training it again is instant."""
        self._added += 1
        with reactive.isolate():
            held = dict([*self._held().items(), (str(self._added), entry)][-_MOST_MODELS:])
        self._held.set(held)
        titles = {number: f"{number}. {each.model.name}" for number, each in held.items()}
        self._choice.offer(titles, str(self._added), keep=False)

    def current(self) -> Shelved | None:
        return self._held().get(self._choice() or "")
