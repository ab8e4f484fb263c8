"""The panel in which a model is given new samples, on the State types and Predict pages."""

from collections.abc import Callable

from htmltools import Tag, TagChild, tags
from shiny import reactive, ui
from shiny.types import FileInfo

from core.base.dataset import Dataset
from core.io.study import ReadParams, read_study
from core.projects.examples import EXAMPLES, HICKEY
from core.projects.project import Contents, Project
from modules.shared.attachments import restore_and_keep
from modules.shared.elements import card, file_button
from modules.shared.job import Job
from modules.shared.results import (
    WHOLE_RESULT,
)

MAPPING_FILES = {"mapping.csv": "Taxon mapping (CSV)", **WHOLE_RESULT}


def new_samples_card(title: str, upload_id: str, *more_buttons: TagChild) -> Tag:
    """Return a card whose sentence is the output `source`."""
    upload = file_button(upload_id, "Upload new samples", "small")
    return card(title, ui.output_text("source", container=tags.p), tools=[upload, *more_buttons])


def keep_new_samples(
    project: Project, kind: str, upload: reactive.Value[list[FileInfo]]
) -> tuple[Job[Dataset], Callable[[Contents], None]]:
    """Return the job that reads the kept or uploaded samples, and a way to give it other files."""
    reader: Job[Dataset] = Job()
    return reader, restore_and_keep(project, kind, upload, reader, _read, lambda d: d.inputs)


def _read(files: Contents) -> Dataset:
    dataset = read_study(files, ReadParams()).dataset
    is_example = set(dataset.inputs.values()) == set(EXAMPLES[HICKEY].downloads.values())
    return dataset.noting(EXAMPLES[HICKEY].credit) if is_example else dataset
