"""Five normalisations after four treatments of zeros, learned from training samples."""

import zlib
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from core.base.arrays import Floats
from core.study.transforms import mclr, nonzero_clr

Normalisation = Literal["tss", "css", "com", "rarefy", "clr"]
Zeros = Literal["none", "pseudo", "multiplicative", "bayesian"]
NORMALISATIONS: dict[Normalisation, str] = {
    "tss": "proportions (TSS)",
    "css": "cumulative sums (CSS)",
    "com": "a common sum (COM)",
    "rarefy": "rarefying",
    "clr": "log ratios (clr)",
}
ZEROS: dict[Zeros, str] = {
    "none": "zeros kept",
    "pseudo": "a pseudocount",
    "multiplicative": "multiplicative replacement",
    "bayesian": "Bayesian replacement",
}
_OF_THE_LIMIT, _DETECTION_LIMIT, _CSS_QUANTILE = 0.65, 0.001, 0.75


def needs_counts(normalisation: Normalisation, zeros: Zeros) -> bool:
    return normalisation == "rarefy" or zeros == "bayesian"


@dataclass(frozen=True)
class Preparation:
    """What one table's training samples teach. Taxa that were filtered out still count as reads.

    Attributes:
        reads, least_share: Each taxon's sum, and its smallest share above zero.
        least_depth: The shallowest sample's depth.
        least_ratio: The lowest log ratio, which mclr raises to 1.
    """

    reads: Floats
    least_share: Floats
    least_depth: Floats
    least_ratio: Floats

    @classmethod
    def learned(
        cls, shares: Floats, depths: Floats, normalisation: Normalisation, zeros: Zeros
    ) -> tuple[Self, Floats]:
        """Learn from some samples, and return them prepared too."""
        learned = (
            depths @ shares,
            np.where(shares > 0, shares, 1).min(axis=0),
            np.array(depths.min()),
        )
        filled = cls(*learned, np.zeros(()))._filled(shares, depths, normalisation, zeros, own=True)
        whole = cls(
            *learned, np.array(nonzero_clr(filled).min() if normalisation == "clr" else 0.0)
        )
        return whole, whole._normalised(filled, normalisation)

    def applied(
        self, shares: Floats, depths: Floats, normalisation: Normalisation, zeros: Zeros
    ) -> Floats:
        """Prepare new samples, each on its own."""
        return self._normalised(self._filled(shares, depths, normalisation, zeros), normalisation)

    def _filled(
        self,
        shares: Floats,
        depths: Floats,
        normalisation: Normalisation,
        zeros: Zeros,
        own: bool = False,
    ) -> Floats:
        """Rarefying comes first, or it would bring the zeros back."""
        others = self.reads - own * shares * depths[:, None]
        if normalisation == "rarefy":
            shares, depths = _rarefied(shares, depths, int(self.least_depth))
        absent = shares == 0
        if zeros == "none":
            return shares
        if zeros == "pseudo":
            counts = np.where(absent, 1, shares * depths[:, None])
            return counts / (depths + absent.sum(axis=1))[:, None]
        if zeros == "multiplicative":
            # In a wide table, the usual limit would give the zeros more than the whole sample.
            filling = absent * _OF_THE_LIMIT * min(_DETECTION_LIMIT, 0.5 / shares.shape[1])
        else:
            filling = absent * self._posterior_shares(np.maximum(others, 0.5), depths)
        return filling + shares * (1 - filling.sum(axis=1, keepdims=True))

    def _posterior_shares(self, others: Floats, depths: Floats) -> Floats:
        """The geometric Bayesian-multiplicative rule, whose prior is the other samples' reads."""
        prior = others / others.sum(axis=1, keepdims=True)
        strength = np.exp(-np.log(prior).mean(axis=1))
        posterior = prior * (strength / (strength + depths))[:, None]
        return np.where(posterior > self.least_share, _OF_THE_LIMIT * self.least_share, posterior)

    def _normalised(self, shares: Floats, normalisation: Normalisation) -> Floats:
        if normalisation == "clr":
            return mclr(shares, float(self.least_ratio))
        if normalisation == "css":
            return 1000 * shares / _cumulative_sums(shares)
        return shares if normalisation == "tss" else shares * self.least_depth


def _cumulative_sums(shares: Floats) -> Floats:
    """Sum each sample's values up to the quantile of those above zero."""
    ordered, present = np.sort(shares, axis=1), np.count_nonzero(shares, axis=1)
    place = shares.shape[1] - 1 - np.ceil((1 - _CSS_QUANTILE) * (present - 1).clip(0)).astype(int)
    bound = np.take_along_axis(ordered, place[:, None], axis=1)
    return np.where(bound > 0, shares.sum(axis=1, where=shares <= bound, keepdims=True), 1)


def _rarefied(shares: Floats, depths: Floats, depth: int) -> tuple[Floats, Floats]:
    """A sample's own counts seed its draw, so that no other sample or order changes it."""
    counts = np.rint(np.column_stack([shares, 1 - shares.sum(axis=1)]) * depths[:, None]).astype(
        np.int64
    )
    for row in counts:
        if row.sum() > depth:
            rng = np.random.default_rng(zlib.crc32(row.tobytes()))
            row[:] = rng.multivariate_hypergeometric(row, depth)
    kept = np.maximum(counts.sum(axis=1), 1.0)
    return counts[:, :-1] / kept[:, None], kept
