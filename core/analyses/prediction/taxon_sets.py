"""The paper's selections S0 to S3, made from training samples alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analyses.key_taxa import SCORE_SHARE, VOTERS, voter_places
from core.analyses.networks import SPRING
from core.analyses.prediction.settings import TaxonSet
from core.base.analysis import Context
from core.base.arrays import Flags, Ints
from core.base.dataset import Dataset
from core.numerics.topology import top_share

MOST_TAXA = 600
_FEWEST_TAXA = 2


def chosen_taxa(dataset: Dataset, case: Flags, wanted: TaxonSet, context: Context) -> Ints:
    """Return the positions of a set's taxa. S0 is as large as S3, and none is under two."""
    votes = shift = np.zeros(dataset.n_taxa)
    if wanted != "s2":
        shares = dataset.shares()
        places = np.array(
            [voter_places(voter, shares, case, False, context.rng) for voter in VOTERS]
        )
        votes = (places < max(1, round(SCORE_SHARE * dataset.n_taxa))).sum(axis=0) * 1.0
    if wanted != "s1":
        shift = np.abs(_degrees(dataset, case, context) - _degrees(dataset, ~case, context)) * 1.0
    by_votes, by_shift = top_share(votes, SCORE_SHARE), top_share(shift, SCORE_SHARE)
    merit = pd.Series(votes).rank().to_numpy() + pd.Series(shift).rank().to_numpy()
    members = {"s0": ~by_votes & ~by_shift, "s1": by_votes, "s2": by_shift}.get(
        wanted, by_votes & by_shift
    )
    size = (by_votes & by_shift if wanted == "s0" else members).sum()
    best_first = np.lexsort(
        (context.rng.random(len(merit)) if wanted == "s0" else -merit, ~members)
    )
    return np.sort(best_first[: max(size, _FEWEST_TAXA)])


def _degrees(dataset: Dataset, rows: Flags, context: Context) -> Ints:
    samples = replace(dataset, metadata=dataset.metadata[[]]).with_samples(rows)
    return context.run(SPRING, samples, SPRING.settings("published", {"transform": "mclr"})).degrees
