"""Local similarity analysis: the stretch, at any short delay, in which two series agree most."""

import numpy as np
from numba import njit
from scipy.special import ndtri

from core.analyses.time_series.arrows import Arrows, between_taxa, fdr_rule, surrogate_test
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Floats, Ints


def standard_scores(series: Series) -> Floats:
    """Replace each subject's values by the normal scores of their ranks, ties sharing a rank."""
    from scipy.stats import rankdata  # slow to import

    parts = []
    for rows in series.spans:
        scores = ndtri(rankdata(series.values[rows], axis=0) / (rows.stop - rows.start + 1))
        scores -= scores.mean(axis=0)
        parts.append(scores / np.maximum(scores.std(axis=0), 1e-6))
    return np.vstack(parts)


def local_similarity(scores: Floats, bounds: Ints, longest: int) -> tuple[Floats, Ints]:
    """Return each pair's signed score, and by how many samples the row's taxon leads the column's.

    `bounds` are where unbroken runs begin and end. Each run adds its own best stretch.
    """
    sums = _best_sums(np.ascontiguousarray(scores, np.float32), bounds, longest) / len(scores)
    # Equal scores go to the shorter delay.
    delays = np.array([0, *(sign * delay for delay in range(1, longest + 1) for sign in (1, -1))])
    signed = np.array([sums[d] if d >= 0 else sums[-d].transpose(0, 2, 1) for d in delays.tolist()])
    signed = signed.reshape(-1, *signed.shape[2:])
    best = np.abs(signed).argmax(axis=0)
    return np.take_along_axis(signed, best[None], axis=0)[0].astype(float), delays[best // 2]


@njit(cache=True, nogil=True, fastmath=True)
def _best_sums(scores: Floats, bounds: Ints, longest: int) -> Floats:
    """Return delays × (highest, lowest) × leader × follower, by Kadane's running sums."""
    size, zero = scores.shape[1], np.float32(0)
    sums = np.zeros((longest + 1, 2, size, size), np.float32)
    up, down, top, bottom = [np.empty(size, np.float32) for _ in range(4)]
    for delay in range(longest + 1):
        for leader in range(size):
            for run in range(len(bounds) - 1):
                up[:], down[:], top[:], bottom[:] = 0, 0, 0, 0
                for time in range(bounds[run], bounds[run + 1] - delay):
                    first, later = scores[time, leader], scores[time + delay]
                    for follower in range(size):
                        product = first * later[follower]
                        rise, fall = up[follower] + product, down[follower] + product
                        up[follower], down[follower] = max(rise, zero), min(fall, zero)
                        top[follower], bottom[follower] = (
                            max(top[follower], rise),
                            min(bottom[follower], fall),
                        )
                sums[delay, 0, leader] += top
                sums[delay, 1, leader] += bottom
    return sums


def similarity_arrows(series: Series, params: MethodParams, context: Context) -> Arrows:
    """A pair that agrees best with no delay is listed both ways, and is no arrow."""
    bounds = np.append(np.flatnonzero(~series.has_lag), len(series.times))

    def similarity(own: Series) -> tuple[Floats, Ints]:
        return local_similarity(standard_scores(own), bounds, params.delay)

    score, delay = similarity(series)
    p_values, found = surrogate_test(
        lambda own: similarity(own)[0], series, params.fdr, context, rotate=True
    )
    leads = (delay >= 0) & between_taxa(len(score))
    details = {"p_value": p_values, "delay": delay * 1.0}
    return Arrows(
        score * leads,
        np.abs(score) * (delay > 0),
        found & (delay > 0),
        fdr_rule(params.fdr),
        details,
    )
