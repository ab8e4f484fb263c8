"""The functions that scripts call."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from core.base.analysis import DEFAULT_SEED
from core.base.dataset import Dataset
from core.cst.classify import Classification
from core.cst.training import Training
from core.ecology.overview import EXPLORE, Overview, OverviewParams
from core.networks.consensus import CONSENSUS, Consensus, check_min_votes
from core.networks.methods import DEFAULT_METHODS, METHODS
from core.networks.plan import NetworkParams
from core.report.bundle import Bundle
from core.report.classification import classification_bundle
from core.report.networks import network_bundle, to_graph
from core.report.overview import overview_bundle
from core.report.selection import selection_bundle
from core.report.training import model_bundle
from core.runtime.runner import Listener, run
from core.selection.key_taxa import SELECT
from core.selection.plan import SelectParams
from core.selection.result import KeyTaxa
from core.selection.rules import Thresholds
from taxaloom.reading import File, dataset_from

Result = Classification | Consensus | KeyTaxa | Overview | Training


def network(
    *data: Dataset | File,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    min_votes: int | None = None,
    seed: int = DEFAULT_SEED,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
    **settings: Any,
) -> Consensus:
    """Infer a network by several methods, and count their votes for each edge.

    Args:
        data: A dataset, or files for `read`.
        methods: Any of "cmimn", "sparcc", "glasso", "spring" and "mb".
        min_votes: How many methods must agree. The default is more than half.
        settings: `preset`; the filters, such as `rank` and `min_prevalence`; and a dictionary
            under any method's name, such as `sparcc={"threshold": 0.3}`.
    """
    params = NetworkParams.checked(_with_methods(settings, methods))
    if min_votes is not None:
        check_min_votes(min_votes, len(params.methods))
    result = run(
        CONSENSUS,
        dataset_from(data),
        params,
        seed=seed,
        cores=cores,
        cache=cache,
        on_progress=on_progress,
    )
    return result if min_votes is None else result.at(min_votes)


def select(
    *data: Dataset | File,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    seed: int = DEFAULT_SEED,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
    **settings: Any,
) -> KeyTaxa:
    """Find the taxa that mark an outcome, by a statistical test, machine learning and networks.

    Args:
        data: A dataset, or files for `read`.
        settings: `outcome`, with `case` and `control` or `cut` and `within`; `subject` and
            `covariates`; `permutations` and `resamples`; thresholds such as `fdr`; and those
            of `network`.
    """
    limits = {name: settings.pop(name) for name in Thresholds.model_fields if name in settings}
    Thresholds.checked(limits)
    params = SelectParams.checked(_with_methods(settings, methods))
    result = run(
        SELECT,
        dataset_from(data),
        params,
        seed=seed,
        cores=cores,
        cache=cache,
        on_progress=on_progress,
    )
    return result.at(**limits)


def explore(
    *data: Dataset | File,
    seed: int = DEFAULT_SEED,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
    **settings: Any,
) -> Overview:
    """Describe a study: depth, composition, alpha diversity, PCoA and PERMANOVA.

    Args:
        data: A dataset, or files for `read`.
        settings: `outcome`, the metadata column to compare by, and the filters.
    """
    params = OverviewParams.checked(settings)
    return run(
        EXPLORE,
        dataset_from(data),
        params,
        seed=seed,
        cores=cores,
        cache=cache,
        on_progress=on_progress,
    )


def save(result: Result, folder: str | os.PathLike[str], *, keep: Iterable[Path] = ()) -> None:
    """Write a result's tables, `report.html` and `record.json`, never over a file in `keep`."""
    _bundle(result).write(Path(folder), list(keep))


def figures(result: Result) -> dict[str, go.Figure]:
    """Return the report's Plotly figures, by title."""
    sections = _bundle(result).sections()
    return {section.title: section.figure for section in sections if section.figure is not None}


def to_networkx(result: Consensus) -> "nx.Graph[str]":
    """Return the reported network as a graph, with the tables' columns as attributes."""
    return to_graph(result)


def _bundle(result: Result) -> Bundle:
    if isinstance(result, Training):
        return model_bundle(result.model, result)
    if isinstance(result, Classification):
        return classification_bundle(result)
    if isinstance(result, KeyTaxa):
        return selection_bundle(result)
    return network_bundle(result) if isinstance(result, Consensus) else overview_bundle(result)


def _with_methods(settings: dict[str, Any], methods: str | Iterable[str]) -> dict[str, Any]:
    names = methods.split(",") if isinstance(methods, str) else methods
    chosen = tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))
    by_method = {name: settings.pop(name) for name in METHODS if name in settings}
    return {**settings, "methods": chosen, "method_settings": by_method}
