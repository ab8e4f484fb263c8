"""Recognise columns that were computed from the table, which are its effects and not its causes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.numerics.linear_models import group_means, standardised
from core.numerics.normal_scores import in_reads
from core.study.conditions import is_measurement
from core.study.transforms import closed, clr

_AS_AN_INDEX, _AS_A_TAXON, _FEWEST_SAMPLES = 0.95, 0.99, 20
_MOST_TAXA, _MOST_PHYLA, _AROUND_A_CUT = 300, 5, 5


@dataclass(frozen=True)
class Summaries:
    """The numbers and classes that people derive from a table, each made when it is needed."""

    dataset: Dataset

    @cached_property
    def _common(self) -> Floats:
        abundant = np.argsort(-self.dataset.mean_shares, kind="stable")[:_MOST_TAXA]
        return self.dataset.values[:, abundant]

    @cached_property
    def _indices(self) -> Floats:
        shares, common = closed(self.dataset.values), closed(self._common)
        richness, shannon = np.count_nonzero(shares, axis=1), entr(shares).sum(axis=1)
        indices = [
            in_reads(self.dataset.values).sum(axis=1),
            richness,
            shannon,
            shannon / np.log(richness + 1.0),
            np.einsum("ij,ij->i", shares, shares),
            shares.max(axis=1),
            np.abs(common - common.mean(axis=0)).sum(axis=1),
        ]
        return np.column_stack(indices)

    @cached_property
    def _taxa(self) -> Floats:
        """The common taxa's shares, the main phyla's, and those phyla's ratios."""
        shares, phylum = closed(self.dataset.values), pd.factorize(np.array(self.dataset.phyla))[0]
        phyla = shares @ np.eye(phylum.max() + 1)[phylum]
        phyla = phyla[:, np.argsort(-phyla.sum(axis=0))[:_MOST_PHYLA]]
        ratios = (phyla[:, :, None] / (phyla[:, None] + 1e-9)).reshape(len(phyla), -1)
        common = self._common / np.maximum(self.dataset.values.sum(axis=1, keepdims=True), 1e-300)
        return np.hstack([common, phyla, ratios.round(4)])

    def give(self, column: pd.Series) -> bool:
        """Say whether the column can be worked out from the table."""
        known = column.notna().to_numpy()
        if known.sum() < _FEWEST_SAMPLES:
            return False
        if is_measurement(column):
            numbers = column[known].to_numpy(float)
            return (
                _best_correlation(numbers, self._indices[known]) >= _AS_AN_INDEX
                or _best_correlation(numbers, self._taxa[known]) >= _AS_A_TAXON
            )
        classes, shares = pd.factorize(column[known])[0], closed(self._common[known])
        spaces = (shares, np.sqrt(shares), clr(self._common[known]))
        fits = [_by_dominant_taxon(classes, shares), *(_by_centroid(classes, s) for s in spaces)]
        return any(_is_cut_from(classes, index) for index in self._indices[known].T) or any(
            _has_a_sharp_boundary(classes, fit) for fit in fits
        )


def _best_correlation(numbers: Floats, summaries: Floats) -> float:
    ranks = standardised(pd.DataFrame(np.column_stack([numbers, summaries])).rank().to_numpy())
    return float(np.abs(ranks[:, 0] @ ranks[:, 1:]).max() / len(ranks))


def _is_cut_from(classes: Ints, index: Floats) -> bool:
    """A cause strong enough to sort an index perfectly also opens a gap in it. A cut does not."""
    order = np.argsort(index, kind="stable")
    cuts = np.flatnonzero(np.diff(classes[order]))
    if not 0 < len(cuts) <= 3 * classes.max():
        return False
    low, high = (
        index[order].take(cuts + step, mode="clip") for step in (1 - _AROUND_A_CUT, _AROUND_A_CUT)
    )
    spread = np.std(index - group_means(index[:, None], classes)[classes, 0])
    return bool(np.all(high - low < spread * max(0.5, 60 / len(index))))


def _by_centroid(classes: Ints, points: Floats) -> Floats:
    centroids = group_means(points, classes)
    return 2 * points @ centroids.T - np.square(centroids).sum(axis=1)


def _by_dominant_taxon(classes: Ints, shares: Floats) -> Floats:
    counts = np.zeros((shares.shape[1], classes.max() + 1))
    np.add.at(counts, (shares.argmax(axis=1), classes), 1)
    owners = np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
    return np.column_stack(
        [shares.max(axis=1, where=owners == own, initial=0) for own in range(counts.shape[1])]
    )


def _has_a_sharp_boundary(classes: Ints, fit: Floats) -> bool:
    """Where a real factor's classes touch, they overlap. Clusters touch and never do."""
    is_own = np.arange(fit.shape[1]) == classes[:, None]
    margins = fit[is_own] - fit.max(axis=1, where=~is_own, initial=-np.inf)
    wrong = np.sum(margins <= 0)
    near = np.sum((margins > 0) & (margins < np.median(margins) / 4))
    return bool(near >= max(12, len(margins) / 20) and wrong <= near / 10)
