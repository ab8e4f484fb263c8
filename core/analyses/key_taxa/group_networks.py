"""A consensus network for each class, on the same taxa, and whether the two differ."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.analyses.networks import (
    Consensus,
    NetworkParams,
    Plan,
    VoteParams,
    adjust,
    agreement,
    consensus_of,
    infer,
    tally_votes,
)
from core.base.analysis import Analysis, Context
from core.base.arrays import Flags, Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.folds import shuffled_labels, smallest_p_value
from core.numerics.layout import lay_out
from core.study.classes import CASE

CLASSES = ("control", "case")
SHARED = "shared"
NETWORK_TASKS = ("Controls' network", "Cases' network")


@dataclass(frozen=True)
class GroupNetworks:
    """The controls' network and the cases'.

    Attributes:
        pairs: The pairs that either reports: `source` and `target` (positions of taxa),
            `found_in` (shared, control or case), and each class's votes and sign.
        positions: One layout for both.
    """

    networks: tuple[Consensus, Consensus]
    pairs: pd.DataFrame
    positions: Floats

    def pairs_of(self, taxon: int) -> pd.DataFrame:
        """Return the pairs of the taxon at a position."""
        return self.pairs[(self.pairs["source"] == taxon) | (self.pairs["target"] == taxon)]

    @property
    def methods(self) -> list[str]:
        return shared_methods(self.networks)


def shared_methods(networks: tuple[Consensus, Consensus]) -> list[str]:
    """List the methods that voted in both classes."""
    return [name for name in networks[0].networks if name in networks[1].networks]


def class_networks(
    plan: Plan, params: NetworkParams, context: Context
) -> tuple[Consensus, Consensus]:
    """Run the plan on the controls, then on the cases."""
    case = plan.dataset.metadata[CASE].to_numpy()
    controls, cases = (
        consensus_of(
            replace(plan, dataset=_class_samples(plan.dataset, rows)),
            params,
            context.task(task, subtasks=len(plan.settings) + 1),
        )
        for rows, task in zip((~case, case), NETWORK_TASKS, strict=True)
    )
    return controls, cases


def compare(networks: tuple[Consensus, Consensus]) -> GroupNetworks:
    """Overlay the two networks."""
    ends = ["source", "target"]
    sides = [
        network.pairs.assign(
            votes=network.pairs["independent_votes"], rating=agreement(network.vote)
        )
        .set_index(ends)
        .filter(["votes", "sign", "probability", "rating"])
        .add_prefix(f"{name}_")
        for name, network in zip(CLASSES, networks, strict=True)
    ]
    pairs = pd.concat(sides, axis=1, sort=True).fillna(0).reset_index()
    ratings = np.column_stack([pairs.pop(f"{name}_rating") for name in CLASSES])
    pairs = pairs.astype({name: int for name in pairs.columns if not name.endswith("probability")})
    source, target = pairs[ends].to_numpy().T
    positions = lay_out(networks[0].dataset.n_taxa, source, target, ratings.max(axis=1, initial=0))
    control, case = (ratings > 0.5).T
    pairs.insert(2, "found_in", np.select([control & case, case], [SHARED, "case"], "control"))
    best_first = np.argsort(-ratings.sum(axis=1), kind="stable")
    reported = pairs.iloc[best_first[(control | case)[best_first]]]
    return GroupNetworks(networks, reported.reset_index(drop=True), positions)


def _class_samples(dataset: Dataset, rows: Flags) -> Dataset:
    return replace(dataset, metadata=dataset.metadata.drop(columns=CASE)).with_samples(rows)


class DifferenceParams(Params):
    settings: dict[str, dict[str, Any]]
    published: bool
    permutations: int
    unrecorded: int | None
    subjects: tuple[int, ...]


@dataclass(frozen=True)
class Difference:
    """The share of their edges that the two networks have in common, really and by chance."""

    observed: float
    shuffled: Floats
    smallest_p: float

    @property
    def p_value(self) -> float:
        return float((1 + np.sum(self.shuffled <= self.observed)) / (1 + len(self.shuffled)))


def _difference(dataset: Dataset, params: DifferenceParams, context: Context) -> Difference:
    """Shuffle the labels, keeping the class sizes, and rebuild both networks each time.

    Penalties are chosen once for each class size, on a shuffled split. They then owe nothing to
    the real labels, so the real split is just one more shuffle if the classes do not differ.
    """
    case, subjects = dataset.metadata[CASE].to_numpy(), np.array(params.subjects)
    pilot, *splits = (
        shuffled_labels(case, subjects, context.rng) for _ in range(params.permutations + 1)
    )

    def request(settings: dict[str, dict[str, Any]]) -> VoteParams:
        return VoteParams(
            settings=settings, published=params.published, unrecorded=params.unrecorded
        )

    def fixed_settings(rows: Flags) -> dict[str, dict[str, Any]]:
        samples, fixed = _class_samples(dataset, rows), {}
        samples = adjust(samples, request(params.settings), context.replicate(0)).table(samples)
        for name, settings in params.settings.items():
            path = infer(name, settings, samples, context.replicate(0)).path
            chosen = {} if path is None else {"penalty": path["penalty"][path["chosen"]].item()}
            fixed[name] = settings | chosen
        return fixed

    context.progress(0.02, "Choosing penalties")
    sides = context.map(fixed_settings, (~pilot, pilot))
    splits.insert(0, case)

    def overlap(number: int, replicate: Context) -> float:
        found = []
        for rows, settings in zip((~splits[number], splits[number]), sides, strict=True):
            votes = tally_votes(_class_samples(dataset, rows), request(settings), replicate)
            found.append(set(votes.codes(dataset.n_taxa, reported=True)))
        return len(found[0] & found[1]) / len(found[0] | found[1]) if any(found) else 1.0

    observed, *shuffled = context.repeat(overlap, len(splits), "splits")
    return Difference(observed, np.array(shuffled), smallest_p_value(case, np.array(splits[1:])))


DIFFERENCE = Analysis("network difference", _difference, DifferenceParams)
