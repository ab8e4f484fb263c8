"""Test each taxon for a difference between the classes."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.base.analysis import Analysis, Context
from core.base.arrays import Flags, Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.false_discovery import q_values
from core.numerics.two_groups import Comparison
from core.study.classes import CASE

_REFERENCE_SHARE, _BLOOM = 0.8, 0.25


def _associate(dataset: Dataset, _params: Params, context: Context) -> pd.DataFrame:
    context.progress(0.1, "Shuffling labels")
    case, shares = dataset.metadata[CASE].to_numpy(), dataset.shares()
    table = compare_classes(dataset, case, context.rng)
    p_values = table["p_value"].to_numpy()
    # Each discovery lowers the bar for the next, and a bloom is one for certain.
    is_other = np.abs(shares[case].mean(axis=0) - shares[~case].mean(axis=0)) < _BLOOM
    found = q_values(p_values)
    found[is_other] = q_values(p_values[is_other])
    return table.assign(q_value=found)


ASSOCIATION = Analysis("association", _associate, Params)


def compare_classes(dataset: Dataset, case: Flags, rng: np.random.Generator) -> pd.DataFrame:
    """Return each taxon's `effect` (log2 of cases over controls) and `p_value`, by the design."""

    def compare(values: Floats) -> Comparison:
        return Comparison(values, case, dataset.design.subjects, dataset.design.terms)

    def normalise(values: Floats) -> Floats:
        # The taxa that differ most would drag the sizes along, and so make the others differ.
        scores = _scores(values / _sizes(values))
        shift = np.abs(compare(scores).differences()) / (scores.std(axis=0) + 1e-12)
        return values / _sizes(values[:, shift <= np.quantile(shift, _REFERENCE_SHARE)], values)

    if not compare(np.zeros((len(case), 1))).information:
        return pd.DataFrame({"effect": 0.0, "p_value": 1.0}, dataset.taxonomy.index)
    abundance = dataset.transformed(normalise)
    scores = _scores(abundance)
    comparison = compare(scores)
    effects = comparison.differences() * _log2_per_score(abundance, scores)
    return pd.DataFrame(
        {"effect": effects, "p_value": comparison.p_values(rng)}, dataset.taxonomy.index
    )


def _log2_per_score(abundance: Floats, scores: Floats) -> Floats:
    """Put the tested difference on the scale of folds, by a slope that outliers cannot swing.

    An effect then has its test's sign. For log-normal values it is the difference in mean logs.
    """
    floor = abundance.min(axis=0, where=abundance > 0, initial=abundance.max()) / 2
    logs = np.log2(np.maximum(abundance, floor))
    weights = np.exp(-np.square(scores / (scores.std(axis=0) + 1e-12)) / 4)
    centred = scores - np.average(scores, axis=0, weights=weights)
    slopes = (weights * centred * logs).sum(axis=0) / ((weights * centred**2).sum(axis=0) + 1e-12)
    return np.abs(slopes)


def _sizes(reference: Floats, whole: Floats | None = None) -> Floats:
    """Return each sample's median ratio to the typical share, over the taxa that it holds.

    A sample with none of the reference taxa falls back on its total.
    """
    totals = (reference if whole is None else whole).sum(axis=1)
    totals = np.where(totals > 0, totals, 1)
    log_shares = np.log(pd.DataFrame(reference / totals[:, None]).where(reference > 0))
    ratios = pd.DataFrame(log_shares - log_shares.mean(axis=0)).median(axis=1).fillna(0)
    return (totals * np.exp(ratios.to_numpy()))[:, None]


def _scores(abundance: Floats) -> Floats:
    """Add normal scores among all samples to those among the samples that hold the taxon.

    The first notice presence. The second keep a rare taxon's change from drowning in its zeros.
    """
    frame = pd.DataFrame(abundance)
    parts = (frame, frame.where(frame > 0))
    return np.sum([np.nan_to_num(ndtri((p.rank() - 0.5) / p.count())) for p in parts], axis=0)
