"""How closely a found network matches a true one."""

import numpy as np
import rustworkx as rx
from scipy.spatial.distance import jensenshannon

from core.base.arrays import Floats, Ints
from core.base.network import Network
from core.numerics.paths import path_sums
from core.numerics.topology import plain_graph

_BETWEENNESS_BINS = 10


def edge_f1(found: Ints, wanted: Ints) -> float:
    """Compare two lists of `Network.codes`. Two empty networks agree."""
    total = len(found) + len(wanted)
    return 2 * len(np.intersect1d(found, wanted)) / total if total else 1.0


def recovery_scores(found: Network, ranked: Network, truth: Network) -> dict[str, float]:
    """Score networks on the same taxa. What is undefined, such as recall of no edges, is NaN.

    Args:
        ranked: Pairs ordered by the size of their weights, for the areas under curves. All other
            pairs tie in last place.
    """
    size, right = len(truth.taxa), int(np.isin(found.codes, truth.codes).sum())
    scores = {
        "edges": len(found),
        "precision": right / len(found) if len(found) else np.nan,
        "recall": right / len(truth) if len(truth) else np.nan,
        "f1": edge_f1(found.codes, truth.codes) if len(truth) else np.nan,
        **_areas(ranked, truth, size * (size - 1) // 2),
        "hamming": len(found) + len(truth) - 2 * right,
    }
    ours, theirs = _distributions(found), _distributions(truth)
    return scores | {f"{name}_divergence": _divergence(ours[name], theirs[name]) for name in ours}


def _areas(ranked: Network, truth: Network, pairs: int) -> dict[str, float]:
    from sklearn.metrics import average_precision_score, roc_auc_score  # slow to import

    if not 0 < len(truth) < pairs:
        return {"auprc": np.nan, "auroc": np.nan}
    real = np.isin(ranked.codes, truth.codes)
    missed = len(truth) - real.sum()
    curve = (np.append(real, [True, False]), np.append(np.abs(ranked.weight), [-1, -1]))
    counts = np.append(np.ones(len(real)), [missed, pairs - len(real) - missed])
    return {
        "auprc": average_precision_score(*curve, sample_weight=counts),
        "auroc": roc_auc_score(*curve, sample_weight=counts),
    }


def _distributions(network: Network) -> dict[str, Ints]:
    """Return whole numbers: degrees, betweenness in tenths of its log range, and path lengths."""
    size = len(network.taxa)
    steps = rx.distance_matrix(plain_graph(network.source, network.target, size))  # 0: no path
    betweenness: Floats = np.log1p(path_sums(size, network.source, network.target)[0])
    return {
        "degree": network.degrees,
        "betweenness": np.ceil(_BETWEENNESS_BINS * betweenness / np.log(size**2 / 2)).astype(int),
        "path_length": steps[np.triu_indices(size, 1)].astype(int),
    }


def _divergence(first: Ints, second: Ints) -> float:
    """Return Jensen and Shannon's, from 0 to 1. Kullback and Leibler's is infinite at any gap."""
    length = max(first.max(), second.max()) + 1
    ours, theirs = (np.bincount(values, minlength=length) for values in (first, second))
    return float(jensenshannon(ours, theirs, base=2) ** 2)
