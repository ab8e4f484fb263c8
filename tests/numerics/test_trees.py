import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from core.numerics import importances
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees


def problem(seed, n_samples=300, size=12):
    rng = np.random.default_rng(seed)
    values = np.maximum(rng.normal(size=(n_samples, size)), -0.5).round(1)
    return values, values[:, 0] + values[:, 1] * values[:, 2] + rng.normal(size=n_samples) > 0.3


@given(st.integers(0, 10**6), st.integers(10, 80))
def test_a_tree_explains_all_the_impurity_and_ignores_a_constant(seed, n_samples):
    rng = np.random.default_rng(seed)
    values = np.column_stack([rng.normal(size=(n_samples, 3)), np.ones(n_samples)])
    labels = np.arange(n_samples) % 3 == 0
    gains = importances.tree_importance(RankedColumns.of(values), labels, rng)
    assert gains.sum() == pytest.approx(n_samples * labels.var())
    assert gains[3] == 0


def boosting_importance(columns, labels, rng):
    return importances.BoostingImportance(columns, labels, rng)(np.arange(len(columns)))


def test_boosting_on_fewer_columns_is_as_if_it_began_afresh():
    values, labels = problem(0)
    columns, rng = RankedColumns.of(values), np.random.default_rng(0)
    shrinking, kept = importances.BoostingImportance(columns, labels, rng), np.arange(len(columns))
    while len(kept) > 2:
        gains = shrinking(kept)
        afresh = boosting_importance(columns[kept], labels, rng)
        np.testing.assert_allclose(gains / gains.sum(), afresh / afresh.sum(), atol=0.02)
        kept = np.delete(kept, gains.argmin())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (boosting_importance, GradientBoostingClassifier),
        (importances.forest_importance, RandomForestClassifier),
    ],
)
def test_importances_match_scikit_learn(ours, theirs, seed):
    values, labels = problem(seed)
    columns, rng = RankedColumns.of(values), np.random.default_rng(0)
    gains = sum(ours(columns, labels, rng) for _ in range(4))
    fits = [theirs(random_state=state).fit(values, labels) for state in range(4)]
    expected = np.mean([fit.feature_importances_ for fit in fits], axis=0)
    np.testing.assert_allclose(gains / gains.sum(), expected, atol=0.03)


@pytest.mark.parametrize("entropy", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_tree_is_scikit_learns(entropy, n_classes):
    rng = np.random.default_rng(n_classes)
    values = np.maximum(rng.normal(size=(400, 6)), -0.3)
    labels = (values[:, :n_classes] + rng.normal(size=(400, n_classes))).argmax(axis=1)
    weights = rng.integers(1, 40, 400)
    targets = np.eye(n_classes)[labels][:, n_classes == 2 :]
    growth = Growth(6, min_samples_leaf=15, min_samples_split=40, max_depth=4, entropy=entropy)
    ours = Trees.grown(RankedColumns.of(values), targets, weights[None], growth, rng)
    theirs = DecisionTreeClassifier(
        criterion="entropy" if entropy else "gini",
        min_samples_leaf=15,
        min_samples_split=40,
        max_depth=4,
    ).fit(values, labels, weights)
    new = rng.normal(size=(300, 6))
    np.testing.assert_allclose(
        ours.predict(new), theirs.predict_proba(new)[:, n_classes == 2 :], atol=1e-6
    )


def test_more_values_than_bins_still_find_the_step():
    values = np.random.default_rng(0).random((5000, 1))
    tree = Trees.grown(
        RankedColumns.of(values),
        (values > 0.3) * 1.0,
        np.ones((1, 5000)),
        Growth(1, max_depth=1),
        np.random.default_rng(0),
    )
    assert tree.threshold[0] == pytest.approx(0.3, abs=0.002)
