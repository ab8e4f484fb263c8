import asyncio
import os
import time
from functools import partial

import psutil
import pytest
from joblib import cpu_count

import taxaloom
from core.analyses.networks.analysis import CONSENSUS
from core.analyses.networks.plan import ConsensusParams
from core.base.errors import InputError
from core.runtime.runner import run
from core.runtime.threads import Threads
from core.runtime.worker_process import JobError
from tests.helpers import wait_until, with_workers


@pytest.mark.usefixtures("empty_home")
def test_a_worker_reports_progress_by_method_and_gives_the_same_result(simulated):
    steps = []
    job = partial(run, CONSENSUS, simulated, ConsensusParams())
    result = with_workers(lambda workers: workers.run(job, on_progress=steps.append))
    assert result.edges.equals(taxaloom.network(simulated, cache=False).edges)
    assert not result.dataset.values.flags.writeable
    finished = [step.task for step in steps if step.fraction == 1]
    assert finished == ["CMIMN", "SparCC", "SPIEC-EASI glasso", "SPRING", "Consensus"]


def test_cancelling_ends_the_process_and_the_next_job_runs():
    async def scenario(workers):
        first = await workers.run(os.getpid)
        job = asyncio.create_task(workers.run(partial(time.sleep, 600)))
        await asyncio.sleep(0.2)
        job.cancel()
        await asyncio.wait([job])
        wait_until(lambda: not psutil.pid_exists(first))
        assert await workers.run(os.getpid) != first

    with_workers(scenario)


def test_a_worker_that_dies_fails_alone_and_bad_input_comes_back_as_such():
    async def scenario(workers):
        jobs = (partial(os._exit, 1), partial(pow, 2, 5), partial(taxaloom.read, "no-such-file"))
        return await asyncio.gather(*map(workers.run, jobs), return_exceptions=True)

    died, survived, refused = with_workers(scenario)
    assert isinstance(died, JobError)
    assert survived == 32
    assert isinstance(refused, InputError)


@pytest.mark.parametrize(
    ("limit", "greedy", "message"),
    [
        ({"job_minutes": 0.15}, partial(time.sleep, 600), "limit of 0.15 minutes"),
        ({"job_gb": 0.6}, partial(exec, "import time; x = b'x' * 10**9; time.sleep(60)"), "0.6 GB"),
    ],
)
def test_a_job_past_a_limit_is_stopped_and_the_others_go_on(limit, greedy, message):
    async def scenario(workers):
        return await asyncio.gather(
            *map(workers.run, (greedy, partial(pow, 2, 5))), return_exceptions=True
        )

    stopped, survived = with_workers(scenario, **limit)
    assert message in str(stopped)
    assert survived == 32


def test_jobs_divide_the_cores_between_them():
    ask = partial(
        eval,
        "__import__('time').sleep(0.5) or "
        "__import__('sys').modules['core.runtime.threads'].Threads.allowance()",
    )

    async def scenario(workers):
        alone = await workers.run(ask)
        other = asyncio.create_task(workers.run(partial(time.sleep, 600)))
        together = await workers.run(ask)
        other.cancel()
        return alone, together

    assert with_workers(scenario) == (cpu_count(), max(1, cpu_count() // 2))


def test_threads_keep_to_the_allowance(monkeypatch):
    monkeypatch.setattr(Threads, "allowance", lambda: 1)
    active, threads = [], Threads(None)

    def overlap(_):
        active.append(1)
        time.sleep(0.01)
        return active.pop() + len(active)

    assert threads.map(overlap, range(8)) == [1] * 8
    threads.close()
