"""One contract for every method."""

import numpy as np
import pytest

import taxaloom
from core.networks.methods import METHODS
from core.runtime.runner import run
from tests.helpers import dataset_of, edge_set, f1

pytestmark = pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))


def infer(method, dataset, preset="recommended", **running):
    return run(method, dataset, method.settings(preset, {}), cache=False, **running).to_frame()


@pytest.mark.parametrize("preset", ["published", "recommended"])
def test_one_seed_gives_one_result_on_any_number_of_cores(method, simulated, preset):
    alone, together = (infer(method, simulated, preset, seed=5, cores=n) for n in (1, 5))
    assert len(alone)
    assert alone.equals(together)


def test_finds_true_edges_with_their_signs(method, simulated, tables):
    truth = tables["true_edges"].reset_index()
    found = infer(method, simulated)
    assert f1(edge_set(found), edge_set(truth)) > 0.5  # chance gives 0.04
    both = found.merge(truth)
    assert (np.sign(both["weight"]) == both["sign"]).all()


def test_does_not_depend_on_which_other_methods_run(method, simulated):
    together = taxaloom.network(simulated, methods=METHODS, cache=False)
    assert together.networks[method.name].to_frame().equals(infer(method, simulated))


@pytest.mark.parametrize("shape", [(10, 4), (10, 60), (200, 5)])
def test_copes_with_small_and_sparse_tables(method, counts, shape):
    small = counts.iloc[: shape[0], : shape[1]].copy()
    small.iloc[2:, 0] = 0
    small.iloc[:, 1] = 2 * small.iloc[:, 2]
    assert np.isfinite(infer(method, dataset_of(small))["weight"]).all()


def test_every_setting_is_explained(method):
    options = method.params.options()
    assert [option.name for option in options] == list(method.params.model_fields)
    assert all(option.help for option in options)
