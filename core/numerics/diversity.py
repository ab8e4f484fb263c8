"""Alpha diversity, with the definitions of R's vegan."""

import numpy as np
import pandas as pd
from scipy.special import entr, gammaln

from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset

INDICES = {
    "observed": "Observed taxa",
    "chao1": "Chao1",
    "ace": "ACE",
    "shannon": "Shannon",
    "simpson": "Simpson",
    "inverse_simpson": "Inverse Simpson",
    "faith_pd": "Faith's PD",
}
_RARE = 10


def alpha_diversity(dataset: Dataset) -> pd.DataFrame:
    """Return each sample's indices, one row for each of its tables.

    Chao1 and ACE estimate unseen taxa from those read once or twice, so they need counts.
    """
    frames = []
    for number, name in enumerate(dataset.tables):
        columns = dataset.table_of == number
        rows = [
            _indices(row[columns & (row > 0)], dataset.scale == "counts") for row in dataset.values
        ]
        frame = pd.DataFrame(rows, index=dataset.metadata.index)
        frame.insert(0, "depth", dataset.totals[:, number])
        frame.insert(0, "table", name)
        frames.append(frame)
    return pd.concat(frames)


def expected_richness(counts: Floats, depths: Ints) -> Floats:
    """Return how many taxa a random draw of each depth has on average (Hurlbert 1971)."""
    sizes, taxa = np.unique(counts[counts > 0], return_counts=True)
    total, drawn = counts.sum(), depths[:, None]
    others = total - sizes
    missed = gammaln(others + 1) - gammaln(np.maximum(others - drawn, 0) + 1)
    missed += gammaln(total - drawn + 1) - gammaln(total + 1)
    return (1 - np.exp(np.where(others >= drawn, missed, -np.inf))) @ taxa


def _indices(present: Floats, are_counts: bool) -> dict[str, float]:
    shares = present / present.sum()
    dominance = float(shares @ shares) or np.nan
    return {
        "observed": len(present),
        **(_richness_estimates(present) if are_counts else {}),
        "shannon": float(entr(shares).sum()),
        "simpson": 1 - dominance,
        "inverse_simpson": 1 / dominance,
    }


def _richness_estimates(counts: Floats) -> dict[str, float]:
    """Bias-corrected Chao1, and ACE, which needs a rare taxon read 2 to 10 times."""
    rare = counts[counts <= _RARE]
    singles, doubles, reads = int((rare == 1).sum()), int((rare == 2).sum()), float(rare.sum())
    ace = float(len(counts))
    if singles == reads:
        ace = np.nan
    elif singles:
        coverage = 1 - singles / reads
        unevenness = len(rare) / coverage * float(rare @ (rare - 1)) / (reads * (reads - 1)) - 1
        ace += len(rare) / coverage - len(rare) + singles / coverage * max(unevenness, 0)
    return {"chao1": len(counts) + singles * (singles - 1) / (2 * (doubles + 1)), "ace": ace}
