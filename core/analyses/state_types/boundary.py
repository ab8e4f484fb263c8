"""The model's regions in the plane of two taxa's shares."""

from dataclasses import dataclass

import numpy as np

from core.analyses.state_types.model import Model
from core.base.arrays import Floats, Ints

STEPS = 80
_BANDWIDTH = 0.08


@dataclass(frozen=True)
class Regions:
    """The type at each point of a grid, y × x, or -1 where the two shares would pass 100%.

    Attributes:
        agreement: The share of the reference averages that lie in their own type's region.
    """

    x: Floats
    y: Floats
    types: Ints
    agreement: float


def regions(model: Model, first: int, second: int) -> Regions:
    """Classify a grid of whole compositions.

    At each point, the rest of the community is shared among the other taxa as it is in the
    reference averages nearby. Leaving them at zero would ask about samples that cannot exist.
    """
    shares = model.reference.shares
    pair = shares[:, [first, second]]
    ends = np.clip(1.05 * pair.max(axis=0), 1e-6, 1)
    steps = (np.arange(STEPS, dtype=np.float32) + 0.5) / STEPS
    x, y = steps * ends[0], steps * ends[1]
    column, row = np.minimum((pair / ends * STEPS).astype(int), STEPS - 1).T

    # The last layer is the whole rest of each sample, with the taxa that the model does not read.
    rest = np.column_stack([shares, (1 - pair.sum(axis=1)).clip(0)])
    rest[:, [first, second]] = 0
    cells = np.zeros((STEPS, STEPS, rest.shape[1]), np.float32)
    np.add.at(cells, (row, column), rest)
    nearness = np.exp(-0.5 * np.square((steps[:, None] - steps) / _BANDWIDTH)) + 1e-5
    nearby = nearness @ (nearness @ cells.reshape(STEPS, -1)).reshape(cells.shape)

    rows, columns = np.nonzero(y[:, None] + x <= 1 + 1e-6)
    nearby = nearby[rows, columns]
    room = (1 - x[columns] - y[rows]).clip(0)
    grid = nearby[:, :-1] * (room / np.maximum(nearby[:, -1], 1e-20))[:, None]
    grid[:, first], grid[:, second] = x[columns], y[rows]
    types = np.full((STEPS, STEPS), -1)
    types[rows, columns] = model.probabilities(grid).argmax(axis=1)
    # A sample on the diagonal may fall in a cell whose centre is just beyond it.
    own, inward = types[row, column], types[(row - 1).clip(0), (column - 1).clip(0)]
    met = np.where(own < 0, inward, own)
    return Regions(x, y, types, float(np.mean(met == model.reference.types)))
