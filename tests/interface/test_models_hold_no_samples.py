"""Model files are passed around, so no array in one may be a training sample."""

from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import taxaloom
from core.analyses.prediction import model_file
from core.analyses.state_types.model_file import model_bytes

VERSION_1 = Path(__file__).parents[1] / "projects/version_1/model.taxaloom"


def samples_in(content, study):
    """Count the samples whose largest counts or shares all stand in one line of an array."""
    lines = [
        line
        for array in safetensors.numpy.load(content).values()
        if array.ndim and array.dtype.kind == "f"
        for view in (array, array.T)
        if 5 <= view.shape[-1] <= 2 * max(study.values.shape)
        for line in view.reshape(-1, view.shape[-1])[:5000]
    ]
    known = [set(np.float32(line).round(5).tolist()) for line in lines]
    found = np.zeros(study.n_samples, bool)
    for table in (study.values, study.shares()):
        for row, largest in enumerate(np.float32(np.sort(table)[:, -5:]).round(5).tolist()):
            found[row] |= any(own.issuperset(largest) for own in known)
    return found.sum()


def test_a_state_type_model(training, typed_study):
    assert samples_in(VERSION_1.read_bytes(), typed_study) > 20
    assert samples_in(model_bytes(training.model), typed_study) == 0


def test_a_model_of_clusters_in_a_small_study(simulated):
    small = simulated.with_samples(np.arange(60))
    model = taxaloom.train_types(small, types=2, epochs=3).model
    assert samples_in(model_bytes(model), small) == 0


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "blend", "normalisation": "css", "zeros": "bayesian"},
        {"model": "forest", "normalisation": "rarefy", "augment": True},
        {"model": "boosting", "normalisation": "clr", "zeros": "multiplicative"},
        {"model": "linear", "normalisation": "com", "metadata": "age", "with_metadata": True},
        {"model": "bnn", "iterations": 20},
    ],
)
def test_a_model_of_an_outcome(simulated, settings):
    result = taxaloom.predict(simulated, outcome="status", folds=2, repeats=1, **settings)
    content = model_file.model_bytes(result.model)
    assert samples_in(content, simulated) == 0
    assert simulated.samples[0].encode() not in content


def test_a_version_1_model_says_that_it_holds_samples(typed_study):
    assert "holds training samples" in " ".join(
        taxaloom.classify(typed_study, model=VERSION_1).notes
    )
