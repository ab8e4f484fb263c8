"""Tell several ranks of one table from several kingdoms."""

import numpy as np

from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.numerics.linear_models import standardised

_MOST_TAXA, _FEWEST_SAMPLES = 2000, 6
_SAME, _FEWEST_TWINS, _LEAST_SHARE = 0.9999, 2, 0.05


def are_ranks(dataset: Dataset) -> bool:
    """Say whether every other table sums up the same reads as the one with most taxa."""
    *coarser, finest = sorted(
        (dataset.table(name) for name in dataset.tables), key=lambda t: t.n_taxa
    )
    return bool(coarser) and all(_sums_up(table, finest) for table in coarser)


def _sums_up(coarse: Dataset, fine: Dataset) -> bool:
    """Either their totals are the same, or some taxa are: those with only one member."""
    if fine.n_samples < _FEWEST_SAMPLES:
        return False
    if fine.scale == "counts" and _are_alike(coarse.totals, fine.totals):
        return True
    first, second = _common(coarse), _common(fine)
    return _twins(first, second, _SAME) >= max(_FEWEST_TWINS, _LEAST_SHARE * first.shape[1])


def _are_alike(coarse: Floats, fine: Floats) -> bool:
    """Tables that were rarefied to one depth have equal totals too, but those do not vary."""
    return bool(np.median(np.abs(coarse - fine)) < 0.02 * fine.std())


def _common(table: Dataset) -> Floats:
    """Rare taxa can match by chance, and so can any that one sample dominates."""
    order = np.argsort(-table.prevalence, kind="stable")[:_MOST_TAXA]
    return np.sqrt(table.values[:, order[table.prevalence[order] >= _FEWEST_SAMPLES]])


def _twins(first: Floats, second: Floats, least: float) -> int:
    correlations = standardised(first).T @ standardised(second) / len(first)
    return int((correlations.max(axis=1, initial=0) >= least).sum())
