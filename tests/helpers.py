"""Builders and small servers that several tests use."""

import asyncio
import io
import os
import re
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd

from core.io.study import ReadParams, read_study
from core.runtime.host import Host
from core.runtime.workers import Workers

AS_IT_IS = {"subject": "none", "adjust": "none", "thinning": "none"}
ROOT = Path(__file__).parents[1]


def study_of(files, **corrections):
    """Read files given as text, bytes or data frames, by name."""

    def content(file):
        file = file.to_csv(lineterminator="\n") if isinstance(file, pd.DataFrame) else file
        return file.encode() if isinstance(file, str) else file

    return read_study({name: content(f) for name, f in files.items()}, ReadParams(**corrections))


def zip_of(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def dataset_of(counts, metadata=None, taxonomy=None):
    parts = {"counts.csv": counts, "metadata.csv": metadata, "taxonomy.csv": taxonomy}
    files = {name: part for name, part in parts.items() if part is not None}
    return study_of(files, roles={"counts.csv": "abundance"}, samples_in={"*": "rows"}).dataset


def edge_set(frame):
    return set(map(frozenset, zip(frame["source"], frame["target"], strict=True)))


def f1(found, wanted):
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


@contextmanager
def app_server(*flags, port=0, command=(sys.executable, "-m", "taxaloom"), cwd=None, **variables):
    """Start the app on a free loopback port; yield its address and process."""
    with subprocess.Popen(
        [*command, "serve", "--port", str(port), *flags],
        stdout=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env={**os.environ, **variables},
    ) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline()).group(), process
        finally:
            process.terminate()


@contextmanager
def file_server(files):
    """Serve bytes by the end of their path, on loopback; yield the address and the paths asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            content = files.get(self.path.rpartition("/")[2])
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def with_workers(scenario, **host):
    async def main():
        workers = Workers(Host(**{"jobs": 2} | host))
        try:
            return await asyncio.wait_for(scenario(workers), 90)
        finally:
            workers.close()

    return asyncio.run(main())
