"""Training samples kept, without their ids, to compare new samples with and to draw."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints
from core.numerics.distances import yue_clayton

MOST_SAMPLES = 3000
_NEIGHBOURS = 5
_ROWS_AT_ONCE = 1000
_UNUSUAL_QUANTILE, _LENIENCE = 0.002, 0.7


@dataclass(frozen=True)
class Reference:
    """Some samples' shares, types and PaCMAP coordinates.

    Attributes:
        least_similarity: At or below this, a sample resembles nothing in training.
    """

    shares: Floats
    types: Ints
    coordinates: Floats
    least_similarity: Floats

    def locate(self, shares: Floats) -> tuple[Floats, Floats]:
        """Return each sample's similarity to its fifth nearest, and its place among those five."""
        similarity, nearest = _nearest(shares, self.shares, self.types)
        return similarity, np.median(self.coordinates[nearest], axis=1)


def build_reference(
    shares: Floats, types: Ints, unseen: Floats, rng: np.random.Generator
) -> Reference:
    """Keep up to `MOST_SAMPLES`, rare types whole. `unseen` samples show what is still usual."""
    order = rng.permutation(len(types))
    place_in_type = pd.Series(order).groupby(types[order]).cumcount()
    kept = order[np.sort(np.argsort(place_in_type.to_numpy(), kind="stable")[:MOST_SAMPLES])]
    usual = np.quantile(_nearest(unseen, shares[kept], types[kept])[0], _UNUSUAL_QUANTILE)
    return Reference(
        shares[kept],
        types[kept].astype(np.int32),
        pacmap_coordinates(shares[kept], int(rng.integers(2**30))),
        np.array(_LENIENCE * usual, np.float32),
    )


def pacmap_coordinates(shares: Floats, seed: int) -> Floats:
    """Lay samples out in two dimensions (Wang, Huang, Rudin and Shaposhnik 2021)."""
    from pacmap import PaCMAP  # slow to import

    logging.getLogger("pacmap").setLevel(logging.ERROR)  # it warns of being given a seed
    return PaCMAP(random_state=seed).fit_transform(shares.copy())


def _nearest(shares: Floats, reference: Floats, types: Ints) -> tuple[Floats, Ints]:
    """Several neighbours must agree, or one contaminated training sample would vouch for a gut."""
    least, nearest, count = [], [], min(_NEIGHBOURS, np.unique_counts(types).counts.min())
    for first in range(0, len(shares), _ROWS_AT_ONCE):
        similarity = yue_clayton(shares[first : first + _ROWS_AT_ONCE], reference)
        nearest.append(np.argpartition(similarity, -count, axis=1)[:, -count:].copy())
        least.append(np.take_along_axis(similarity, nearest[-1], axis=1).min(axis=1))
    return np.concatenate(least), np.concatenate(nearest)
