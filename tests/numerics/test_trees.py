import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from core.numerics import trees


def problem(seed, n_samples=300, size=12):
    rng = np.random.default_rng(seed)
    values = np.maximum(rng.normal(size=(n_samples, size)), -0.5).round(1)
    return values, values[:, 0] + values[:, 1] * values[:, 2] + rng.normal(size=n_samples) > 0.3


@given(st.integers(0, 10**6), st.integers(10, 80))
def test_a_tree_explains_all_the_impurity_and_ignores_a_constant(seed, n_samples):
    rng = np.random.default_rng(seed)
    values = np.column_stack([rng.normal(size=(n_samples, 3)), np.ones(n_samples)])
    labels = np.arange(n_samples) % 3 == 0
    gains = trees.tree_importance(trees.SortedColumns.of(values), labels, rng)
    assert gains.sum() == pytest.approx(n_samples * labels.var())
    assert gains[3] == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (trees.boosting_importance, GradientBoostingClassifier),
        (trees.forest_importance, RandomForestClassifier),
    ],
)
def test_importances_match_scikit_learn(ours, theirs, seed):
    values, labels = problem(seed)
    columns, rng = trees.SortedColumns.of(values), np.random.default_rng(0)
    gains = sum(ours(columns, labels, rng) for _ in range(4))
    fits = [theirs(random_state=state).fit(values, labels) for state in range(4)]
    expected = np.mean([fit.feature_importances_ for fit in fits], axis=0)
    np.testing.assert_allclose(gains / gains.sum(), expected, atol=0.03)
