import asyncio
import errno
import hashlib
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.base.errors import InputError
from core.io.study import ReadParams
from core.projects import archive
from core.projects.examples import example_files
from core.projects.folder import Folder
from core.projects.lab import Lab
from core.projects.state import Request, State, StudyFiles
from core.runtime.host import Host

STORED = Path(__file__).with_name("version_1")
pytestmark = pytest.mark.usefixtures("empty_home")


def with_lab(scenario):
    async def main():
        lab = Lab(Host())
        try:
            return await asyncio.wait_for(scenario(lab), 90)
        finally:
            lab.close()

    return asyncio.run(main())


def load(project, example="simulated"):
    files = example_files(example)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    study = StudyFiles(files=hashes, reading=ReadParams())
    project.set_study(study, files, "Replaced the study", is_new=True)
    return Request(analysis="network", settings={"methods": ["cmimn", "mb"]}, seed=1, study=study)


async def finished_project(lab):
    token, project = lab.create()
    result = await project.start(load(project)).task
    await project.saved()
    return token, project, result


def test_a_result_outlives_the_server_and_the_cache_and_is_remade_if_damaged(
    empty_home, monkeypatch
):
    monkeypatch.setenv("TAXALOOM_CACHE_GB", "0")
    token, _, result = with_lab(finished_project)

    async def reopened(lab):
        return await lab.open(token).resume("network").task

    with monkeypatch.context() as patch:
        patch.setattr("core.runtime.board.Board.run", None)
        assert with_lab(reopened).edges.equals(result.edges)
    (stored,) = empty_home.rglob("result-*")
    stored.write_bytes(stored.read_bytes()[:-100])
    assert with_lab(reopened).edges.equals(result.edges)


def test_a_run_cut_short_by_a_stop_is_finished_at_the_next_start():
    async def stopped(lab):
        token, project = lab.create()
        project.start(load(project))
        await project.saved()
        return token

    token = with_lab(stopped)
    assert Folder.of(token).read_state().slot("network").finished is None

    async def restarted(lab):
        await lab.sweep()
        while not Folder.of(token).read_state().slot("network").finished:
            await asyncio.sleep(0.05)

    with_lab(restarted)


def test_deleting_or_expiry_removes_files_and_cached_results_but_nobody_elses(empty_home):
    def traces():
        return [p for p in empty_home.rglob("*") if p.is_file() and b"Sim-A01" in p.read_bytes()]

    async def scenario(lab):
        token, project, _ = await finished_project(lab)
        kept, other = lab.create()
        load(other, "simulated-types")
        await other.saved()
        assert any("cache" in path.parts for path in traces())
        await project.delete()
        assert (traces(), lab.open(token)) == ([], None)
        await lab.sweep()
        assert lab.open(kept).state.study
        os.utime(other.folder.path, (0, 0))
        await lab.sweep()
        assert (lab.open(kept), list(Folder.all())) == (None, [])

    with_lab(scenario)


def test_only_the_whole_link_opens_a_project():
    async def scenario(lab):
        token, project = lab.create()
        load(project)
        await project.saved()
        assert lab.open(token) is project
        for guess in (
            "",
            token[:-1],
            token.swapcase(),
            project.folder.path.name,
            "../projects",
            "é" * 32,
        ):
            assert lab.open(guess) is None

    with_lab(scenario)


def test_a_full_disk_is_announced_and_loses_nothing(monkeypatch):
    def full(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async def scenario(lab):
        _, project = lab.create()
        load(project)
        await project.saved()
        before, heard = project.folder.read_state(), []
        project.watchers.add(lambda: heard.append(project.problem))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            result = await project.start(load(project, "simulated-types")).task
            await project.saved()
        assert result.dataset.n_samples == 800
        assert "No space left on device" in heard[-1]
        assert project.folder.read_state() == before
        assert all(project.folder.file(sha256).exists() for sha256 in before.file_hashes)
        project.change(controls={"page": "Network"})
        await project.saved()
        assert heard[-1] == ""
        assert project.folder.read_state() == project.state
        project.step("undo")
        await project.saved()
        assert project.folder.read_state().study == before.study

    with_lab(scenario)


def test_a_server_killed_in_the_middle_of_a_write_leaves_the_last_whole_version():
    token = archive.import_project("p.zip", STORED / "project.zip")
    folder = Folder.of(token)
    before = folder.read_state()
    script = """
import os, signal, sys
from core.projects.folder import Folder
def half_written(file):
    os.ftruncate(file, 40)
    os.kill(os.getpid(), signal.SIGKILL)
os.fsync, folder = half_written, Folder.of(sys.argv[1])
folder.write(folder.read_state().model_copy(update={"controls": {"a": 1}}), {})
"""
    assert subprocess.run([sys.executable, "-c", script, token]).returncode == -9
    assert (folder.path / "draft").stat().st_size == 40
    assert folder.read_state() == before


def test_a_version_1_project_and_model_open_whole():
    results = taxaloom.replay(STORED / "project.zip")
    assert set(results) == {"network", "select", "cst train", "simulate"}
    assert results["network"].cut.min_votes == 2
    with zipfile.ZipFile(STORED / "project.zip") as stored:
        edges = pd.read_csv(io.BytesIO(stored.read("results/network/edges.csv")))
    assert results["network"].edges[edges.columns[:4]].equals(edges.iloc[:, :4])

    expected = pd.read_csv(STORED / "assignments.csv", index_col=0)
    found = taxaloom.classify(taxaloom.example("simulated-types"), model=STORED / "model.taxaloom")
    table = found.assignments.loc[expected.index]
    assert table["cst"].tolist() == expected["cst"].tolist()
    assert table["confidence"].to_numpy() == pytest.approx(expected["confidence"], abs=1e-4)


def test_a_version_1_outcome_model_predicts_as_it_did():
    expected = pd.read_csv(STORED / "predictions.csv", index_col=0)
    found = taxaloom.apply(taxaloom.example(), model=STORED / "outcome.taxaloom")
    table = found.predictions.loc[expected.index]
    assert table["predicted"].tolist() == expected["predicted"].tolist()
    assert table["confidence"].to_numpy() == pytest.approx(expected["confidence"], abs=1e-6)


def rewritten(path, change):
    with (
        zipfile.ZipFile(STORED / "project.zip") as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


@given(st.floats(0, 0.999))
def test_a_project_cut_short_is_refused(tmp_path_factory, share):
    content, path = (
        (STORED / "project.zip").read_bytes(),
        tmp_path_factory.getbasetemp() / "cut.zip",
    )
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="damaged or cut short"):
        archive.import_project("cut.zip", path)


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("files/", lambda content: content + b"1", "damaged"),
        ("project.json", lambda _: b"[" * 10**5, "damaged"),
        ("project.json", lambda c: c.replace(b'.csv": "', b'.csv": "../'), "damaged"),
        ("project.json", lambda c: json.dumps(json.loads(c) | {"version": 99}), "Upgrade TaxaLoom"),
        ("files/", lambda _: bytes(3 * 10**6), "unpacks to more than the limit"),
    ],
)
def test_a_bad_project_file_is_refused_and_leaves_nothing(
    tmp_path, monkeypatch, member, change, message
):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2 * 10**6)
    path = rewritten(
        tmp_path / "p.zip", lambda name, c: change(c) if name.startswith(member) else c
    )
    with pytest.raises(InputError, match=message):
        archive.import_project("p.zip", path)
    assert list(Folder.all()) == []


def test_version_1_settings_move_to_the_study_design():
    with zipfile.ZipFile(STORED / "project.zip") as stored:
        old = json.loads(stored.read("project.json"))
    old["analyses"]["select"]["finished"]["settings"]["covariates"] = ["age"]
    old["mapping"] = {"Mystery": "Blautia"}
    old["controls"] |= {"select-covariates": ["age"], "cst-subject": "none", "select-subject": "id"}
    state = State.parsed(json.dumps(old).encode())
    assert state.slot("select").finished.settings["adjust"] == ["age"]
    assert state.slot("network").finished.settings["adjust"] == ["none"]
    assert (state.controls["design-adjust"], state.controls["design-subject"]) == (["age"], "id")
    assert [*state.mappings.values()] == [old["mapping"]]
    assert State.parsed(state.model_dump_json().encode()) == state


def test_an_earlier_search_for_key_taxa_still_has_two_classes():
    with zipfile.ZipFile(STORED / "project.zip") as stored:
        old = json.loads(stored.read("project.json"))
    old["analyses"]["select"]["finished"]["settings"]["outcome"] = "age"
    state = State.parsed(json.dumps(old).encode())
    assert state.slot("select").finished.settings["cut"] == "auto"

    old = state.model_dump(mode="json") | {"version": 2}
    old["analyses"]["select"]["finished"]["settings"]["cut"] = "median"
    state = State.parsed(json.dumps(old).encode())
    assert state.controls["select-cut"] == state.slot("select").finished.settings["cut"] == "median"
