from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import preprocessing

from core.study.columns import ColumnCoding, Scaler
from core.study.preparations import NORMALISATIONS, ZEROS, Preparation


def table(seed, size):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.lognormal(0, 2, size) * rng.uniform(1, 9, (12, 1))) + np.eye(12, size)
    counts[0] += 1
    depths = counts.sum(axis=1) + 1
    return counts / depths[:, None], depths


@given(
    st.integers(0, 10**6),
    st.sampled_from([3, 40, 3000]),
    st.sampled_from([*NORMALISATIONS]),
    st.sampled_from([*ZEROS]),
)
def test_every_preparation_fills_zeros_and_treats_each_new_sample_alone(seed, size, name, zeros):
    shares, depths = table(seed, size)
    learned, prepared = Preparation.learned(shares[:8], depths[:8], name, zeros)
    assert np.isfinite(prepared).all()
    assert (prepared > 0).all() if zeros != "none" else (prepared[shares[:8] == 0] == 0).all()
    together = learned.applied(shares[8:], depths[8:], name, zeros)
    np.testing.assert_allclose(
        learned.applied(shares[-1:], depths[-1:], name, zeros)[0], together[-1]
    )


def test_normalisations_by_hand():
    counts = np.array([[1.0, 2, 3, 4, 90, 0], [10, 10, 0, 0, 0, 0]])
    depths = counts.sum(axis=1)

    def prepared(name, zeros="none"):
        return Preparation.learned(counts / depths[:, None], depths, name, zeros)[1]

    np.testing.assert_allclose(prepared("css")[0], 100 * counts[0])
    np.testing.assert_allclose(prepared("com"), [counts[0] / 5, counts[1]])
    np.testing.assert_allclose(prepared("tss", "pseudo")[1], np.array([10, 10, 1, 1, 1, 1]) / 24)
    rarefied = prepared("rarefy")
    np.testing.assert_allclose(rarefied.sum(axis=1), 20)
    np.testing.assert_allclose(rarefied, rarefied.round().clip(max=counts))


@pytest.mark.parametrize("scaler", get_args(Scaler))
def test_scalers_are_scikit_learns(scaler):
    train, new = (
        pd.DataFrame(np.random.default_rng(s).gamma(2, size=(101, 2)) - 1, columns=["a", "b"])
        for s in (0, 1)
    )
    peer = {
        "standard": preprocessing.StandardScaler(),
        "min-max": preprocessing.MinMaxScaler(),
        "max-abs": preprocessing.MaxAbsScaler(),
        "robust": preprocessing.RobustScaler(),
        "quantile": preprocessing.QuantileTransformer(
            n_quantiles=101, output_distribution="normal"
        ),
        "unit-norm": preprocessing.Normalizer(),
    }[scaler]
    expected = peer.fit(train).transform(new)
    expected = expected.clip(-2.575829304, 2.575829304) if scaler == "quantile" else expected
    np.testing.assert_allclose(
        ColumnCoding.learned(train, scaler).applied(new, scaler), expected, atol=1e-7
    )


def test_missing_numbers_and_unseen_levels_follow_the_training_rows():
    train = pd.DataFrame({"pH": [5, 6, np.nan, 9], "soil": ["clay", "sand", None, "clay"]})
    new = pd.DataFrame({"PH": [np.nan, 9], "soil": ["Sand", "peat"]})
    assert ColumnCoding.learned(train, "min-max").applied(new, "min-max").tolist() == [
        [0.25, 0, 1],
        [1, 0, 0],
    ]
