import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from core.numerics.classification import (
    calibration_error,
    confusion_matrix,
    fit_inverse_temperature,
    measures,
)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40))
def test_measures_are_scikit_learns(pairs):
    true, predicted = np.array(pairs).T
    found = measures(confusion_matrix(true, predicted, 4))
    precision, recall, f1, sizes = precision_recall_fscore_support(
        true, predicted, labels=range(4), zero_division=0
    )
    expected = np.array([f1, precision, recall])
    assert found[:3, 1:] == pytest.approx(expected)
    assert found[:, 0] == pytest.approx(
        [*expected[:, sizes > 0].mean(axis=1), accuracy_score(true, predicted)]
    )


def test_overconfident_scores_are_softened_to_the_truth():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (20_000, 4))
    true = (honest + rng.gumbel(size=honest.shape)).argmax(axis=1)
    assert fit_inverse_temperature(5 * honest, true) == pytest.approx(0.2, rel=0.03)
    assert calibration_error(softmax(honest, axis=1), true) < 0.015
    assert calibration_error(softmax(5 * honest, axis=1), true) > 0.15


def test_a_few_faultless_samples_do_not_bring_certainty():
    true = np.array([0, 1] * 4)
    scores = np.eye(2)[true]
    assert 0.9 < softmax(scores * fit_inverse_temperature(scores, true), axis=1).max() < 0.96
