"""A real scheduler and two workers, on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

import taxaloom
from core.base.errors import InputError
from tests.helpers import ROOT, wait_until

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:(dask|distributed|tornado)")
REQUEST = {"methods": "cmimn,sparcc,mb", "stability": 24, "cache": False}


@pytest.fixture
def workers(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(role, *flags):
            command = [
                sys.executable,
                "-m",
                "dask",
                role,
                "--host=127.0.0.1",
                f"--scheduler-file={file}",
            ]
            quiet = ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            log = stack.enter_context((tmp_path / f"{role}.log").open("a"))
            process = stack.enter_context(
                subprocess.Popen([*command, *quiet, *flags], cwd=ROOT, stderr=log)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0")
        started = [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        log = tmp_path / "worker.log"
        wait_until(lambda: log.read_text().count("Registered to") == 2, seconds=60)
        monkeypatch.setenv("TAXALOOM_SCHEDULER", json.loads(file.read_bytes())["address"])
        yield [*started, scheduler]


@pytest.fixture(scope="module")
def alone(simulated):
    return taxaloom.network(simulated, **REQUEST)


def test_the_cluster_gives_the_same_numbers_and_survives_losing_workers(
    alone, workers, simulated, caplog
):
    def losing(worker):
        def on_progress(step):
            if worker and step.task == "Stability" and step.fraction > 0.1:
                worker.kill()

        result = taxaloom.network(simulated, on_progress=on_progress, **REQUEST)
        assert result.edges.equals(alone.edges)
        assert result.stability.f_scores.equals(alone.stability.f_scores)
        return "this machine finishes the job" in caplog.text

    assert [losing(None), losing(workers[0]), losing(workers[1])] == [False, False, True]


def test_a_scheduler_that_dies_in_mid_job_costs_only_time(alone, workers, simulated, caplog):
    def on_progress(step):
        if step.task == "Stability" and step.fraction > 0.1:
            workers[-1].kill()

    for _ in range(2):
        result = taxaloom.network(simulated, on_progress=on_progress, **REQUEST)
        assert result.edges.equals(alone.edges)
    assert caplog.text.count("this machine finishes the job") == 2


def test_an_address_that_is_no_scheduler_is_explained(simulated, monkeypatch):
    monkeypatch.setenv("TAXALOOM_SCHEDULER", "nonsense://127.0.0.1")
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        taxaloom.network(simulated, **REQUEST)
