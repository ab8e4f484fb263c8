"""Rarefaction curves: how many taxa each sample would show with fewer reads."""

import numpy as np
import pandas as pd

from core.base.dataset import Dataset
from core.numerics.diversity import expected_richness

_ROUND = np.unique(np.outer(10 ** np.arange(13), [10, 15, 20, 25, 30, 40, 50, 60, 80]) // 10)
_SPAN = 100  # the curves begin at about this fraction of a usual depth


def rarefaction_curves(dataset: Dataset) -> pd.DataFrame:
    """Return the `expected` richness of each sample at some round `reads`, and at its own depth."""
    frames = []
    for number, table in enumerate(dataset.tables):
        counts = dataset.values[:, dataset.table_of == number]
        totals = counts.sum(axis=1)
        grid = _ROUND[(np.median(totals) / _SPAN <= _ROUND) | (_ROUND == 1)]
        depths = [np.append(grid[grid < total], int(total)) for total in totals]
        expected = [expected_richness(row, own) for row, own in zip(counts, depths, strict=True)]
        samples = dataset.metadata.index.repeat([len(own) for own in depths])
        columns = {
            "table": table,
            "reads": np.concatenate(depths),
            "expected": np.concatenate(expected),
        }
        frames.append(pd.DataFrame(columns, samples))
    return pd.concat(frames)
