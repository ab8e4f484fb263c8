"""The consensus network: the edges on which enough methods agree."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.base.analysis import Analysis, Context
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, taxa_count
from core.base.network import Network
from core.base.params import Params
from core.networks.methods import METHODS
from core.networks.plan import NetworkParams, Plan, left_out_sentences, plan_network
from core.networks.topology import CENTRALITIES, top_share
from core.networks.vote import VOTE, MethodError, Vote, VoteParams, majority
from core.preprocess.prepare import prepare


@dataclass(frozen=True, eq=False)
class Consensus:
    """Several methods' networks on one table, and the view at one threshold of agreement.

    Attributes:
        dataset: The table that the methods saw, after filtering.
        settings: The full settings of each method that voted.
        left_out: Why each other chosen method did not.
        min_votes: How many methods must agree for an edge to be reported.
    """

    dataset: Dataset
    params: NetworkParams
    settings: dict[str, Params]
    left_out: dict[str, str]
    vote: Vote
    min_votes: int
    seed: int

    def __repr__(self) -> str:
        return f"<Consensus: {self.summary}>"

    def at(self, min_votes: int) -> Self:
        """Return the same result at another threshold. Nothing is recomputed."""
        check_min_votes(min_votes, len(self.networks))
        return replace(self, min_votes=min_votes)

    @property
    def networks(self) -> dict[str, Network]:
        """Each method's own network."""
        return self.vote.networks

    @property
    def reported_pairs(self) -> pd.DataFrame:
        """The rows of `vote.pairs` that have enough votes."""
        return self.vote.pairs[self.vote.pairs["votes"] >= self.min_votes]

    @property
    def edges(self) -> pd.DataFrame:
        """One row per pair that any method found, the best supported first."""
        pairs, taxa = self.vote.pairs, self.dataset.taxonomy.index
        return pd.DataFrame(
            {
                "source": taxa[pairs["source"]],
                "target": taxa[pairs["target"]],
                "votes": pairs["votes"],
                "sign": pairs["sign"],
                **{name: (pairs[name] != 0).astype(int) for name in self.networks},
                "reported": (pairs["votes"] >= self.min_votes).astype(int),
                **{f"{name}_weight": pairs[name].where(pairs[name] != 0) for name in self.networks},
            }
        )

    @property
    def nodes(self) -> pd.DataFrame:
        """One row per taxon: its abundance, its lineage and its place in the reported network."""
        return self.dataset.taxon_table().join(self.vote.by_votes[self.min_votes].nodes)

    @property
    def adjacency(self) -> pd.DataFrame:
        """Taxa × taxa: the votes of each reported edge, and 0 elsewhere."""
        pairs, taxa = self.reported_pairs, self.dataset.taxonomy.index
        votes = np.zeros((len(taxa), len(taxa)), np.int8)
        votes[pairs["source"], pairs["target"]] = pairs["votes"]
        return pd.DataFrame(votes + votes.T, index=taxa, columns=taxa.rename(None))

    @property
    def topology(self) -> pd.DataFrame:
        """One row for each method's network, and one for the reported consensus."""
        graphs = {**self.vote.by_method, "consensus": self.vote.by_votes[self.min_votes]}
        rows = [graph.summary for graph in graphs.values()]
        return pd.DataFrame(rows, index=pd.Index(list(graphs), name="network"))

    @property
    def centralities(self) -> pd.DataFrame:
        """The five centralities of every taxon in each method's own network."""
        frames = {name: graph.nodes for name, graph in self.vote.by_method.items()}
        return pd.concat(frames, names=["method"])[list(CENTRALITIES)]

    @property
    def central_taxa(self) -> pd.DataFrame:
        """For each centrality, whether a taxon is in the top 20% under every method."""
        frames = [graph.nodes for graph in self.vote.by_method.values()]
        central = {
            name: np.all([top_share((f[name] * (f["degree"] > 0)).to_numpy()) for f in frames], 0)
            for name in CENTRALITIES
        }
        return pd.DataFrame(central, index=self.dataset.taxonomy.index)

    @property
    def overlap(self) -> pd.DataFrame:
        """How many edges each combination of methods found, and no other method."""
        found = self.vote.pairs[list(self.networks)] != 0
        return found.value_counts().rename("edges").reset_index()

    def neighbours(self, taxon: int) -> pd.DataFrame:
        """Return the reported pairs of the taxon at a position, with its partner's as `other`."""
        pairs = self.reported_pairs
        own = pairs[(pairs["source"] == taxon) | (pairs["target"] == taxon)]
        return own.assign(other=own["source"] + own["target"] - taxon)

    @property
    def notes(self) -> list[str]:
        """What was removed from the table, and which methods were left out or found nothing."""
        return [*self.dataset.notes, *self.method_notes]

    @property
    def method_notes(self) -> list[str]:
        """Which methods were left out or found nothing, and why."""
        return left_out_sentences(self.left_out) + [
            f"{METHODS[name].title} found no edges. {network.rule}"
            for name, network in self.networks.items()
            if not len(network)
        ]

    @property
    def agreement(self) -> str:
        """The threshold in words, such as "at least 3 of the 4 methods"."""
        voters = len(self.networks)
        if voters == 1:
            return METHODS[next(iter(self.networks))].title
        if self.min_votes == voters:
            return "both methods" if voters == 2 else f"all {voters} methods"
        return f"at least {self.min_votes} of the {voters} methods"

    @property
    def summary(self) -> str:
        """The reported network in one sentence, or why it is empty."""
        pairs = self.reported_pairs
        if self.vote.pairs.empty:
            return "No method found any edge: no taxa go together strongly enough in these samples."
        if pairs.empty:
            most = int(self.vote.pairs["votes"].max())
            return (
                f"No edge was found by {self.agreement}. Lower the number that must agree to "
                f"{most} to see {counted(int((self.vote.pairs['votes'] == most).sum()), 'edge')}."
            )
        connected = int(self.vote.by_votes[self.min_votes].summary["connected_taxa"])
        negative = int((pairs["sign"] < 0).sum())
        return (
            f"{counted(len(pairs), 'edge')} found by {self.agreement} "
            f"{'links' if len(pairs) == 1 else 'link'} {connected:,} of the "
            f"{taxa_count(self.dataset.n_taxa)}: {len(pairs) - negative:,} positive "
            f"and {negative:,} negative."
        )


def check_min_votes(min_votes: int, voters: int) -> None:
    """Refuse a threshold that so many voters cannot meet."""
    if min_votes not in range(1, voters + 1):
        raise InputError(
            f"With {counted(voters, 'method')} voting, the number that must agree "
            f"can be 1 to {voters}, not {min_votes}."
        )


def _consensus(dataset: Dataset, params: NetworkParams, context: Context) -> Consensus:
    prepared = prepare(dataset, params, published=params.preset == "published")
    return consensus_of(plan_network(prepared, params), params, context)


def consensus_of(plan: Plan, params: NetworkParams, context: Context) -> Consensus:
    """Carry out a plan, going on without any method that breaks down."""
    settings, left_out = dict(plan.settings), dict(plan.left_out)
    while settings:
        request = VoteParams(
            settings={name: chosen.model_dump() for name, chosen in settings.items()},
            scale_closeness=params.preset != "published",
        )
        try:
            vote = context.run(VOTE, plan.dataset, request)
        except MethodError as failure:
            left_out[failure.name] = failure.reason
            del settings[failure.name]
        else:
            least = majority(len(settings))
            return Consensus(plan.dataset, params, settings, left_out, vote, least, context.seed)
    raise InputError(" ".join(left_out_sentences(left_out)))


CONSENSUS = Analysis("consensus", _consensus, NetworkParams, cached=False)
