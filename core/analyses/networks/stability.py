"""The paper's robustness study: how much each network changes when subjects are left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.networks.tally import Tally, VoteParams, tally_votes
from core.analyses.networks.vote import VOTE
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.recovery import edge_f1

STABILITY_TASK = "Stability"
CONSENSUS_NAME = "consensus"
SHARE = 0.7


class StabilityParams(Params):
    vote: VoteParams
    subsamples: int


@dataclass(frozen=True)
class Stability:
    """The networks of random parts of the subjects, against those of all samples.

    Attributes:
        f_scores: One row per subsample; one column per method, and one for the consensus.
        frequency: For each of the vote's pairs, the share of subsamples that reported it.
    """

    f_scores: pd.DataFrame
    frequency: Floats


def _stability(dataset: Dataset, params: StabilityParams, context: Context) -> Stability:
    def edges(found: Tally) -> dict[str, Ints]:
        own = {name: found.networks[name].codes for name in params.vote.settings}
        return own | {CONSENSUS_NAME: found.codes(dataset.n_taxa, reported=True).to_numpy()}

    vote, task = context.run(VOTE, dataset, params.vote), context.task(STABILITY_TASK)
    whole, pairs = edges(vote), vote.codes(dataset.n_taxa).to_numpy()

    def repeat(_number: int, replicate: Context) -> tuple[dict[str, float], Ints]:
        design = dataset.design
        drawn = replicate.rng.permutation(design.n_subjects)[: round(SHARE * design.n_subjects)]
        samples = dataset.with_samples(np.isin(design.subjects, drawn))
        part = edges(tally_votes(samples, params.vote, replicate))
        scores = {name: edge_f1(part[name], whole[name]) for name in whole}
        return scores, np.flatnonzero(np.isin(pairs, part[CONSENSUS_NAME]))

    scores, reported = zip(*task.repeat(repeat, params.subsamples, "subsamples"), strict=True)
    task.progress(1, "Done")
    return Stability(
        pd.DataFrame(list(scores), pd.RangeIndex(1, params.subsamples + 1, name="subsample")),
        np.bincount(np.concatenate(reported), minlength=len(pairs)) / params.subsamples,
    )


STABILITY = Analysis("stability", _stability, StabilityParams)
