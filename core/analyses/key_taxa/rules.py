"""Turn rankings, centralities and q-values into choices. Nothing here fits anything."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from core.analyses.key_taxa.voters import NORMALISATIONS, SMALLEST_SHARE, VOTERS
from core.base.arrays import Flags, Floats, Ints
from core.base.params import Params
from core.numerics.topology import CENTRALITIES, TOP_SHARE, top_share

SCORE_SHARE = 0.3


def _weight(default: float, centrality: str) -> Any:
    description = f"How much {centrality} centrality counts towards a taxon's score as a hub."
    title = f"{centrality[0].upper()}{centrality[1:]} weight"
    return Field(default, ge=0, title=title, description=description)


class Thresholds(Params):
    fdr: float = Field(default=0.05, gt=0, le=0.5, title="False discovery rate")
    """The largest expected share of false findings among the taxa that the test supports."""
    keep_share: float = Field(
        default=0.3, ge=SMALLEST_SHARE, lt=1, title="Share that each voter keeps"
    )
    """The share of the taxa that each machine-learning method votes for."""
    ml_min_votes: int = Field(default=5, ge=1, le=len(VOTERS), title="Votes needed")
    """How many of the 7 machine-learning methods must choose a taxon, on every normalisation."""
    top_share: float = Field(default=TOP_SHARE, gt=0, lt=1, title="Top share")
    """The share of the taxa that counts as most central, or most changed, in each network."""
    degree_weight: float = _weight(0.1, "degree")
    betweenness_weight: float = _weight(0.5, "betweenness")
    closeness_weight: float = _weight(0.2, "closeness")
    eigenvector_weight: float = _weight(0.1, "eigenvector")
    pagerank_weight: float = _weight(0.1, "PageRank")


@dataclass(frozen=True)
class Support:
    """The statistical rule: a key taxon has a small q-value."""

    q_values: Floats

    def key(self, thresholds: Thresholds) -> Flags:
        return self.q_values <= thresholds.fdr


@dataclass(frozen=True)
class Approaches:
    """The paper's rule: a key taxon is chosen by machine learning or by a network strategy.

    Attributes:
        places: Normalisations × voters × taxa; 0 is a voter's favourite.
        centralities: Classes × methods × taxa × the five centralities.
        common_scale: Whether Strategy 2 first puts the centralities between 0 and 1.
    """

    places: Ints
    centralities: Floats
    common_scale: bool

    def votes(self, thresholds: Thresholds) -> Flags:
        """Return normalisations × voters × taxa."""
        return self.places < max(1, round(thresholds.keep_share * self.places.shape[2]))

    def totals(self, thresholds: Thresholds) -> Ints:
        """Return the paper's TOTAL score, as normalisations × taxa."""
        return self.votes(thresholds).sum(axis=1)

    def shifts(self, thresholds: Thresholds) -> Flags:
        """Strategy 1: taxa × centralities, marking the largest differences under every method."""
        differences = np.abs(self.centralities[1] - self.centralities[0]).round(9)
        return np.all(np.apply_along_axis(top_share, 1, differences, thresholds.top_share), axis=0)

    def scores(self, thresholds: Thresholds) -> Floats:
        """Strategy 2's weighted score, as classes × methods × taxa. Unlinked taxa score 0."""
        values = self.centralities * (self.centralities[..., :1] > 0)
        if self.common_scale:
            values = values / np.maximum(values.max(axis=2, keepdims=True), 1e-300)
        return (values @ [getattr(thresholds, f"{name}_weight") for name in CENTRALITIES]).round(9)

    def hubs(self, thresholds: Thresholds) -> Flags:
        """Strategy 2: classes × taxa, marking the highest scores under every method."""
        top = np.apply_along_axis(top_share, 2, self.scores(thresholds), thresholds.top_share)
        return np.all(top, axis=1)

    def choices(self, thresholds: Thresholds) -> pd.DataFrame:
        """Say which of the three approaches chose each taxon."""
        return pd.DataFrame(
            {
                "ml": (self.totals(thresholds) >= thresholds.ml_min_votes).all(axis=0),
                "strategy1": self.shifts(thresholds).any(axis=1),
                "strategy2": self.hubs(thresholds).any(axis=0),
            }
        )

    def key(self, thresholds: Thresholds) -> Flags:
        return self.choices(thresholds).any(axis=1).to_numpy()

    def prediction_score(self, thresholds: Thresholds, degree_shift: Floats) -> Ints:
        """Score 1 for the top 30% by TOTAL on proportions, and 2 for that by change in degree."""
        totals = self.totals(thresholds)[NORMALISATIONS.index("proportions")]
        return top_share(totals * 1.0, SCORE_SHARE) + 2 * top_share(degree_shift, SCORE_SHARE)
