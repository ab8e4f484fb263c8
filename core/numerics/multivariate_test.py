"""Test whether some terms explain many variables together, with no shuffling and so no seed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc, ndtri

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import (
    group_means,
    group_sums,
    orthonormal,
    residuals,
    with_intercept,
)

_FEWEST_LEFT = 2


@dataclass(frozen=True)
class Stratum:
    """Rows that are comparable: the subjects' means, or the samples' departures from those.

    Attributes:
        left: What the terms already allowed for, whose basis is `basis`, leave of the values.
        freedom: The degrees of freedom of `left`.
        clusters: The rows that may still depend on each other, if any do.
    """

    left: Floats
    basis: Floats
    freedom: int
    clusters: Ints | None = None

    def beyond(self, terms: Floats) -> Self:
        new = orthonormal(terms, self.basis)
        basis = np.hstack([self.basis, new])
        freedom = self.freedom - new.shape[1]
        return type(self)(residuals(self.left, new), basis, freedom, self.clusters)

    @cached_property
    def spectrum(self) -> Floats:
        """The shares of the variance that lie along each of its principal axes."""
        narrow = self.left if len(self.left) > self.left.shape[1] else self.left.T
        variances = np.linalg.eigvalsh(narrow.T @ narrow)[::-1][: self.freedom].clip(0)
        return variances / max(variances.sum(), 1e-300)

    def z_score(self, terms: Floats) -> float:
        """Return the evidence that the terms move many variables a little, or any one a lot.

        Each variable's variance is the larger of the usual one and the sandwich estimate, so that
        neither outliers nor a drift within clusters can pass for an effect.
        """
        new = orthonormal(terms, self.basis)
        count, totals = new.shape[1], np.square(self.left).sum(axis=0)
        if not count or self.freedom - count < _FEWEST_LEFT or totals.sum() < 1e-9:
            return 0.0
        explained = np.square(new.T @ self.left).sum(axis=0)
        usual = totals * count / self.freedom
        if self.clusters is None:
            sandwich = np.square(new).sum(axis=1) @ np.square(self.left)
        else:
            sums = (group_sums(self.left * term[:, None], self.clusters) for term in new.T)
            sandwich = np.sum([np.square(each).sum(axis=0) for each in sums], axis=0)
        inflation = max(sandwich.sum() / usual.sum(), 1)
        together = self.share_z_score(explained.sum() / totals.sum() / inflation, count)
        largest = np.max(explained / np.maximum(np.maximum(usual * inflation, sandwich), 1e-12))
        alone = min(len(totals) * chdtrc(count, count * largest), 0.5)
        return max(together, float(-ndtri(max(alone, 1e-300))))

    def share_z_score(self, share: float, terms: float) -> float:
        """Say how rarely so many random terms explain this share, as a normal deviate.

        It is the saddlepoint approximation for a ratio of quadratic forms (Lieberman 1994).
        """
        weights = np.append(self.spectrum, 0) - share / terms
        counts = terms * np.append(np.ones(len(self.spectrum)), self.freedom - len(self.spectrum))
        if counts @ weights >= 0:
            return 0.0
        weights[0] = max(weights[0], 1e-9)
        low, high = 0.0, 0.5 / weights[0]
        for _ in range(30):
            point = (low + high) / 2
            is_past = counts @ (weights / (1 - 2 * point * weights)) > 0
            low, high = (low, point) if is_past else (point, high)
        root = np.sqrt(max(counts @ np.log1p(-2 * point * weights), 0))
        scaled = point * np.sqrt(2 * counts @ np.square(weights / (1 - 2 * point * weights)))
        return float(root + np.log(scaled / root) / root if root > 1 else root)


@dataclass(frozen=True)
class MultivariateTest:
    """Tests terms between subjects and within them, after allowing for earlier terms."""

    subjects: Ints
    strata: tuple[Stratum, ...]

    @classmethod
    def of(cls, values: Floats, subjects: Ints) -> Self:
        between, *within = _split(values, subjects)
        constant, none = with_intercept(between[:, :0]), np.empty((len(values), 0))
        strata = [Stratum(residuals(between, constant), constant, len(between) - 1)]
        strata += [Stratum(rows, none, len(rows) - len(between), subjects) for rows in within]
        return cls(subjects, tuple(strata))

    def beyond(self, terms: Floats) -> Self:
        """Allow for some more terms."""
        parts = zip(self.strata, _split(terms, self.subjects), strict=True)
        return type(self)(self.subjects, tuple(stratum.beyond(part) for stratum, part in parts))

    def z_score(self, terms: Floats) -> float:
        parts = zip(self.strata, _split(terms, self.subjects), strict=True)
        return max(stratum.z_score(part) for stratum, part in parts)


def z_needed(level: float, tests: int = 1) -> float:
    """Return the z-score at which any of so many tests passes by chance at about this level."""
    return float(-ndtri(level / max(tests, 1)))


def _split(values: Floats, subjects: Ints) -> list[Floats]:
    if subjects.max() + 1 == len(subjects):
        return [values]
    means = group_means(values, subjects)
    return [means, values - means[subjects]]
