"""Samples in order of subject and time, and the steps that may join them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.fft import dct, idct

from core.base.arrays import Flags, Floats, Ints
from core.base.dataset import Dataset
from core.numerics.folds import held_out_folds

SUBJECT, TIME, STEP, LAG_STEP, TOTAL = "(subject)", "(time)", "(step)", "(lag step)", "(total)"
_MOST_FOLDS, _BLOCKS, _FEWEST_SUBJECTS = 10, 5, 3


@dataclass(frozen=True)
class Series:
    """Rows are samples, sorted by subject and then by time.

    Attributes:
        values: Abundances, in the unit that the Lotka–Volterra coefficients refer to.
        counts: The table's own values, for the Poisson model.
        inputs: Samples × perturbations, as they act from each sample to the next.
        has_step, has_lag: Whether a rate, or a lag, may join a sample to the one before.
    """

    values: Floats
    counts: Floats
    inputs: Floats
    subjects: Ints
    times: Floats
    has_step: Flags
    has_lag: Flags

    @classmethod
    def of(cls, table: Dataset) -> Self:
        """Read the table that `plan_dynamics` makes. Half a read stands in for a count of 0."""
        metadata, depths = table.metadata, np.maximum(table.totals[:, table.table_of], 1e-300)
        values = table.values
        if TOTAL in metadata:
            seen = np.maximum(values, 0.5) if table.scale == "counts" else values
            values = seen / depths * metadata[[TOTAL]].to_numpy()
        inputs = metadata.drop(columns=[SUBJECT, TIME, STEP, LAG_STEP, TOTAL], errors="ignore")
        marks = (metadata[name].to_numpy() for name in (SUBJECT, TIME, STEP, LAG_STEP))
        return cls(values, table.values, inputs.to_numpy(float), *marks)

    @cached_property
    def logs(self) -> Floats:
        """A zero counts as half of its taxon's least value."""
        least = self.values.min(axis=0, where=self.values > 0, initial=np.inf)
        return np.log(np.maximum(self.values, np.where(np.isfinite(least), least / 2, 1)))

    @cached_property
    def ends(self) -> Ints:
        """The later sample of each step."""
        return np.flatnonzero(self.has_step)

    @cached_property
    def has_rate(self) -> Flags:
        """Steps × taxa: whether the taxon was seen at both ends."""
        return (self.values[self.ends] > 0) & (self.values[self.ends - 1] > 0)

    @cached_property
    def rates(self) -> Floats:
        """Steps × taxa: the change in log abundance per unit of time, or 0 beside a zero."""
        ends = self.ends
        waits = self.times[ends] - self.times[ends - 1]
        return (self.logs[ends] - self.logs[ends - 1]) / waits[:, None] * self.has_rate

    def lagged(self, lag: int) -> Ints:
        """List the samples that have so many before them, with no gap or other subject between."""
        places = np.arange(len(self.times))
        return np.flatnonzero(places - np.maximum.accumulate(places * ~self.has_lag) >= lag)

    def has_enough_subjects(self, rows: Ints) -> bool:
        return len(np.unique(self.subjects[rows])) >= _FEWEST_SUBJECTS

    def folds(self, rows: Ints) -> list[Flags]:
        """Split some samples by subject or, if those are too few, into stretches of time."""
        subjects = self.subjects[rows]
        if self.has_enough_subjects(rows):
            return held_out_folds(0 * subjects, subjects, _MOST_FOLDS, np.random.default_rng(0))
        blocks = np.arange(len(rows)) * _BLOCKS // len(rows)
        return [blocks == block for block in np.unique(blocks)]

    @cached_property
    def spans(self) -> list[slice]:
        """Each subject's rows."""
        bounds = np.flatnonzero(np.diff(self.subjects, prepend=-1, append=-1))
        return [slice(start, end) for start, end in pairwise(bounds)]

    @cached_property
    def _spectra(self) -> list[tuple[Floats, Floats]]:
        return [
            (dct(self.logs[rows].T, norm="ortho"), np.sort(self.values[rows].T))
            for rows in self.spans
        ]

    def surrogates(self, rng: np.random.Generator) -> tuple[Self, Self]:
        """Make two sets of series like these, but with no link between taxa.

        Each of a series' cosine components gets a random sign; they are independent even in a
        random walk. That keeps the autocorrelation exactly. The second set then takes the series'
        own values in that order, which keeps its zeros and spikes but roughens it.
        """
        smooth, own = [], []
        for spectrum, ordered in self._spectra:
            signs = 2 * rng.integers(2, size=spectrum.shape) - 1
            signs[:, 0] = 1
            smooth.append(np.exp(idct(spectrum * signs, norm="ortho")))
            own.append(np.empty_like(ordered))
            np.put_along_axis(own[-1], smooth[-1].argsort(), ordered, axis=1)
        return replace(self, values=np.hstack(smooth).T), replace(self, values=np.hstack(own).T)

    def rotated(self, rng: np.random.Generator) -> Self:
        """Turn each taxon's series round by its own amount, which keeps its bursts whole."""
        parts = []
        for part in (self.values[rows] for rows in self.spans):
            places = np.arange(len(part))[:, None] + rng.integers(len(part), size=part.shape[1])
            parts.append(np.take_along_axis(part, places % len(part), axis=0))
        return replace(self, values=np.vstack(parts))
