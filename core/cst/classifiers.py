"""The three classifiers as plain arrays, so that using one needs neither torch nor a pickle."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.base.arrays import Floats, Ints
from core.numerics.distances import yue_clayton
from core.numerics.forest_votes import forest_votes

LEAK = 0.01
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
    """Every tree's nodes in one list. A leaf has no children (-1), and votes for one type."""

    roots: Ints
    children: Ints
    columns: Ints
    thresholds: Floats
    votes: Ints
    prior: Floats

    def scores(self, shares: Floats) -> Floats:
        nodes = (self.roots, self.children, self.columns, self.thresholds, self.votes)
        return np.log(forest_votes(shares, *nodes, len(self.prior)) + self.prior)

    @classmethod
    def fit(cls, shares: Floats, types: Ints, balanced: bool, seed: int) -> "Forest":
        from sklearn.ensemble import RandomForestClassifier  # slow to import

        forest = RandomForestClassifier(
            class_weight="balanced" if balanced else None, random_state=seed
        )
        trees = [estimator.tree_ for estimator in forest.fit(shares, types).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        pairs = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        children = [np.where(p < 0, -1, p + root) for p, root in zip(pairs, roots, strict=True)]
        return cls(
            roots.astype(np.int32),
            np.concatenate(children, dtype=np.int32),
            np.concatenate([np.maximum(tree.feature, 0) for tree in trees], dtype=np.int32),
            np.concatenate([tree.threshold for tree in trees], dtype=np.float32),
            np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees], dtype=np.int32),
            (np.bincount(types) / len(types)).astype(np.float32),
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
