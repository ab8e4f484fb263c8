"""Run several methods on one table, count their votes, and describe the graphs that result."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.network import Network
from core.base.params import Params
from core.networks.layout import lay_out
from core.networks.methods import METHODS
from core.networks.topology import Topology, describe

CONSENSUS_TASK = "Consensus"


class VoteParams(Params):
    settings: dict[str, dict[str, Any]]
    scale_closeness: bool


@dataclass(frozen=True)
class Vote:
    """Every pair that any method found.

    Attributes:
        pairs: `source` and `target` (positions of taxa), `votes`, `sign`, and each method's weight
            under its name, 0 where it found no edge. The best supported pairs come first.
        by_method: The topology of each method's own network.
        by_votes: The topology of the pairs with at least so many votes.
    """

    networks: dict[str, Network]
    pairs: pd.DataFrame
    by_method: dict[str, Topology]
    by_votes: dict[int, Topology]
    positions: Floats


class MethodError(Exception):
    """One method broke down. It escapes the cache, since the cause may pass."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason


def _vote(dataset: Dataset, params: VoteParams, context: Context) -> Vote:
    networks = {
        name: _run_method(name, settings, dataset, context)
        for name, settings in params.settings.items()
    }
    task = context.task(CONSENSUS_TASK)
    task.progress(0.1, "Measuring the networks")
    pairs = count_votes(networks)
    source, target, votes = (pairs[column].to_numpy() for column in ("source", "target", "votes"))
    thresholds = range(1, len(networks) + 1)
    graphs: list[tuple[Ints, Ints]] = [(found.source, found.target) for found in networks.values()]
    graphs += [(source[votes >= least], target[votes >= least]) for least in thresholds]
    topologies = context.map(
        lambda graph: describe(dataset.taxa, *graph, scale_closeness=params.scale_closeness), graphs
    )
    task.progress(0.8, "Placing the taxa")
    positions = lay_out(dataset.n_taxa, source, target, votes / len(networks))
    task.progress(1, "Done")
    return Vote(
        networks,
        pairs,
        dict(zip(networks, topologies[: len(networks)], strict=True)),
        dict(zip(thresholds, topologies[len(networks) :], strict=True)),
        positions,
    )


VOTE = Analysis("vote", _vote, VoteParams)


def _run_method(name: str, settings: dict[str, Any], dataset: Dataset, context: Context) -> Network:
    task = context.task(METHODS[name].title)
    task.progress(0.02, "Starting")
    try:
        network = infer(name, settings, dataset, task)
    except MemoryError as error:
        task.progress(1, "Failed")
        raise MethodError(name, "it ran out of memory. Raise the minimum prevalence.") from error
    except (ArithmeticError, ValueError, RuntimeError, LookupError) as error:
        logging.getLogger(__name__).debug("%s failed", name, exc_info=True)
        task.progress(1, "Failed")
        raise MethodError(name, f"it failed ({type(error).__name__}: {error}).") from error
    task.progress(1, f"{len(network):,} edges")
    return network


def infer(name: str, settings: dict[str, Any], dataset: Dataset, context: Context) -> Network:
    """Run one method. Taxa that are all but absent get no edges.

    Within one class a taxon can be absent, and its clr then only mirrors each sample's mean.
    """
    network = context.run(METHODS[name], dataset, METHODS[name].params(**settings))
    real = (dataset.prevalence[[network.source, network.target]] >= 2).all(axis=0)
    source, target, weight = network.source[real], network.target[real], network.weight[real]
    return replace(network, source=source, target=target, weight=weight)


def majority(voters: int) -> int:
    """Return the votes that an edge needs by default."""
    return voters // 2 + 1


def count_votes(networks: dict[str, Network]) -> pd.DataFrame:
    """Overlay networks. An edge takes most voters' sign or, in a tie, the more confident side's."""
    size = len(next(iter(networks.values())).taxa)
    codes = [network.source * size + network.target for network in networks.values()]
    pairs = np.unique(np.concatenate(codes))
    weights = np.zeros((len(pairs), len(networks)))
    confidence = np.zeros_like(weights)
    for column, (network, code) in enumerate(zip(networks.values(), codes, strict=True)):
        rows = np.searchsorted(pairs, code)
        weights[rows, column] = network.weight
        # Methods weigh on different scales, so compare an edge's rank within its own network.
        confidence[rows, column] = pd.Series(np.abs(network.weight)).round(9).rank(pct=True)
    signs = np.sign(weights)
    majority = signs.sum(axis=1)
    leaning = np.where(majority != 0, majority, (signs * confidence).sum(axis=1))
    votes = np.count_nonzero(weights, axis=1)
    table = pd.DataFrame(
        {
            "source": pairs // size,
            "target": pairs % size,
            "votes": votes,
            "sign": np.where(leaning < 0, -1, 1),
            **dict(zip(networks, weights.T, strict=True)),
        }
    )
    return table.iloc[np.lexsort((-confidence.sum(axis=1), -votes))].reset_index(drop=True)
