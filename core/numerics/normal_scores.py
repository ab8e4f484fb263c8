"""Abundances as standard normal scores, free of sequencing depth and of the closure to a total."""

import numpy as np
from scipy.special import ndtri

from core.base.arrays import Floats

_DETECTION_LIMIT = 0.85  # in reads
_VARIANCE_FLOOR = 0.25


def in_reads(values: Floats) -> Floats:
    """Leave counts as they are. Otherwise a sample's smallest value stands in for one read."""
    if np.array_equal(values, np.rint(values)):
        return values
    return values / np.where(values > 0, values, np.inf).min(axis=1, keepdims=True)


def sample_offsets(reads: Floats) -> Floats:
    """Return the log of the factor by which each sample's taxa are all raised together.

    It is depth, less whatever a bloom took from the others. Steady, prevalent taxa count most.
    """
    present = reads > 0
    logs, seen = np.log(np.where(present, reads, 1)), np.maximum(present.sum(axis=0), 1)
    offsets = np.log(np.maximum(reads.sum(axis=1), 1))
    for _ in range(4):
        residuals = (logs - offsets[:, None]) * present
        residuals -= residuals.sum(axis=0) / seen * present
        weights = seen / (np.square(residuals).sum(axis=0) / seen + _VARIANCE_FLOOR)
        offsets += residuals @ weights / np.maximum(present @ weights, 1e-12)
    return offsets


def scaled_reads(values: Floats) -> Floats:
    """Divide each sample by its offset. Zeros stay zero."""
    reads = in_reads(values)
    return reads / np.exp(sample_offsets(reads))[:, None]


def normal_scores(values: Floats) -> Floats:
    """Rank each taxon's offset abundances, and return the normal score expected at each rank.

    A zero only says "below this sample's detection limit", which is higher in a shallow sample.
    So ranks come from a Kaplan–Meier estimate, and a zero gets the mean score below its limit.
    """
    reads = in_reads(values)
    levels = np.log(np.maximum(reads, _DETECTION_LIMIT)) - sample_offsets(reads)[:, None]
    order = np.argsort(levels.T, axis=1, kind="stable")
    seen = np.take_along_axis(reads.T > 0, order, axis=1)
    stays_below = 1 - seen / np.arange(1, len(reads) + 1)
    upper = np.ones_like(stays_below)
    upper[:, :-1] = np.cumprod(stays_below[:, :0:-1], axis=1)[:, ::-1]
    lower = upper * stays_below * seen
    density_at_lower, density_at_upper = (np.exp(-(ndtri(end) ** 2) / 2) for end in (lower, upper))
    ranked = (density_at_lower - density_at_upper) / (upper - lower) / np.sqrt(2 * np.pi)
    scores = np.empty_like(ranked)
    np.put_along_axis(scores, order, ranked, axis=1)
    return _without_common_rise(np.ascontiguousarray(scores.T))


def _without_common_rise(scores: Floats) -> Floats:
    """An offset's error lifts all taxa at once. Remove as much as makes correlations average 0."""
    deviation = scores.std(axis=0)
    varies = deviation > 1e-9
    if varies.sum() < 2:
        return scores
    common = (scores[:, varies] / deviation[varies]).mean(axis=1)
    by_chance = max(1 - common.var(), 0) / (varies.sum() - 1)
    if common.var() <= by_chance:
        return scores
    return scores - (1 - np.sqrt(by_chance / common.var())) * np.outer(common, deviation)
