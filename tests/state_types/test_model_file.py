import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from core.analyses.state_types.given_files import open_model
from core.analyses.state_types.model_file import model_bytes
from core.base.errors import InputError


@pytest.fixture(scope="module")
def content(training):
    return model_bytes(training.model)


def test_a_new_process_gives_the_same_probabilities_without_torch(training, content, tmp_path):
    (tmp_path / "model.taxaloom").write_bytes(content)
    script = """
import sys, numpy, taxaloom
model = taxaloom.load_model(sys.argv[1] + "/model.taxaloom")
names = ("network", "forest", "centroid")
numpy.save(sys.argv[1] + "/p", [model.probabilities(model.reference.shares, n) for n in names])
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    model = training.model
    for name, found in zip(model.scores.index, np.load(tmp_path / "p.npy"), strict=True):
        assert np.array_equal(found, model.probabilities(model.reference.shares, name))


def test_a_model_opens_whole_and_names_no_sample(training, content):
    opened = open_model("m", content)
    assert model_bytes(opened) == content
    assert opened.scores.equals(training.model.scores)
    assert b"sample-0" not in content


@given(st.floats(0, 1, exclude_max=True), st.booleans(), st.booleans())
def test_a_cut_or_altered_file_is_refused(content, place, in_header, cut):
    at = int(place * (1800 if in_header else len(content)))
    changed = content[:at] + (b"" if cut else bytes([content[at] ^ 1]) + content[at + 1 :])
    with pytest.raises(InputError, match=r"damaged|another program"):
        open_model("m.taxaloom", changed)


def test_indexes_that_lead_outside_or_in_circles_are_refused(training):
    model, forest = training.model, training.model.forest
    for changes in (
        {"forest": replace(forest, column=forest.column + 10**6)},
        {"forest": replace(forest, left=np.zeros_like(forest.left))},
        {"network": replace(model.network, hidden_bias=model.network.hidden_bias[:-1])},
        {"network": replace(model.network, output_bias=model.network.output_bias * np.nan)},
    ):
        with pytest.raises(InputError, match="damaged"):
            open_model("m", model_bytes(replace(model, **changes)))


def test_foreign_files_are_named_for_what_they_are(counts):
    later = json.dumps({"format": "taxaloom-state-types", "version": 99}).encode()
    for file, message in (
        (safetensors.numpy.save({"weights": np.ones(3)}), "another program's model"),
        (safetensors.numpy.save({"about": np.frombuffer(later, np.uint8)}), "Upgrade TaxaLoom"),
        (pickle.dumps(np.ones(3)), "neither a TaxaLoom model nor a table"),
        (b"g_A,g_B,g_C\n0.8,0.1,0.1\n0.2,0.8,0\n", "name in the first column"),
        (b"taxon,I,II\ng_A,0.9,0.1\ng_B,0.09,0.89\ng_C,0.01,0.01\n", "one row for each type"),
        (counts.to_csv().encode(), "200 samples and 60 taxa .counts., not a model"),
    ):
        with pytest.raises(InputError, match=message):
            open_model("m", file)
