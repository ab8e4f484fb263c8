"""Fitted models as plain arrays, so that using one needs neither torch nor a pickle.

Each gives rows × outputs: probabilities of the classes (of two, the second), or a standardised
number.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from core.base.arrays import Floats, Ints
from core.models.model_file import STORED_AS
from core.numerics.trees import Trees

_FURTHEST = 6


@dataclass(frozen=True)
class AsinhScaler:
    """Puts skewed inputs on one even scale for the smooth models: a soft log, then z-scores."""

    typical: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def learned(cls, values: Floats) -> Self:
        ordered, seen = np.sort(np.abs(values), axis=0), np.count_nonzero(values, axis=0)
        typical = ordered[len(values) - 1 - seen // 2, np.arange(values.shape[1])]
        typical = np.where(typical > 0, typical, np.maximum(ordered[-1], 1e-30))
        logs = np.arcsinh(values / typical)
        return cls(
            typical,
            logs.mean(axis=0),
            np.where(np.ptp(logs, axis=0) > 1e-9, logs.std(axis=0), 1e30),
        )

    def __call__(self, values: Floats) -> Floats:
        return ((np.arcsinh(values / self.typical) - self.centre) / self.spread).clip(
            -_FURTHEST, _FURTHEST
        )


@dataclass(frozen=True)
class Forest:
    trees: Trees

    def outputs(self, values: Floats, is_number: bool) -> Floats:
        return self.trees.predict(values)

    def importance(self, size: int) -> Floats:
        return self.trees.importance(size)


@dataclass(frozen=True)
class Boosted:
    trees: Trees
    start: Floats

    def outputs(self, values: Floats, is_number: bool) -> Floats:
        return linked(self.start + self.trees.predict(values) * len(self.trees.roots), is_number)

    def importance(self, size: int) -> Floats:
        return self.trees.importance(size, trees_equal=False)


@dataclass(frozen=True)
class Linear:
    """`coefficients` is (1 + inputs) × outputs, the intercepts first."""

    scaler: AsinhScaler = field(metadata={STORED_AS: "evening"})
    coefficients: Floats

    def outputs(self, values: Floats, is_number: bool) -> Floats:
        return linked(self.coefficients[0] + self.scaler(values) @ self.coefficients[1:], is_number)

    def importance(self, size: int) -> Floats:
        return np.abs(self.coefficients[1:]).sum(axis=1)


@dataclass(frozen=True)
class Bayesian:
    """Draws of a network of tanh units from its posterior, the chains one after another.

    Attributes:
        read: The inputs that it reads.
        layers: Each is draws × (1 + units below) × units, the biases first.
        relevance: Draws × inputs: the prior deviation of each input's weights.
        noise: Each draw's residual deviation, for a number.
    """

    read: Ints
    scaler: AsinhScaler = field(metadata={STORED_AS: "evening"})
    layers: tuple[Floats, ...]
    relevance: Floats
    noise: Floats

    def scores(self, values: Floats) -> Floats:
        """Return draws × rows × outputs, before they become probabilities."""
        units = self.scaler(values[:, self.read]).astype(np.float32)
        scores = []
        for layers in zip(*self.layers, strict=True):
            signal = units
            for depth, layer in enumerate(layers):
                signal = layer[0] + (np.tanh(signal) if depth else signal) @ layer[1:]
            scores.append(signal)
        return np.array(scores, float)

    def draws(self, values: Floats, is_number: bool) -> Floats:
        scores = self.scores(values)
        return softmax(scores, axis=2) if scores.shape[2] > 1 else linked(scores, is_number)

    def outputs(self, values: Floats, is_number: bool) -> Floats:
        return self.draws(values, is_number).mean(axis=0)

    def importance(self, size: int) -> Floats:
        return np.bincount(self.read, np.median(self.relevance, axis=0), size).astype(float)


Part = Forest | Boosted | Linear | Bayesian


def linked(scores: Floats, is_number: bool) -> Floats:
    return scores if is_number else expit(scores)
