"""ANCOM-BC: linear models of log counts, less the bias that a mixture of three normals finds.

Lin and Peddada 2020, Nat. Commun. 11:3514.
"""

import numpy as np
from scipy.special import ndtr, softmax, stdtr

from core.base.arrays import Flags, Floats, Ints
from core.numerics.linear_models import group_sums, residuals, with_intercept

_ROUNDS, _TOLERANCE, _SCORING_STEPS = 100, 1e-5, 3
_TAIL = 0.125


def ancom_bc(
    reads: Floats, outcome: Floats, covariates: Floats, subjects: Ints
) -> tuple[Floats, Floats]:
    """Return each taxon's log2 fold for a unit of the outcome, and its p-value.

    The paper's samples are independent. Where subjects repeat, its sandwich variance is summed by
    subject, with Mancl and DeRouen's correction for few of them.
    """
    logs, basis = np.log1p(reads), with_intercept(covariates)
    contrast = residuals(outcome, basis)
    weights = contrast / (contrast @ contrast)
    slopes = weights @ logs
    left = residuals(logs, basis) - np.outer(contrast, slopes)
    left -= left.mean(axis=1, keepdims=True)  # each sample's sampling fraction
    parts, count = group_sums(weights[:, None] * left, subjects), int(subjects.max()) + 1
    has_repeats = count < len(subjects)
    if has_repeats:
        axes = np.column_stack([basis, contrast / np.linalg.norm(contrast)])
        parts = np.array([_corrected(subjects == s, axes, weights, left) for s in range(count)])
    variances = np.square(parts).sum(axis=0) + 1e-12
    slopes = slopes - _bias(slopes, variances)
    z = -np.abs(slopes) / np.sqrt(variances)
    return slopes / np.log(2), 2 * (stdtr(count - 1, z) if has_repeats else ndtr(z))


def _corrected(rows: Flags, axes: Floats, weights: Floats, left: Floats) -> Floats:
    """Return one subject's share of each slope's error, as it would be had it not been fitted."""
    own = axes[rows]
    others = np.linalg.pinv(np.eye(axes.shape[1]) - own.T @ own, rcond=1e-8, hermitian=True)
    return (weights[rows] + own @ others @ (own.T @ weights[rows])) @ left[rows]


def _bias(slopes: Floats, variances: Floats) -> float:
    """Fit unchanged, lowered and raised taxa by EM, and return the centre of the unchanged."""
    low, lower, upper, high = np.quantile(slopes, [_TAIL, 0.25, 0.75, 1 - _TAIL])
    tails = slopes[slopes <= low], slopes[slopes >= high]
    middle = slopes[(slopes >= lower) & (slopes <= upper)]
    bias = float((middle if len(middle) else slopes).mean())
    shares = np.array([[1 - 2 * _TAIL], [_TAIL], [_TAIL]])
    shifts = np.array([[0.0], *([tail.mean()] for tail in tails)])
    spreads = np.array([[0.0], *([tail.var()] for tail in tails)])
    for _ in range(_ROUNDS):
        before = np.append([shares, shifts, spreads], bias)
        totals, squares = variances + spreads, np.square(slopes - bias - shifts)
        members = softmax(np.log(shares) - (np.log(totals) + squares / totals) / 2, axis=0) + 1e-12
        shares, precisions = members.mean(axis=1, keepdims=True), members / totals
        offsets = np.broadcast_to(slopes - bias, members.shape)
        bias = float(np.average(slopes - shifts, weights=precisions))
        shifts = np.average(offsets, axis=1, weights=precisions, keepdims=True)
        shifts = shifts.clip([[0.0], [-np.inf], [0.0]], [[0.0], [0.0], [np.inf]])
        for _ in range(_SCORING_STEPS):
            weights = members / np.square(variances + spreads)
            spreads = np.average(squares - variances, axis=1, weights=weights, keepdims=True)
            spreads = spreads.clip(0, [[0.0], [np.inf], [np.inf]])
        if np.linalg.norm(np.append([shares, shifts, spreads], bias) - before) < _TOLERANCE:
            break
    return bias
