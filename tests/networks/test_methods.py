"""One contract for every method."""

import asyncio
import os
from functools import partial

import numpy as np
import psutil
import pytest

import taxaloom
from core.analyses.networks.methods import METHODS
from core.runtime.runner import run
from tests.helpers import dataset_of, edge_set, f1, wait_until, with_workers

pytestmark = pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))


@pytest.fixture(scope="module")
def trial():
    return taxaloom.simulate(topology="band", taxa=60, samples=300, habitat="gut", counts="zinb")


@pytest.fixture(scope="module")
def large():
    return taxaloom.simulate(taxa=700, samples=300).dataset


def infer(method, dataset, preset="recommended", **running):
    return run(method, dataset, method.settings(preset, {}), cache=False, **running).to_frame()


@pytest.mark.parametrize("preset", ["published", "recommended"])
def test_one_seed_gives_one_result_on_any_number_of_cores(method, trial, preset):
    alone, together = (infer(method, trial.dataset, preset, seed=5, cores=n) for n in (1, 5))
    assert len(alone)
    assert alone.equals(together)


@pytest.mark.parametrize("preset", ["published", "recommended"])
def test_finds_true_edges_with_their_signs_and_leaves_its_input_alone(method, trial, preset):
    before = trial.dataset.values.copy(), trial.dataset.totals.copy(), trial.dataset.taxa
    found = infer(method, trial.dataset, preset)
    assert f1(edge_set(found), edge_set(trial.edges)) > 0.25  # chance gives at most 0.1
    both = found.merge(trial.edges, on=["source", "target"])
    assert (np.sign(both["weight_x"]) == both["sign"]).mean() > 0.95
    np.testing.assert_equal(
        (trial.dataset.values, trial.dataset.totals, trial.dataset.taxa), before
    )


@pytest.mark.usefixtures("empty_home")
def test_can_be_cancelled_while_it_works(method, large):
    async def scenario(workers):
        process, loop, working = (
            await workers.run(os.getpid),
            asyncio.get_running_loop(),
            asyncio.Event(),
        )
        work = partial(run, method, large, method.settings("recommended", {}), cache=False)
        job = asyncio.create_task(
            workers.run(work, on_progress=lambda _: loop.call_soon_threadsafe(working.set))
        )
        await working.wait()
        job.cancel()
        await asyncio.wait([job])
        assert job.cancelled()
        wait_until(lambda: not psutil.pid_exists(process), seconds=3)

    with_workers(scenario)


def test_does_not_depend_on_which_other_methods_run(method, simulated):
    together = taxaloom.network(simulated, methods=METHODS, adjust="none")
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
