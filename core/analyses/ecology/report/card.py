"""A card of an ecological analysis, which the app and the report both show."""

from collections.abc import Callable
from typing import Any, NamedTuple

from core.analyses.ecology.analyses import Ecology
from core.analyses.ecology.strata import WHOLE
from core.reporting.bundle import Section

LISTED = 100


class Card(NamedTuple):
    """A card of the whole result or, if `of_part`, of one stratum. Without a height it is a table.

    `make` returns the text and the figure or table, or None where the card does not apply.
    """

    title: str
    height: int
    make: Callable[[Any], tuple[str, Any] | None]
    of_part: bool = True
    style: str = ""

    def section(self, result: Ecology[Any], stratum: str) -> Section | None:
        if (made := self.make(result.parts[stratum] if self.of_part else result)) is None:
            return None
        title = self.title + f": {stratum}" * (self.of_part and [*result.parts] != [WHOLE])
        return Section(title, made[0], *((made[1], None) if self.height else (None, made[1])))
