"""The functions that read a study, and those that use a result."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import plotly.graph_objects as go

from core.analyses import bundle_of
from core.analyses.networks import Consensus, to_graph
from core.analyses.simulation import Trial, score_consensus
from core.base.dataset import Dataset
from core.base.errors import InputError
from core.base.params import Option
from core.base.result import Result
from core.io.given import File, PathName, read_dataset, study_from
from core.io.roles import Role
from core.io.study import ReadParams, read_study
from core.io.table import Orientation
from core.projects.archive import replay_project
from core.projects.examples import SIMULATED, example_files
from core.reporting.bundle import is_report, report_bytes
from core.reporting.output import write_files
from core.runtime.runner import Listener
from taxaloom.keywords import typed

_FILES = Option(
    "files",
    "Paths of files, folders or archives, or data frames with ids in the index or first column.",
    Path,
    File,
)
_CORRECTIONS = [
    Option("roles", "What a file or sheet is, by its name.", dict, Mapping[str, Role] | None),
    Option(
        "samples_in",
        "Whether the samples are in rows or columns, for all files or by a file's name.",
        dict,
        Orientation | Mapping[str, Orientation] | None,
    ),
    *ReadParams.options(),
]


def _given(corrections: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in corrections.items() if value is not None}


read = typed(
    lambda *files, **corrections: read_dataset(files, _given(corrections)),
    "read",
    _FILES,
    _CORRECTIONS,
    Dataset,
    about="Read an abundance table with, in any order, its metadata, taxonomy and tree.",
    returns="The study. If the files make none, `InputError` gives the cause and the remedy.",
    example='read(study.to_frame(), study.metadata, samples_in="rows")',
)
inspect = typed(
    lambda *files, **corrections: study_from(files, _given(corrections)).summary(),
    "inspect",
    _FILES,
    _CORRECTIONS,
    dict[str, Any],
    about="Say what some files hold, and how they are read.",
    returns="What `taxaloom inspect --json` prints.",
    example='inspect(study.to_frame())["n_samples"]',
)


def example(name: str = SIMULATED) -> Dataset:
    """Load an example study, downloading it if it is not simulated.

    Args:
        name: Any that `taxaloom example --help` lists.

    Returns:
        The study.

    Example:
        >>> study = taxaloom.example("simulated")
    """
    return read_study(example_files(name), ReadParams()).dataset


def score(result: Consensus, truth: Trial) -> pd.DataFrame:
    """Score each method, and the consensus, against a simulation's true network.

    Args:
        result: A network that was inferred from the simulated study.
        truth: The simulation.

    Returns:
        A row for each method, with its precision, recall and other scores.

    Example:
        >>> trial = taxaloom.simulate(samples=60, taxa=20)
        >>> taxaloom.score(taxaloom.network(trial.dataset), trial)
    """
    if not set(result.dataset.taxa) <= set(truth.dataset.taxa):
        raise InputError("This network has other taxa than the simulation. Infer it from that.")
    return score_consensus(result, truth.truth)


def replay(
    project: PathName,
    *,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
) -> dict[str, Any]:
    """Run a downloaded project's analyses again.

    Args:
        project: A file from the Report page.
        cores, cache, on_progress: As for any analysis.

    Returns:
        Each result, by its command's name.

    Example:
        >>> taxaloom.replay("taxaloom-project.zip")["network"].edges
    """
    file = Path(project).expanduser()
    return replay_project(file, cores=cores, cache=cache, on_progress=on_progress)


def report(*results: Result, file: PathName = "report.html") -> None:
    """Write one HTML report of several results.

    Args:
        results: Results of any analyses.
        file: Where to write. Only an earlier report is replaced.

    Example:
        >>> taxaloom.report(taxaloom.explore(study), taxaloom.network(study), file="both.html")
    """
    content = report_bytes([*map(bundle_of, results)])
    write_files({Path(file).name: content}, Path(file).parent, is_report)


def save(result: Result, folder: PathName, *, keep: Iterable[Path] = ()) -> None:
    """Write a result's tables, `report.html` and `record.json`, in place of an earlier result's.

    Args:
        result: The result of any analysis.
        folder: Where to write. No file that TaxaLoom did not write is replaced.
        keep: More files that must not be replaced.

    Example:
        >>> taxaloom.save(taxaloom.explore(study), "overview")
    """
    bundle_of(result).write(Path(folder), list(keep))


def figures(result: Result) -> dict[str, go.Figure]:
    """Draw a result.

    Args:
        result: The result of any analysis.

    Returns:
        The Plotly figures of its report, by title.

    Example:
        >>> taxaloom.figures(taxaloom.network(study))["The network"]
    """
    sections = bundle_of(result).sections()
    return {section.title: section.figure for section in sections if section.figure is not None}


def to_networkx(result: Consensus) -> "nx.Graph[str]":
    """Hand a network over to NetworkX.

    Args:
        result: A result of `network`.

    Returns:
        The reported edges as a graph, with the tables' columns as attributes.

    Example:
        >>> taxaloom.to_networkx(taxaloom.network(study)).degree
    """
    return to_graph(result)
