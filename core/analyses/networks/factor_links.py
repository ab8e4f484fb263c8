"""Which taxa each recorded factor moves directly."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from core.analyses.networks.adjustment import Adjustment
from core.base.arrays import Flags, Floats, Ints
from core.base.dataset import Dataset
from core.numerics.false_discovery import q_values
from core.numerics.linear_models import group_sums, orthonormal, residuals, standardised
from core.numerics.normal_scores import scaled_reads
from core.study.conditions import as_text, is_measurement
from core.study.design.subjects import FEWEST_UNITS
from core.study.groups import likely_control

RATE = 0.05
COLUMNS = ["column", "taxon", "sign", "reported", "class", "explained", "q_value"]
_STILL_MOVED = 0.05


def factor_links(
    dataset: Dataset, adjustment: Adjustment, source: Ints, target: Ints
) -> pd.DataFrame:
    """Test each factor against each taxon, given the other factors. `taxon` is a position.

    A link is reported if the taxon's neighbours that the factor moves more do not explain it.
    """
    design, removal = dataset.design, adjustment.removal
    scores = removal.whitened(standardised(adjustment.scores))
    errors = residuals(scores, removal.basis)
    freedom = max(dataset.n_samples - removal.basis.shape[1], 1)
    tables = []
    for name, terms in design.factors.items():
        others = [np.ones((len(terms), 1)), *(t for n, t in design.factors.items() if n != name)]
        own = orthonormal(removal.whitened(terms), orthonormal(removal.whitened(np.hstack(others))))
        if not (count := own.shape[1]):
            continue
        variance = np.square(errors).sum(axis=0) / freedom + 1e-12
        if design.has_repeats and design.n_subjects >= FEWEST_UNITS:
            sums = [group_sums(errors * term[:, None], design.subjects) for term in own.T]
            variance = np.maximum(variance, np.square(sums).sum(axis=(0, 1)) / count)
        effects = _beyond_the_common_shift(own.T @ scores, variance, dataset)
        squares = np.square(effects).sum(axis=0)
        q_value = q_values(fdtrc(count, freedom, squares / count / variance))
        is_moved = q_value <= RATE
        is_direct = _unexplained(effects, errors, variance, is_moved, source, target)
        table = {
            "column": name,
            "taxon": np.arange(dataset.n_taxa),
            "reported": (is_moved & is_direct).astype(int),
            "explained": squares / (squares + variance * freedom),
            "q_value": q_value,
            **_directions(dataset.metadata[name], own @ effects),
        }
        tables.append(pd.DataFrame(table)[COLUMNS].sort_values("explained", ascending=False))
    return pd.concat(tables or [pd.DataFrame(columns=COLUMNS)], ignore_index=True)


def _beyond_the_common_shift(effects: Floats, variance: Floats, dataset: Dataset) -> Floats:
    """When some taxa rise, the rest all fall by one fold. That fold is the commonest effect."""
    logs = np.log(pd.DataFrame(dataset.transformed(scaled_reads)).where(dataset.values > 0))
    response = 1 / logs.std().fillna(1).clip(lower=0.2).to_numpy()
    response *= np.sqrt(dataset.prevalence / dataset.n_samples)
    for table in np.unique(dataset.table_of):
        own = response * (dataset.table_of == table)
        shift = np.median(effects[:, own > 0] / own[own > 0], axis=1, keepdims=True)
        for _ in range(20):
            misfit = np.square(effects - shift * own).mean(axis=0) / variance
            weights = own / variance * (np.exp(-misfit / 4) + 1e-9)
            shift = effects @ weights[:, None] / (own @ weights)
        effects = effects - shift * own
    return effects


def _unexplained(
    effects: Floats, errors: Floats, variance: Floats, is_moved: Flags, source: Ints, target: Ints
) -> Flags:
    """Mark the taxa whose effect is not just what more strongly moved neighbours pass on."""
    strength = np.square(effects).sum(axis=0) / variance
    is_direct, count = np.ones(len(is_moved), bool), len(effects)
    for taxon in np.flatnonzero(is_moved):
        near = np.append(target[source == taxon], source[target == taxon])
        near = near[strength[near] > strength[taxon]]
        if len(near):
            slopes = np.linalg.lstsq(errors[:, near], errors[:, taxon])[0]
            left = np.square(effects[:, taxon] - effects[:, near] @ slopes).sum()
            kept = np.var(errors[:, taxon] - errors[:, near] @ slopes) / np.var(errors[:, taxon])
            f = left / count / (variance[taxon] * kept + 1e-12)
            is_direct[taxon] = fdtrc(count, len(errors), f) <= _STILL_MOVED
    return is_direct


def _directions(column: pd.Series, fitted: Floats) -> dict[str, object]:
    """A sign is along a number, or in the class that differs most. Of two, that is the cases."""
    if is_measurement(column):
        trend = (column.rank() - column.rank().mean()).fillna(0).to_numpy() @ fitted
        return {"sign": np.where(trend < 0, -1, 1), "class": ""}
    means = pd.DataFrame(fitted).groupby(as_text(column).to_numpy()).mean()
    means -= means.mean()
    if len(means) == 2:
        means = means.drop(likely_control(means.index.tolist()))
    furthest = means.abs().to_numpy().argmax(axis=0)
    extreme = means.to_numpy()[furthest, np.arange(len(furthest))]
    return {"sign": np.where(extreme < 0, -1, 1), "class": means.index[furthest]}
