"""A linear model with a random intercept for each subject, fitted by REML.

Tests have Satterthwaite's degrees of freedom, as in lmerTest (Kuznetsova et al. 2017, J. Stat.
Softw. 82:13). Without repeated samples it is ordinary least squares.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc, stdtrit

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import group_means, residuals, whitened

_STEP, _HIGHEST_ICC = 1e-3, 0.999999


class Wald(NamedTuple):
    """An F test of some contrasts. Of a single one, it also has the estimate and its 95% margin."""

    f: float
    df: int
    residual_df: float
    p_value: float
    estimate: float
    margin: float

    @classmethod
    def of(cls, estimates: Floats, covariance: Floats, residual_df: float) -> Self:
        df = len(estimates)
        f = float(estimates @ np.linalg.pinv(covariance) @ estimates) / df
        margin = stdtrit(residual_df, 0.975) * np.sqrt(covariance[0, 0])
        return cls(f, df, residual_df, float(fdtrc(df, residual_df, f)), estimates[0], margin)


@dataclass(frozen=True)
class MixedModel:
    """`terms` is samples × columns, of full rank. `subjects` are numbered from 0."""

    values: Floats
    terms: Floats
    subjects: Ints

    @cached_property
    def ratio(self) -> float:
        """The standard deviation between subjects, over that within them."""
        from scipy.optimize import minimize_scalar  # slow to import

        if self.subjects.max() + 1 == len(self.subjects):
            return 0.0

        def deviance(icc: float) -> float:
            ratio = np.sqrt(icc / (1 - icc))
            return self._deviance(ratio, np.sqrt(self._fit(ratio)[2] / self._freedom))

        icc = minimize_scalar(deviance, bounds=(0, _HIGHEST_ICC), options={"xatol": 1e-10}).x
        return float(np.sqrt(icc / (1 - icc))) if deviance(icc) < deviance(0) - 1e-9 else 0.0

    @cached_property
    def sigma(self) -> float:
        """The standard deviation within subjects."""
        return float(np.sqrt(self._fit(self.ratio)[2] / self._freedom))

    @property
    def total_deviation(self) -> float:
        return self.sigma * float(np.hypot(1, self.ratio))

    def test(self, contrasts: Floats) -> Wald:
        """Test that each row of contrasts × columns is 0."""
        coefficients, unscaled, _ = self._fit(self.ratio)
        covariance = self.sigma**2 * contrasts @ unscaled @ contrasts.T
        freedoms = np.array(
            [self._satterthwaite(c) for c in np.linalg.eigh(covariance)[1].T @ contrasts]
        )
        freedom = freedoms[0]
        if len(freedoms) > 1 and np.ptp(freedoms) > 1e-8:
            mean = np.mean(freedoms / (freedoms - 2)) if freedoms.min() > 2 else np.inf
            freedom = 2 / (1 - 1 / mean)
        return Wald.of(contrasts @ coefficients, covariance, float(freedom))

    def jackknife_test(self, contrasts: Floats, informative: int) -> Wald:
        """Test by leaving out each subject, which holds however a subject's samples are related."""
        estimates, changes = contrasts @ self._fit(self.ratio)[0], self._changes @ contrasts.T
        freedom = informative - len(contrasts)
        hotelling = (informative - 1) / freedom
        return Wald.of(estimates, changes.T @ changes * (1 - 1 / len(changes)) * hotelling, freedom)

    @cached_property
    def _changes(self) -> Floats:
        """Subjects × columns: how far the coefficients move when each subject is left out."""
        icc, sizes = self.ratio**2 / (1 + self.ratio**2), np.bincount(self.subjects)
        rows = whitened(np.column_stack([self.terms, self.values]), self.subjects, icc)
        basis, scale = np.linalg.qr(rows[:, :-1])
        errors, order = residuals(rows[:, -1:], basis), np.argsort(self.subjects, kind="stable")
        changes = []
        for size in np.unique(sizes):
            own = order[sizes[self.subjects[order]] == size].reshape(-1, size)
            left = np.eye(size) * (1 + 1e-8) - basis[own] @ basis[own].mT
            changes.append((basis[own].mT @ np.linalg.solve(left, errors[own]))[..., 0])
        return np.linalg.solve(scale, np.vstack(changes).T).T

    @property
    def _freedom(self) -> int:
        return len(self.values) - int(self.terms.shape[1])

    @cached_property
    def _sums(self) -> tuple[Floats, Floats, Ints]:
        rows = np.column_stack([self.terms, self.values])
        means = group_means(rows, self.subjects)
        within = rows - means[self.subjects]
        return within.T @ within, means, np.bincount(self.subjects)

    def _fit(self, ratio: float) -> tuple[Floats, Floats, float]:
        """Return the coefficients, their covariance over sigma², and the residual squares."""
        within, means, sizes = self._sums
        products = within + (means.T * sizes / (1 + sizes * ratio**2)) @ means
        unscaled = np.linalg.inv(products[:-1, :-1])
        coefficients = unscaled @ products[:-1, -1]
        return (
            coefficients,
            unscaled,
            max(products[-1, -1] - coefficients @ products[:-1, -1], 1e-300),
        )

    def _deviance(self, ratio: float, sigma: float) -> float:
        _, unscaled, squares = self._fit(ratio)
        determinants = np.log1p(self._sums[2] * ratio**2).sum() - np.linalg.slogdet(unscaled)[1]
        return float(determinants + 2 * self._freedom * np.log(sigma) + squares / sigma**2)

    @cached_property
    def _uncertainty(self) -> Floats:
        """The covariance of the logs of `ratio` and `sigma`, from the deviance's curvature."""

        def at(step: Floats) -> float:
            return self._deviance(*np.exp(step) * [self.ratio, self.sigma])

        steps = _STEP * np.eye(2)
        curvature = [[at(a + b) - at(a - b) - at(b - a) + at(-a - b) for a in steps] for b in steps]
        return 2 * np.linalg.pinv(np.array(curvature) / (4 * _STEP**2), 1e-7)

    def _satterthwaite(self, contrast: Floats) -> float:
        if not self.ratio:
            return self._freedom
        low, high = (
            contrast @ self._fit(self.ratio * np.exp(s))[1] @ contrast for s in (-_STEP, _STEP)
        )
        slope = np.array([np.log(high / low) / (2 * _STEP), 2])
        return float(np.clip(2 / (slope @ self._uncertainty @ slope), 1, self._freedom))
