"""What every analysis's result can say for itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from operator import attrgetter
from typing import ClassVar

import pandas as pd


class Result(ABC):
    """A subclass that is a dataclass needs `repr=False`. Jupyter shows its `main_table`."""

    main_table: ClassVar[str]

    @property
    @abstractmethod
    def summary(self) -> str:
        """The finding, in a sentence or a few."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    def _repr_html_(self) -> str:
        table: pd.DataFrame = attrgetter(self.main_table)(self)
        notes: Sequence[str] = getattr(self, "notes", ())
        return (
            f"<p><b>{type(self).__name__}.</b> {escape(self.summary)}</p>"
            f"{table.to_html(max_rows=10, max_cols=12, show_dimensions=True)}"
            f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>"
        )
