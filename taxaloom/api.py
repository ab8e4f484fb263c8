"""The functions that scripts call."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import plotly.graph_objects as go
from joblib import cpu_count

from core.analyses.ecology.analyses import Ecology
from core.analyses.key_taxa.key_taxa import SELECT
from core.analyses.key_taxa.plan import SelectParams
from core.analyses.key_taxa.result import KeyTaxa
from core.analyses.key_taxa.rules import Thresholds
from core.analyses.networks.analysis import CONSENSUS
from core.analyses.networks.consensus import Consensus
from core.analyses.networks.cut import CutParams
from core.analyses.networks.given import read_network
from core.analyses.networks.methods import DEFAULT_METHODS, METHODS
from core.analyses.networks.plan import ConsensusParams, method_settings, plan_network
from core.analyses.networks.report import to_graph
from core.analyses.networks.voters import blocs
from core.analyses.overview.export import Export
from core.analyses.overview.overview import EXPLORE, Overview, OverviewParams
from core.analyses.prediction.applying import NewPredictions
from core.analyses.prediction.result import Prediction
from core.analyses.simulation.series_trial import SeriesTrial
from core.analyses.simulation.trial import TRIAL, Trial, TrialParams, score_consensus
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.training import Training
from core.analyses.time_series.analysis import Dynamics
from core.base.dataset import NO_STUDY, Dataset
from core.base.errors import InputError
from core.projects.archive import replay_project
from core.projects.bundles import bundle_of
from core.projects.state import AnalysisName
from core.reporting.bundle import is_report, report_bytes
from core.reporting.output import write_files
from core.runtime.runner import Listener, run
from core.study.prepare import prepare
from taxaloom.reading import File, dataset_from
from taxaloom.running import method_names, running_keywords

Result = (
    Classification
    | Consensus
    | Dynamics
    | SeriesTrial
    | Ecology[Any]
    | Export
    | KeyTaxa
    | NewPredictions
    | Overview
    | Prediction
    | Training
    | Trial
)


def network(
    *data: Dataset | File,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    voters: Iterable[str | os.PathLike[str]] = (),
    on_estimate: Callable[[str], None] | None = None,
    **settings: Any,
) -> Consensus:
    """Infer a network by several methods, with each edge's votes and probability.

    Args:
        data: A dataset, or files for `read`.
        methods: Any that `taxaloom network --help` lists.
        voters: Files of networks made elsewhere, which join the vote.
        on_estimate: Is told beforehand how long a slow run may take.
        settings: `preset`; `min_probability`, `min_votes` and `min_frequency`; `stability`;
            `subject`, `adjust`, `cohort` and `unrecorded`, in place of the design that is found;
            the filters, such as `rank` and `min_prevalence`; and a dictionary under any method's
            name, such as `sparcc={"threshold": 0.3}`.
    """
    running = running_keywords(settings)
    cut = CutParams.checked(CutParams.taken_from(settings))
    files = map(Path, [voters] if isinstance(voters, str | os.PathLike) else voters)
    settings["given"] = [read_network(file.name, file.expanduser()) for file in files]
    params = ConsensusParams.checked(_with_methods(settings, methods))
    names = [*method_settings(params), *(given.name for given in params.given)]
    cut.check(len(blocs(names)), params.preset, params.stability)
    dataset = dataset_from(data)
    if on_estimate:
        cores = running.get("cores") or cpu_count()
        table = prepare(dataset, params, published=params.preset == "published")
        if estimate := plan_network(table, params).time_estimate(cores, params.stability):
            on_estimate(estimate)
    return run(CONSENSUS, dataset, params, **running).at(**cut.model_dump())


def simulate(
    *like: Dataset | File,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    **settings: Any,
) -> Trial:
    """Simulate a study whose network is known.

    Args:
        like: A dataset, or files for `read`, whose abundances and depths to imitate.
        settings: `topology`, `samples`, `taxa`, `habitat`, `counts`, `degree`, `generator`,
            `design` and `effect`. With `evaluate=True`, the methods are run and scored, and take
            the settings of `network`.
    """
    running = running_keywords(settings)
    params = TrialParams.checked(_with_methods(settings, methods))
    source = dataset_from(like) if like else NO_STUDY
    return run(TRIAL, source, params, **running)


def score(result: Consensus, truth: Trial) -> pd.DataFrame:
    """Score each method, and the consensus, against a simulation's true network."""
    if not set(result.dataset.taxa) <= set(truth.dataset.taxa):
        raise InputError("This network has other taxa than the simulation. Infer it from that.")
    return score_consensus(result, truth.truth)


def select(
    *data: Dataset | File,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    **settings: Any,
) -> KeyTaxa:
    """Find the taxa that mark an outcome, by a statistical test, machine learning and networks.

    Args:
        data: A dataset, or files for `read`.
        settings: `outcome`, with `case` and `control` or `cut` and `within`; `permutations` and
            `resamples`; thresholds such as `fdr`; and those of `network`, with its design.
    """
    running = running_keywords(settings)
    limits = Thresholds.taken_from(settings)
    Thresholds.checked(limits)
    params = SelectParams.checked(_with_methods(settings, methods))
    result = run(SELECT, dataset_from(data), params, **running)
    return result.at(**limits)


def explore(
    *data: Dataset | File,
    **settings: Any,
) -> Overview:
    """Describe a study: depth, composition, alpha diversity, PCoA and PERMANOVA.

    Args:
        data: A dataset, or files for `read`.
        settings: `outcome`, the metadata column to compare by; `subject`, `adjust` and `cohort`;
            and the filters.
    """
    running = running_keywords(settings)
    params = OverviewParams.checked(settings)
    return run(EXPLORE, dataset_from(data), params, **running)


def replay(
    project: str | os.PathLike[str],
    *,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
) -> dict[AnalysisName, Any]:
    """Run a downloaded project's analyses again, and return each result by its command's name."""
    file = Path(project).expanduser()
    return replay_project(file, cores=cores, cache=cache, on_progress=on_progress)


def report(*results: Result, file: str | os.PathLike[str] = "report.html") -> None:
    """Write one HTML report of several results."""
    write_files(
        {Path(file).name: report_bytes([*map(bundle_of, results)])}, Path(file).parent, is_report
    )


def save(result: Result, folder: str | os.PathLike[str], *, keep: Iterable[Path] = ()) -> None:
    """Write a result's tables, `report.html` and `record.json`, in place of any earlier result's.

    No other file is replaced, nor any in `keep`.
    """
    bundle_of(result).write(Path(folder), list(keep))


def figures(result: Result) -> dict[str, go.Figure]:
    """Return the report's Plotly figures, by title."""
    sections = bundle_of(result).sections()
    return {section.title: section.figure for section in sections if section.figure is not None}


def to_networkx(result: Consensus) -> "nx.Graph[str]":
    """Return the reported network as a graph, with the tables' columns as attributes."""
    return to_graph(result)


def _with_methods(settings: dict[str, Any], methods: str | Iterable[str]) -> dict[str, Any]:
    by_method = {name: settings.pop(name) for name in METHODS if name in settings}
    return {**settings, "methods": method_names(methods), "method_settings": by_method}
