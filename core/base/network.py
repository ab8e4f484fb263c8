"""What a network method returns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Network:
    """Undirected edges between taxa, each stored once with `source < target`.

    Attributes:
        taxa: The names that `source` and `target` index.
        weight: The method's own measure of each association; its sign is the edge's sign.
        rule: How the edges were chosen, as a sentence. It explains an empty network too.
        path: For methods that search for a penalty, the steps that were tried.
    """

    taxa: tuple[str, ...]
    source: Ints
    target: Ints
    weight: Floats
    rule: str
    path: pd.DataFrame | None = None

    @classmethod
    def from_weights(
        cls, taxa: list[str], weights: Floats, rule: str, path: pd.DataFrame | None = None
    ) -> Self:
        """Build from a symmetric matrix that is zero where there is no edge."""
        source, target = np.nonzero(np.triu(weights, 1))
        weight = weights[source, target].astype(np.float64)
        return cls(tuple(taxa), source, target, weight, rule, path)

    def __len__(self) -> int:
        return len(self.weight)

    def __repr__(self) -> str:
        return f"<Network: {len(self)} edges among {len(self.taxa)} taxa>"

    def to_frame(self) -> pd.DataFrame:
        """Return the columns `source`, `target` and `weight`."""
        names = np.array(self.taxa, dtype=object)
        return pd.DataFrame(
            {"source": names[self.source], "target": names[self.target], "weight": self.weight}
        )
