"""A class of thirty on one server, clicks beside heavy jobs, and memory over 200 visits.

python -m benchmarks.load

A real browser's visit is recorded once. Websocket clients then repeat its messages, each step when
the server has answered the last, so that the clients leave the cores to the server.
"""

import asyncio
import json
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from websockets.asyncio.client import ClientConnection, connect

import taxaloom
from tests.browser.driver import Visit, launch
from tests.helpers import app_server

CLASS, VISITS, CLICKS = 30, 200, 200
Step = tuple[list[str], str]


@contextmanager
def fresh_server() -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as home, app_server(TAXALOOM_HOME=home) as (address, server):
        time.sleep(5)  # a server in use has finished starting
        yield address, psutil.Process(server.pid)


def record(summary: str) -> list[Step]:
    """Return what a browser sends between the server's answers, and the answer that it awaits."""
    awaited = ["busy", "200 samples · 60 taxa", "60 taxa remain", "Uses 200", summary, "Run on 200"]
    steps: list[Step] = [([], awaited.pop(0))]

    def on_answer(message: str) -> None:
        while awaited and steps[-1][1] in json.dumps(json.loads(message), ensure_ascii=False):
            steps.append(([], awaited.pop(0)))

    def listen(socket) -> None:  # noqa: ANN001
        socket.on("framesent", lambda message: steps[-1][0].append(message))
        socket.on("framereceived", on_answer)

    with fresh_server() as (address, _), sync_playwright() as playwright:
        page = Visit(launch(playwright), address).page
        page.on("websocket", listen)
        page.reload()
        for name in ("Try an example", "Next: build a network", "Run"):
            page.wait_for_timeout(1500)
            page.get_by_role("button", name=name).click()
        page.wait_for_timeout(5000)
    return steps


async def until(socket: ClientConnection, text: str, heard: list[str]) -> None:
    """Wait for a message with this text, unless one has been heard."""
    escaped = json.dumps(text)[1:-1]
    found = any(escaped in message for message in heard)
    while not found:
        heard.append(str(await asyncio.wait_for(socket.recv(), 60)))
        found = escaped in heard[-1]


@asynccontextmanager
async def visit(address: str, steps: list[Step]) -> AsyncIterator[ClientConnection]:
    url = f"{address.replace('http', 'ws')}/websocket/"
    async with connect(
        url, proxy=None, max_size=None, max_queue=None, compression=None, open_timeout=120
    ) as socket:
        heard: list[str] = []
        for messages, answer in steps:
            for message in messages:
                await socket.send(message)
            await until(socket, answer, heard)
        yield socket


async def together(address: str, steps: list[Step], clients: int) -> float:
    """Return the seconds until the last client has the right network, and its cards."""

    async def one() -> None:
        async with visit(address, steps):
            pass

    start = time.perf_counter()
    await asyncio.gather(*(one() for _ in range(clients)))
    return time.perf_counter() - start


async def clicks(address: str, steps: list[Step], heavy_jobs: int) -> np.ndarray:
    """Time a visitor's moves of the slider, which redraw the network and its cards."""

    async def update(
        socket: ClientConnection, settings: dict[str, object], answer: str, **presses: int
    ) -> float:
        start = time.perf_counter()
        values = {"edits": json.dumps({"count": 1, "values": settings}), **presses}
        await socket.send(json.dumps({"method": "update", "data": values}))
        await until(socket, answer, [])
        return time.perf_counter() - start

    async def heavy(seed: int, running: asyncio.Event) -> None:
        async with visit(address, steps) as socket:
            slow = {"builder-stability": 500, "builder-seed": seed}
            await update(socket, slow, "of 500 subsamples", **{"builder-run:shiny.action": 2})
            running.set()
            await until(socket, "Networks from 500", [])

    events = [asyncio.Event() for _ in range(heavy_jobs)]
    jobs = [asyncio.create_task(heavy(2 + n, event)) for n, event in enumerate(events)]
    async with visit(address, steps) as socket:
        await asyncio.gather(*(event.wait() for event in events))
        waits = []
        for number in range(CLICKS):
            least = (30 + number % 60) / 100
            waits.append(
                await update(socket, {"viewer-min_probability": least}, f"at least {least:g} ")
            )
            await asyncio.sleep(0.05)
    assert not any(job.done() for job in jobs), "a heavy job ended before the clicks did"
    for job in jobs:
        job.cancel()
    return 1000 * np.percentile(waits, [50, 95])


def main() -> None:
    steps = record(taxaloom.network(taxaloom.example(), cache=False).summary)
    waits = {}
    for clients in (1, CLASS):
        with fresh_server() as (address, _):
            waits[clients] = asyncio.run(together(address, steps, clients))
    print(
        f"One alone: {waits[1]:.2f} s. The last of {CLASS}: {waits[CLASS]:.2f} s, "
        f"{waits[CLASS] / waits[1]:.1f} times that."
    )
    with fresh_server() as (address, _):
        for jobs in (0, 2):
            median, high = asyncio.run(clicks(address, steps, jobs))
            print(
                f"Clicks beside {jobs} heavy jobs: median {median:.0f} ms, 95th "
                f"percentile {high:.0f} ms",
                flush=True,
            )
    with fresh_server() as (address, server):
        for done in range(10, VISITS + 1, 10):
            asyncio.run(together(address, steps, 10))
            if done % 40 == 0:
                print(f"After {done} visits: {server.memory_info().rss / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
