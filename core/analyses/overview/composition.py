"""The most abundant taxa's shares: of each sample, of each group, and clustered for a heat map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.numerics.linear_models import standardised

OTHER_TAXA = "All others"
TAXA_IN_BARS, _TAXA_IN_MAP, _SAMPLES_IN_MAP = 10, 30, 400


@dataclass(frozen=True)
class Clustered:
    """Shares, as samples × taxa, in the order of two trees, whose branches are lines to draw."""

    shares: pd.DataFrame
    floor: float
    sample_tree: Floats
    taxon_tree: Floats


def top_shares(dataset: Dataset, count: int) -> pd.DataFrame:
    top = np.argsort(-dataset.mean_shares, kind="stable")[:count]
    shares = dataset.with_taxa(top).shares() / len(dataset.tables)
    return pd.DataFrame(shares, dataset.metadata.index, [dataset.labels[i] for i in top])


def sample_composition(dataset: Dataset) -> pd.DataFrame:
    frame = top_shares(dataset, TAXA_IN_BARS)
    if dataset.n_taxa > TAXA_IN_BARS:
        frame[OTHER_TAXA] = (1 - frame.sum(axis=1)).clip(lower=0)
    return frame


def group_composition(shares: pd.DataFrame, groups: pd.Series, subjects: Ints) -> pd.DataFrame:
    """Average within each subject first, so that one who gave many samples counts once."""
    return shares.groupby([groups, subjects]).mean().groupby(level=0).mean().rename_axis("group")


def clustered(dataset: Dataset) -> Clustered:
    """Join samples, and taxa, by Ward's method on log shares. A large study gives some samples."""
    rows = np.unique(np.linspace(0, dataset.n_samples - 1, _SAMPLES_IN_MAP).round().astype(int))
    shares = top_shares(dataset, _TAXA_IN_MAP).iloc[rows]
    floor = max(float(shares[shares > 0].min().min()), 1e-4)
    logs = np.log10(shares.to_numpy().clip(floor))
    (samples, sample_tree), (taxa, taxon_tree) = _tree(logs), _tree(standardised(logs).T)
    return Clustered(shares.iloc[samples, taxa], floor, sample_tree, taxon_tree)


def _tree(rows: Floats) -> tuple[list[int], Floats]:
    """Return the leaves' order, and the branches as 2 × points (place, height), parted by NaN."""
    from scipy.cluster.hierarchy import dendrogram, linkage  # slow to import

    if len(rows) < 2:
        return [0], np.empty((2, 0))
    tree = dendrogram(linkage(rows, "ward"), no_plot=True)
    corners = np.array([np.array(tree["icoord"]) / 10 - 0.5, tree["dcoord"]])
    return tree["leaves"] or [], np.pad(
        corners, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan
    ).reshape(2, -1)
