import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model, metrics

from core.numerics.convergence import r_hat
from core.numerics.elastic_net import BINOMIAL, GAUSSIAN, POISSON, elastic_net, penalty_path
from core.numerics.folds import held_out_folds
from core.numerics.hamiltonian import sample
from core.numerics.scores import class_scores, number_scores

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_scores_are_scikit_learns_on_the_resampled_rows(seed, size):
    rng = np.random.default_rng(seed)
    true, times = np.arange(40) % size, rng.integers(1, 4, 40)
    probabilities = rng.integers(1, 4, (40, size)) + np.eye(size)[true]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(40), times)
    y, p = true[rows], probabilities[rows]
    expected = [
        metrics.roc_auc_score(y, p if size > 2 else p[:, 1], multi_class="ovo"),
        metrics.f1_score(y, p.argmax(axis=1), average="weighted"),
        metrics.accuracy_score(y, p.argmax(axis=1)),
    ]
    np.testing.assert_allclose(class_scores(true, probabilities, times[None] * 1.0)[:, 0], expected)
    y, p = rng.normal(size=(2, 40))
    expected = [
        score(y[rows], p[rows])
        for score in (
            metrics.r2_score,
            metrics.root_mean_squared_error,
            metrics.mean_absolute_percentage_error,
        )
    ]
    np.testing.assert_allclose(number_scores(y, p, times[None] * 1.0)[:, 0] / [1, 1, 100], expected)


@given(st.integers(0, 10**6), st.integers(2, 8))
def test_folds_keep_subjects_whole_and_share_out_each_class(seed, count):
    rng = np.random.default_rng(seed)
    subjects = rng.permutation(np.repeat(np.arange(30) * 3, rng.integers(1, 4, 30)))
    classes = (subjects < 24) * 1
    folds = np.array(held_out_folds(classes, subjects, count, rng))
    assert (folds.sum(axis=0) == 1).all()
    assert sum(len(set(subjects[fold])) for fold in folds) == 30
    assert [set(classes[fold]) for fold in folds] == [{0, 1}] * count


@pytest.mark.parametrize("family", [GAUSSIAN, BINOMIAL, POISSON])
def test_the_elastic_net_is_scikit_learns(family):
    rng = np.random.default_rng(family)
    values = rng.normal(size=(120, 9))
    link = values[:, 0] - values[:, 1] / 2
    target, mix, peer = {
        GAUSSIAN: (
            link + rng.normal(size=120),
            0.5,
            linear_model.ElasticNet(0.05, l1_ratio=0.5, tol=1e-10),
        ),
        BINOMIAL: (
            link > rng.logistic(size=120),
            0.5,
            linear_model.LogisticRegression(
                C=1 / 6, l1_ratio=0.5, solver="saga", tol=1e-9, max_iter=9999
            ),
        ),
        POISSON: (
            rng.poisson(np.exp(link + 2)),
            0.0,
            linear_model.PoissonRegressor(alpha=0.05, tol=1e-9),
        ),
    }[family]
    ours = elastic_net(
        values, target, np.array([0.5, 0.05]), mix=mix, family=family, tolerance=1e-13
    )
    peer.fit(values, target)
    np.testing.assert_allclose(ours[-1], np.append(peer.intercept_, peer.coef_), atol=1e-4)


def test_the_path_starts_where_the_first_coefficient_enters():
    values, target = np.split(np.random.default_rng(0).normal(size=(50, 6)), [5], axis=1)
    first, *_ = penalty_path(values, target[:, 0] - target.mean(), 0.5, 3)
    path = elastic_net(values, target[:, 0], first * np.array([1.001, 0.99]), mix=0.5)
    assert np.count_nonzero(path[:, 1:], axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("device", DEVICES)
def test_the_sampler_recovers_the_posterior_of_a_linear_regression(device):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 3)) @ [[10, 0.5, 0], [0, 0.6, 0], [0, 0.5, 0.2]]
    target = values @ [1, -1, 0.5] + rng.normal(size=30)
    covariance = np.linalg.inv(values.T @ values + np.eye(3))
    x, y = (torch.tensor(a, dtype=torch.float32, device=device) for a in (values, target))
    chains = sample(
        lambda w: ((w @ x.T - y).square().sum(dim=1) + w.square().sum(dim=1)) / 2,
        torch.zeros(40, 3, device=device),
        torch.Generator(device).manual_seed(0),
        iterations=400,
        kept=400,
        leapfrog_steps=8,
    )
    whitened = (
        chains.draws.flatten(0, 1).numpy() - covariance @ values.T @ target
    ) @ np.linalg.cholesky(np.linalg.inv(covariance))
    np.testing.assert_allclose(whitened.mean(axis=0), 0, atol=0.04)
    np.testing.assert_allclose(np.cov(whitened.T), np.eye(3), atol=0.06)
    assert r_hat(chains.draws.numpy().swapaxes(0, 1)).max() < 1.02


def test_r_hat_sees_a_stray_chain_and_a_common_drift():
    draws = np.random.default_rng(0).normal(size=(4, 200, 3))
    draws[0, :, 1] += 1.5
    draws[:, :, 2] += np.linspace(0, 3, 200)
    assert (r_hat(draws) > 1.05).tolist() == [False, True, True]
