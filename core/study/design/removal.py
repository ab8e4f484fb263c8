"""Take a design's effects out of a table, so that any method can read what is left."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.design import Design
from core.numerics.latent_factors import latent_factors
from core.numerics.linear_models import (
    intraclass_correlation,
    orthonormal,
    residuals,
    standardised,
    whitened,
    with_intercept,
)
from core.numerics.normal_scores import in_reads, sample_offsets


@dataclass(frozen=True)
class Removal:
    """The linear map from samples × taxa to what a design leaves of them.

    Attributes:
        icc: The intraclass correlation, by which a subject's samples are whitened first.
        basis: An orthonormal basis of the whitened constant and factors.
        unrecorded, strengths: The unrecorded factors' scores, and the share of each that goes.
    """

    subjects: Ints
    icc: float
    basis: Floats
    unrecorded: Floats
    strengths: Floats

    @classmethod
    def fitted(cls, scores: Floats, design: Design, unrecorded: int | None) -> Self:
        """Fit to normal scores, with so many unrecorded factors or as many as stand out."""
        scores, plain = standardised(scores), with_intercept(design.terms)
        icc = intraclass_correlation(residuals(scores, plain), design.subjects, plain)
        basis = orthonormal(whitened(plain, design.subjects, icc))
        left = residuals(whitened(scores, design.subjects, icc), basis)
        found = latent_factors(left, len(left) - basis.shape[1], unrecorded)
        return cls(design.subjects, icc, basis, *found)

    @property
    def terms(self) -> int:
        """How many degrees of freedom it takes, beyond the mean's."""
        return int(self.basis.shape[1]) - 1 + len(self.strengths)

    @property
    def is_idle(self) -> bool:
        return not (self.terms or self.icc)

    def whitened(self, values: Floats) -> Floats:
        return whitened(values, self.subjects, self.icc)

    def __call__(self, values: Floats) -> Floats:
        left = residuals(self.whitened(values), self.basis)
        return left - (self.unrecorded * self.strengths) @ (self.unrecorded.T @ left)

    def table(
        self, dataset: Dataset, rng: np.random.Generator, kept: Floats | None = None
    ) -> Dataset:
        """Return the table as it might have been without the design, but for the `kept` terms.

        Each taxon's own values are handed out again, in the order of its residuals. Ties are
        broken at random, so that a taxon missing from one batch does not mark that batch.
        """
        dataset = replace(dataset, found_design=None)
        if self.is_idle:
            return dataset

        def reassign(values: Floats) -> Floats:
            reads = in_reads(values)
            scale = np.exp(sample_offsets(reads))[:, None]
            order = np.lexsort((rng.random(reads.shape), reads / scale), axis=0)
            scores = ndtri((order.argsort(axis=0) + 0.5) / len(reads))
            left = self(scores)
            if kept is not None:
                terms = self.whitened(kept - kept.mean(axis=0))
                left += (terms - self(kept)) @ np.linalg.lstsq(self(kept), left)[0]
            places = left.argsort(axis=0).argsort(axis=0)
            levels = np.take_along_axis(np.sort(reads / scale, axis=0), places, axis=0)
            return np.floor(levels * scale + rng.random(reads.shape))

        return replace(dataset, values=dataset.transformed(reassign)).with_new_totals()


def without_factors(dataset: Dataset, rng: np.random.Generator, kept: Floats | None) -> Dataset:
    """Take out the recorded factors alone, so that each row is still one sample of its subject."""
    design = dataset.design
    if not design.factors:
        return dataset
    factors = Design(np.arange(dataset.n_samples), design.factors)
    table = Removal.fitted(np.zeros((dataset.n_samples, 1)), factors, 0).table(dataset, rng, kept)
    return replace(table, found_design=replace(design, factors={}))
