"""What an edge needs in order to be reported, as it is asked for and as it is applied."""

from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from core.base.arrays import Flags
from core.base.errors import InputError, counted
from core.base.params import Params


@dataclass(frozen=True)
class Cut:
    """What a pair needs in order to be reported. Near-copies have one vote between them."""

    min_votes: int = 1
    min_probability: float = 0
    min_frequency: float = 0

    def keeps(self, pairs: pd.DataFrame) -> Flags:
        kept = pairs["independent_votes"] >= self.min_votes
        for column, least in (
            ("probability", self.min_probability),
            ("frequency", self.min_frequency),
        ):
            kept &= pairs[column] >= least if least else True
        return kept.to_numpy()


class CutParams(Params):
    min_votes: int | None = Field(None, title="Methods that must agree")
    """How many methods must find an edge for it to be reported. Closely related methods count as
    one. The published preset asks for more than half."""
    min_probability: float | None = Field(None, ge=0, le=1, title="Least probability")
    """An edge is reported if its probability of being real is at least this. By default the cut
    balances false and missed edges, and is at least 0.5."""
    min_frequency: float = Field(0, ge=0, le=1, title="Least frequency")
    """An edge is reported only if at least this share of the stability subsamples has it."""

    def check(self, voters: int, preset: str, subsamples: int) -> None:
        """Refuse a threshold that such a run cannot meet."""
        if self.min_votes not in (None, *range(1, voters + 1)):
            raise InputError(
                f"With {counted(voters, 'independent method')} voting, the number that must agree "
                f"can be 1 to {voters}, not {self.min_votes}."
            )
        if self.min_probability and preset == "published":
            raise InputError("The published preset gives no probabilities. Use “recommended”.")
        if self.min_frequency and not subsamples:
            raise InputError("A least frequency needs stability subsamples (--stability 50).")
