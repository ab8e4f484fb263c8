"""LinDA: linear models of centred log-ratios, less the mode of their coefficients.

Zhou, He, Chen and Zhang 2022, Genome Biol. 23:95.
"""

import numpy as np
from scipy.special import stdtr

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import group_means, residuals, whitened, with_intercept

_WINSOR_QUANTILE, _PSEUDOCOUNT, _DEPTH_LEVEL = 0.97, 0.5, 0.1
_CORRELATIONS = 1 - np.linspace(1, 0.1, 31) ** 2
_MEAN_SHIFTS = 200


def linda(
    values: Floats, outcome: Floats, covariates: Floats, subjects: Ints, *, are_counts: bool
) -> tuple[Floats, Floats]:
    """Return each taxon's log2 fold for a unit of the outcome, and its p-value."""
    basis = with_intercept(covariates)
    logs = np.log2(_without_zeros(values, np.column_stack([covariates, outcome]), are_counts))
    slopes, errors = _fit(logs - logs.mean(axis=1, keepdims=True), outcome, basis, subjects)
    slopes = slopes - _mode(slopes)
    return slopes, 2 * stdtr(_freedom(outcome, basis, subjects), -np.abs(slopes) / errors)


def _without_zeros(values: Floats, terms: Floats, are_counts: bool) -> Floats:
    """Cap each taxon's largest shares, and fill in zeros in a way that depth cannot bias."""
    totals = np.maximum(values.sum(axis=1, keepdims=True), 1e-300)
    caps = np.quantile(values / totals, _WINSOR_QUANTILE, axis=0)
    shares = np.minimum(values / totals, np.where(caps > 0, caps, 1))
    if not are_counts:
        return np.where(shares > 0, shares, shares.min(axis=0, where=shares > 0, initial=1) / 2)
    counts = np.rint(shares * totals)
    depths = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if counts.all():
        return counts
    if not _goes_with(np.log(depths[:, 0]), terms):
        return counts + _PSEUDOCOUNT
    missed = depths * (counts == 0)
    return counts + missed / np.maximum(missed.max(axis=0), 1)


def _goes_with(values: Floats, terms: Floats) -> bool:
    """Say whether any term has a clear coefficient in a linear model of the values."""
    solver = np.linalg.pinv(terms - terms.mean(axis=0))
    basis = with_intercept(terms)
    freedom = len(values) - basis.shape[1]
    variances = np.square(residuals(values, basis)).sum() / freedom * np.square(solver).sum(axis=1)
    t = np.abs(solver @ values) / np.sqrt(variances + 1e-12)
    return bool(2 * stdtr(freedom, -t.max()) <= _DEPTH_LEVEL)


def _fit(values: Floats, outcome: Floats, basis: Floats, subjects: Ints) -> tuple[Floats, Floats]:
    """Fit a random intercept, at the intraclass correlation that REML favours for each column."""
    sizes, design = np.bincount(subjects), np.column_stack([basis, outcome])
    freedom = len(values) - design.shape[1]
    fits = []
    for icc in _CORRELATIONS if sizes.max() > 1 else [0.0]:
        axes, triangle = np.linalg.qr(whitened(design, subjects, icc))
        white = whitened(values, subjects, icc)
        variances = np.square(residuals(white, axes)).sum(axis=0) / freedom + 1e-12
        deviance = freedom * np.log(variances) + np.log1p(sizes * icc / (1 - icc)).sum()
        deviance += 2 * np.log(np.abs(triangle.diagonal())).sum()
        scale = triangle[-1, -1]
        fits.append([deviance, axes[:, -1] @ white / scale, np.sqrt(variances) / abs(scale)])
    table = np.array(fits)
    _, slopes, errors = table[table[:, 0].argmin(axis=0), :, np.arange(values.shape[1])].T
    return slopes, errors


def _freedom(outcome: Floats, basis: Floats, subjects: Ints) -> int:
    """Count the samples if the outcome varies mostly within subjects, and else the subjects."""
    means = group_means(np.column_stack([basis, outcome]), subjects)
    within = np.column_stack([basis, outcome]) - means[subjects]
    if within[:, -1].var() > outcome.var() / 2:
        return max(len(outcome) - len(means) - int(np.linalg.matrix_rank(within, 1e-6)), 1)
    between_only = basis.shape[1] - int(np.linalg.matrix_rank(within[:, :-1], 1e-6))
    return max(len(means) - between_only - 1, 1)


def _mode(values: Floats) -> float:
    """Climb a Gaussian kernel density, of Silverman's width, from the densest half's mean."""
    ordered, half = np.sort(values), len(values) // 2
    start = np.argmin(ordered[half:] - ordered[: len(values) - half])
    mode = float(ordered[start : start + half + 1].mean())
    spread = min(values.std(), np.ptp(np.quantile(values, [0.25, 0.75])) / 1.34)
    for _ in range(_MEAN_SHIFTS if spread > 1e-9 else 0):
        distances = np.square((values - mode) / (0.9 * spread * len(values) ** -0.2))
        mode = float(np.average(values, weights=np.exp((distances.min() - distances) / 2)))
    return mode
