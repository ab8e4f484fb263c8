"""The three classifiers as plain arrays, so that using one needs neither torch nor a pickle."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.distances import yue_clayton
from core.numerics.tree_growth import Growth, find_leaves
from core.numerics.trees import RankedColumns, Trees, bootstrap

LEAK, TREES = 0.01, 100
Rescorer = Callable[[Ints, int, Floats], Floats]


class Classifier(ABC):
    @abstractmethod
    def scores(self, shares: Floats) -> Floats:
        """Score each sample for each type. Calibration turns scores into probabilities."""

    def rescorer(self, shares: Floats) -> Rescorer:
        """Return a function that scores some of these rows with one column's values replaced."""

        def rescore(rows: Ints, column: int, values: Floats) -> Floats:
            changed = shares[rows]
            changed[:, column] = values
            return self.scores(changed)

        return rescore


@dataclass(frozen=True)
class NeuralNetwork(Classifier):
    """One hidden layer of leaky ReLUs. `power` is 1 to read shares, or ½ for their roots."""

    power: Floats
    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    def scores(self, shares: Floats) -> Floats:
        return self._output(self._hidden(shares))

    def rescorer(self, shares: Floats) -> Rescorer:
        hidden = self._hidden(shares)

        def rescore(rows: Ints, column: int, values: Floats) -> Floats:
            step = values**self.power - shares[rows, column] ** self.power
            return self._output(hidden[rows] + np.outer(step, self.hidden_weights[column]))

        return rescore

    def _hidden(self, shares: Floats) -> Floats:
        return shares**self.power @ self.hidden_weights + self.hidden_bias

    def _output(self, hidden: Floats) -> Floats:
        return np.maximum(hidden, LEAK * hidden) @ self.output_weights + self.output_bias


@dataclass(frozen=True)
class Forest(Classifier):
    """The shape of some `Trees`, and the one type that each leaf votes for."""

    roots: Ints
    left: Ints
    column: Ints
    threshold: Floats
    votes: Ints
    prior: Floats

    def scores(self, shares: Floats) -> Floats:
        leaves = find_leaves(shares, self.roots, self.left, self.column, self.threshold)
        cells = self.votes[leaves] + len(self.prior) * np.arange(len(shares))
        counts = np.bincount(cells.ravel(), minlength=len(shares) * len(self.prior))
        return np.log(counts.reshape(-1, len(self.prior)) + self.prior)

    @classmethod
    def fit(cls, shares: Floats, types: Ints, balanced: bool, rng: np.random.Generator) -> "Forest":
        sizes = np.bincount(types)
        weights = bootstrap(np.arange(len(types)), TREES, rng) / (sizes[types] if balanced else 1)
        growth, targets = Growth(int(shares.shape[1] ** 0.5)), np.eye(len(sizes))[types]
        trees = Trees.grown(RankedColumns.of(shares), targets, weights, growth, rng)
        votes, prior = trees.mean.argmax(axis=1).astype(np.int32), sizes / len(types)
        return cls(
            trees.roots, trees.left, trees.column, trees.threshold, votes, prior.astype(np.float32)
        )


@dataclass(frozen=True)
class NearestCentroid(Classifier):
    """VALENCIA's rule, with each type's mean composition as its centroid."""

    centroids: Floats

    def scores(self, shares: Floats) -> Floats:
        return yue_clayton(shares, self.centroids)

    @classmethod
    def fit(cls, shares: Floats, types: Ints) -> "NearestCentroid":
        return cls(np.array([shares[types == kind].mean(axis=0) for kind in np.unique(types)]))
