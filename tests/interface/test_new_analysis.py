"""An analysis is one folder and one line."""

import shutil
import subprocess
import sys

from tests.helpers import ROOT

DECLARATION = '''
from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from core.analyses.command import Command
from core.base.analysis import Analysis
from core.base.dataset import Dataset
from core.base.result import Result
from core.reporting.bundle import Section, tables_bundle
from core.study.prepare import DataParams, prepare


class CoreParams(DataParams):
    least_share: float = Field(0.9, le=1, title="Least share")
    """A core taxon is in at least this share of the samples."""


@dataclass(frozen=True, repr=False)
class CoreTaxa(Result):
    params: CoreParams
    dataset: Dataset
    taxa: pd.DataFrame
    seed, notes, main_table = None, (), "taxa"

    @property
    def summary(self):
        return f"{len(self.taxa)} taxa are in the core."


def find(study, params, context):
    table = prepare(study, params)
    is_core = table.prevalence >= params.least_share * table.n_samples
    return CoreTaxa(params, table, table.taxon_table()[is_core])


def bundle(result):
    cards = lambda: [Section("The core", result.summary)]
    return tables_bundle("Core", "core-taxa", result, {"core.csv": result.taxa}, cards, "Counted.")


COMMANDS = [
    Command(
        "core-taxa",
        function="core_taxa",
        about="List the taxa that nearly all samples have.",
        example="core_taxa(study)",
        params=CoreParams,
        analysis=Analysis("core taxa", find, CoreParams),
        result=CoreTaxa,
        bundle=bundle,
    )
]
'''
USE = """
import inspect
from pathlib import Path

import taxaloom
from core.io.study import ReadParams
from core.projects.archive import project_bytes
from core.projects.state import Request, Slot, State, StudyFiles
from taxaloom.cli import main

assert main(["example", "simulated"]) == 0
table = Path("simulated_counts.csv")
assert main(["core-taxa", table.name, "--least-share", "0.99", "--out", "command"]) == 0
assert main(["core-taxa", table.name, "--least-share", "2"]) == 2
assert inspect.signature(taxaloom.core_taxa).parameters["least_share"].annotation is float
result = taxaloom.core_taxa(table, least_share=0.99)
assert isinstance(result, taxaloom.CoreTaxa)
taxaloom.save(result, "function")

study = StudyFiles(files=result.dataset.inputs, reading=ReadParams())
request = Request(analysis="core-taxa", settings={"least_share": 0.99}, seed=1, study=study)
state = State(study=study, analyses={"core-taxa": Slot(finished=request)})
Path("project.zip").write_bytes(project_bytes(state, {study.files[table.name]: table}, []))
assert main(["replay", "project.zip", "--out", "replayed"]) == 0
"""


def test_one_folder_and_one_line_give_a_command_a_function_a_report_and_replay(tmp_path, counts):
    for name in ("core", "taxaloom"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "core/analyses/core_taxa").mkdir()
    (tmp_path / "core/analyses/core_taxa/declaration.py").write_text(DECLARATION)
    listing = tmp_path / "core/analyses/__init__.py"
    listing.write_text(listing.read_text().replace('"overview",', '"overview",\n    "core_taxa",'))

    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, check=True)

    expected = ((counts > 0).mean() >= 0.99).sum()
    assert 0 < expected < counts.shape[1]
    for folder in ("command", "function", "replayed/core-taxa"):
        assert len((tmp_path / folder / "core.csv").read_text().splitlines()) == 1 + expected
        report = (tmp_path / folder / "report.html").read_text(encoding="utf-8")
        assert f"{expected} taxa are in the core." in report
        assert "taxaloom core-taxa simulated_counts.csv --least-share=0.99" in report
        assert "taxaloom.core_taxa(" in report
