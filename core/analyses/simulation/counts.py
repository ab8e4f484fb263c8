"""Turn correlated normal scores into read counts that resemble a template study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr

from core.base.arrays import Floats, Ints
from core.study.transforms import closed

CountModel = Literal["log-normal", "dirichlet", "zinb", "empirical"]
Habitat = Literal["soil", "gut"]
_TEMPLATE_SAMPLES = 400
_READS_PER_CONCENTRATION = 4


@dataclass(frozen=True)
class Template:
    """A study to imitate: each sample's shares, and its number of reads."""

    shares: Floats
    depths: Ints


@dataclass(frozen=True)
class Community:
    """A made-up habitat. All spreads are standard deviations of natural logs.

    Attributes:
        unevenness: The spread of the taxa's typical abundances.
        variation: The range of a taxon's spread between samples.
        absence: The most that a taxon can be truly absent from, as a share of the samples.
    """

    unevenness: float
    variation: tuple[float, float]
    absence: float
    depth: float
    depth_spread: float

    def template(self, size: int, rng: np.random.Generator) -> Template:
        shape = (_TEMPLATE_SAMPLES, size)
        typical = np.maximum(rng.normal(0, self.unevenness, size), -1.5 * self.unevenness)
        amounts = rng.lognormal(typical, rng.uniform(*self.variation, size), shape)
        rarity = np.argsort(np.argsort(-typical)) / size
        amounts *= rng.random(shape) >= self.absence * rarity * rng.random(size) ** 0.5
        depths = rng.lognormal(np.log(self.depth), self.depth_spread, len(amounts)).astype(int)
        return Template(_shares(amounts), depths + 1)


HABITATS: dict[Habitat, Community] = {
    "soil": Community(1.9, (0.4, 1.2), 0.7, 20_000, 0.4),
    "gut": Community(1.3, (1.1, 2.3), 0.6, 10_000, 0.7),
}


def read_counts(
    scores: Floats, template: Template, model: CountModel, rng: np.random.Generator
) -> Ints:
    """Give each column the distribution of the template's, then draw reads at its depths."""
    depths, typical = rng.choice(template.depths, len(scores)), float(np.median(template.depths))
    shares = _shares(_MARGINALS[model](scores, template.shares * typical))
    if model == "dirichlet":
        shares = _shares(rng.gamma(shares * typical / _READS_PER_CONCENTRATION))
    return rng.multinomial(depths, shares)


def sequenced(amounts: Floats, depths: Ints, rng: np.random.Generator) -> Ints:
    """Draw each sample's reads in proportion to its amounts."""
    return rng.multinomial(depths, _shares(amounts))


def _shares(amounts: Floats) -> Floats:
    return closed(np.where(amounts.any(axis=1, keepdims=True), amounts, 1))


def _log_normal(scores: Floats, reads: Floats) -> Floats:
    logs = np.log(reads + 0.5)
    return np.exp(logs.mean(axis=0) + np.maximum(logs.std(axis=0), 0.3) * scores)


def _empirical(scores: Floats, reads: Floats) -> Floats:
    rows = np.minimum((ndtr(scores) * len(reads)).astype(int), len(reads) - 1)
    return np.take_along_axis(np.sort(reads, axis=0), rows, axis=0)


def _zero_inflated(scores: Floats, reads: Floats) -> Floats:
    """Fit a zero-inflated negative binomial by its mean, variance and share of zeros."""
    from scipy.stats import nbinom  # slow to import

    zeros = np.mean(reads < 0.5, axis=0)
    extra = np.linspace(0, 0.99, 34)[:, None] * zeros
    mean = np.maximum(reads.mean(axis=0), 1e-3) / (1 - extra)
    excess = np.mean(reads**2, axis=0) / (1 - extra) - mean**2 - mean
    size = mean**2 / np.maximum(excess, mean**2 / 100)
    success = size / (size + mean)
    best = np.abs(extra + (1 - extra) * success**size - zeros).argmin(axis=0)
    extra, size, success = (grid[best, np.arange(len(best))] for grid in (extra, size, success))
    level = np.clip((ndtr(scores) - extra) / (1 - extra), 1e-12, 1 - 1e-6)
    return np.where(ndtr(scores) > extra, nbinom.ppf(level, size, success), 0)


_MARGINALS: dict[CountModel, Callable[[Floats, Floats], Floats]] = {
    "log-normal": _log_normal,
    "dirichlet": _log_normal,
    "zinb": _zero_inflated,
    "empirical": _empirical,
}
