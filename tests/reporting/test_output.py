import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import taxaloom
from core.reporting.output import sha256_of, write_results
from taxaloom import InputError
from taxaloom.cli import main
from tests.helpers import ROOT

SIMULATE = ["simulate", "--samples", "30", "--taxa", "12", "--out"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def results(analysis, *names):
    files = {name: f"{analysis} {name}".encode() for name in names}
    hashes = {name: sha256_of(content) for name, content in files.items()}
    record = {"analysis": analysis, "inputs": {}, "versions": {"taxaloom": ""}, "files": hashes}
    return files | {"record.json": json.dumps(record).encode()}


OLD, NEW = (
    results("old", "a.csv", "b.csv", "report.html"),
    results("new", "b.csv", "c.csv", "report.html"),
)


def test_a_file_that_taxaloom_did_not_write_is_never_replaced(tmp_path, capsys, simulated):
    (tmp_path / "counts.csv").write_text("mine")
    assert main([*SIMULATE, str(tmp_path)]) == 2
    assert "“counts.csv”, which TaxaLoom did not write" in capsys.readouterr().err
    assert contents(tmp_path) == {"counts.csv": b"mine"}
    (tmp_path / "simulated_counts.csv").write_text("mine")
    assert main(["example", "simulated", "--out", str(tmp_path)]) == 2
    overview = taxaloom.explore(simulated)
    with pytest.raises(InputError, match="did not write"):
        taxaloom.report(overview, file=tmp_path / "counts.csv")
    for result in (overview, taxaloom.explore(simulated, outcome="site")):
        taxaloom.report(result, file=tmp_path / "report.html")


@pytest.mark.parametrize("has_subfolder", [False, True])
def test_new_results_replace_all_the_old_and_spare_what_was_added_or_edited(
    tmp_path, has_subfolder
):
    out = tmp_path / "out"
    write_results(results("old", "a.csv", "b.csv", "edited.csv"), out)
    mine = {"notes.txt": b"mine", "edited.csv": b"edited"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    if has_subfolder:
        (out / "figures").mkdir()
    write_results(NEW, out)
    assert contents(out) == NEW | mine
    assert (out / "figures").is_dir() == has_subfolder
    assert not list(tmp_path.rglob(".*"))
    (out / "c.csv").write_text("edited")
    with pytest.raises(InputError, match="edited since"):
        write_results(NEW, out)


def test_an_earlier_result_that_is_now_an_input_stays(tmp_path):
    assert main([*SIMULATE, str(tmp_path)]) == 0
    taxaloom.save(taxaloom.explore(tmp_path / "counts.csv"), tmp_path)
    assert {"counts.csv", "diversity.csv"} <= contents(tmp_path).keys()
    assert "edges.csv" not in contents(tmp_path)


def test_a_folder_of_the_first_release_is_written_again(tmp_path):
    assert main([*SIMULATE, str(tmp_path)]) == 0
    record = json.loads((tmp_path / "record.json").read_bytes())
    del record["files"]
    (tmp_path / "record.json").write_text(json.dumps(record))
    assert main([*SIMULATE, str(tmp_path), "--seed", "2"]) == 0


def test_a_full_disk_leaves_the_old_results(tmp_path, monkeypatch):
    write_results(OLD, tmp_path)
    write = Path.write_bytes

    def until_the_report(path, content):
        write(path, content[:5])
        if path.name == "report.html":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", until_the_report)
    with pytest.raises(InputError, match="No space left"):
        write_results(NEW, tmp_path)
    assert contents(tmp_path) == OLD


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux exchanges folders in one step")
def test_a_kill_at_any_line_leaves_the_old_results_or_the_new(tmp_path):
    script = f"""
import os, signal, sys
from pathlib import Path
from core.reporting import output
for fatal in range(1, 10**4):
    out = Path(sys.argv[1], str(fatal), "out")
    output.write_results({OLD!r}, out)
    (out / "notes.txt").write_text("mine")
    if not (child := os.fork()):
        lines = iter(range(1, fatal))
        def trace(frame, event, _):
            if frame.f_code.co_filename.endswith(("output.py", "shutil.py")):
                return trace if next(lines, 0) else os.kill(os.getpid(), signal.SIGKILL)
        sys.settrace(trace)
        output.write_results({NEW!r}, out)
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, cwd=ROOT)
    left, mine = [contents(out) for out in tmp_path.glob("*/out")], {"notes.txt": b"mine"}
    assert min(left.count(OLD | mine), left.count(NEW | mine)) > 20
    assert left.count(OLD | mine) + left.count(NEW | mine) == len(left)


@pytest.mark.parametrize(
    ("command", "waits"),
    [(["example", "simulated"], (0.15, 0.5)), (["serve", "--port=0"], (0.3, 1.5, 2.5, 3.5))],
)
def test_ctrl_c_during_start_up_prints_no_traceback(command, waits, tmp_path):
    for wait in waits:
        with subprocess.Popen(
            [sys.executable, "-m", "taxaloom", *command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=tmp_path,
            start_new_session=True,
        ) as process:
            time.sleep(wait)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does, to the workers too
            assert b"Traceback" not in process.communicate(timeout=60)[0]
