"""Timing and memory of fresh processes, and a browser on a fresh server."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from tests.browser.driver import Visit, launch
from tests.helpers import ROOT, app_server

DATA = ROOT.parent / "shared" / "data"

_SCRIPT = """
import json, time
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000
{setup}
idle, wall, cpu = peak(), time.perf_counter(), time.process_time()
{work}
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps({{"wall": wall, "cpu": cpu, "peak": peak(), "added": peak() - idle}}))
"""
_READ = """
import taxaloom
from core.analyses.warm_up import warm_up
warm_up()
data = taxaloom.read(*{files!r})
"""
_COMMAND = """
import tempfile
from taxaloom.cli import main
with tempfile.TemporaryDirectory() as folder:
    assert main([*{arguments!r}, "--no-cache", "--out", folder]) == 0
"""


def study_files(folder: str) -> list[str]:
    """List a shared study's table, metadata and taxonomy."""
    return sorted(
        str(file) for file in (DATA / folder).glob("*.csv*") if "published" not in file.name
    )


def in_fresh_process(setup: str, work: str, repeats: int) -> dict[str, float]:
    """Return the median seconds and megabytes of `work`; `whole` includes Python's start."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        script = _SCRIPT.format(setup=setup, work=work)
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        runs.append(json.loads(output.splitlines()[-1]) | {"whole": time.perf_counter() - start})
    return {key: median(run[key] for run in runs) for key in runs[0]}


def api_call(files: list[str], work: str, repeats: int) -> dict[str, float]:
    """Measure some code that finds the files read as `data`, and the kernels loaded."""
    return in_fresh_process(_READ.format(files=files), work, repeats)


def whole_command(arguments: list[str], repeats: int) -> dict[str, float]:
    """Measure a `taxaloom` command, with no cache."""
    return in_fresh_process("", _COMMAND.format(arguments=arguments), repeats)


def seconds(action: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


@contextmanager
def fresh_app() -> Iterator[Callable[[], Visit]]:
    """Start a server with an empty cache, and yield a way to open pages on it."""
    with (
        tempfile.TemporaryDirectory() as home,
        app_server(TAXALOOM_HOME=home) as (address, _),
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        time.sleep(4)  # a server in use has finished starting
        yield lambda: Visit(browser, address)
