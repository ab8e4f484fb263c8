"""What one visitor's pages have in common."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import pandas as pd
from shiny import reactive, req

from core.base.dataset import Dataset
from core.base.params import Params
from core.io.study import Study
from core.projects.state import StudyFiles
from modules.shared.project_view import ProjectView

T = TypeVar("T")


class Workspace:
    """One visitor's study and filters. The Data page sets them, and the other pages read them.

    Attributes:
        page: The name of the open page.
        is_current: For each analysis, whether its result is of the data and settings now shown.
        example: The last press of an `example_button`.
        files: The study as the project knows it.
        reading: Whether a study is being downloaded or read.
        filters: The values of `DataParams`, as typed and not yet checked.
        design: Likewise the rest of `DesignParams`. What is empty is left to be found.
        outcome: The metadata column that samples are compared by.
        terms: Further columns, or interactions, that the Data page tests beside it.
        state_types: The type of each of the study's samples, once they have been classified.
    """

    def __init__(
        self, view: ProjectView, page: Callable[[], str], example: Callable[[], dict[str, str]]
    ) -> None:
        self.page = page
        self.example = example
        self.project, self.watch = view.project, view.watch
        self.is_current: dict[str, Callable[[], bool]] = {}
        self.study: reactive.Value[Study | None] = reactive.Value(None)
        self.files: reactive.Value[StudyFiles | None] = reactive.Value(None)
        self.reading = reactive.Value(view.project.state.study is not None)
        self.filters: reactive.Value[dict[str, Any]] = reactive.Value({})
        self.design: reactive.Value[dict[str, Any]] = reactive.Value(
            {"subject": None, "adjust": (), "cohort": None, "thinning": "auto"}
        )
        self.outcome: reactive.Value[str | None] = reactive.Value(None)
        self.terms: reactive.Value[tuple[str, ...]] = reactive.Value(())
        self.state_types: reactive.Value[pd.Series | None] = reactive.Value(None)

    def settings(self, params: type[Params]) -> dict[str, Any]:
        """Return the filters, and as much of the design as an analysis takes."""
        design = {name: own for name, own in self.design().items() if name in params.model_fields}
        return self.filters() | design

    def dataset(self) -> Dataset:
        """Return the study as read; until there is one, the caller quietly waits."""
        return present(self.study()).dataset


def present(value: T | None) -> T:
    """Shiny's `req`, for values that may be None."""
    req(value is not None)
    return cast("T", value)
