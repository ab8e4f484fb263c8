"""The voters' tally, with each graph described and the taxa laid out."""

from dataclasses import dataclass, replace

import numpy as np

from core.analyses.networks.cut import Cut
from core.analyses.networks.factor_links import factor_links
from core.analyses.networks.factors import Factors
from core.analyses.networks.tally import CONSENSUS_TASK, Tally, VoteParams, adjust, tally_votes
from core.analyses.networks.voters import blocs
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.numerics.layout import lay_out
from core.numerics.topology import Topology, describe


@dataclass(frozen=True)
class Vote(Tally):
    """A tally that is ready to show.

    Attributes:
        by_method: The topology of each voter's own network.
        by_cut: The topology at the preset's cut and, if that is by votes, at the others.
    """

    by_method: dict[str, Topology]
    by_cut: dict[Cut, Topology]
    positions: Floats
    factors: Factors


def agreement(found: Tally) -> Floats:
    """Rate each pair from 0 to 1, so that just the reported ones are above a half."""
    pairs = found.pairs
    rating = pairs.get("probability", pairs["independent_votes"] / len(blocs(found.networks)))
    return np.where(found.cut.keeps(pairs), np.maximum(rating, 0.6), np.minimum(rating, 0.5))


def _vote(dataset: Dataset, params: VoteParams, context: Context) -> Vote:
    adjustment = adjust(dataset, params, context)
    found = tally_votes(dataset, params, context, adjustment)
    networks, pairs = found.networks, found.pairs
    task = context.task(CONSENSUS_TASK)
    task.progress(0.6, "Measuring the networks")
    source, target = pairs[["source", "target"]].to_numpy().T
    cuts = [Cut(n + 1) for n in range(len(blocs(networks)))] if params.published else [found.cut]
    graphs: list[tuple[Ints, Ints]] = [(own.source, own.target) for own in networks.values()]
    graphs += [(source[cut.keeps(pairs)], target[cut.keeps(pairs)]) for cut in cuts]
    topologies = context.map(
        lambda graph: describe(dataset.taxa, *graph, scale_closeness=not params.published), graphs
    )
    task.progress(0.9, "Placing the taxa")
    by_cut = dict(zip(cuts, topologies[len(networks) :], strict=True))
    modules = by_cut[found.cut].nodes["module"].to_numpy()
    positions = lay_out(dataset.n_taxa, source, target, agreement(found), modules)
    reported = found.cut.keeps(pairs)
    links = factor_links(dataset, adjustment, source[reported], target[reported])
    design = replace(dataset.design, roles={}, sentences=())  # another user may get this result
    task.progress(1, "Done")
    return Vote(
        networks,
        pairs,
        found.cut,
        dict(zip(networks, topologies[: len(networks)], strict=True)),
        by_cut,
        positions,
        Factors(design, adjustment.scores.astype(np.float32), adjustment.removal, links),
    )


VOTE = Analysis("vote", _vote, VoteParams)
