"""t-SNE beside PCoA, and how faithfully each draws the distances."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist, squareform
from threadpoolctl import threadpool_limits

from core.base.analysis import Context
from core.base.arrays import Floats

_PERPLEXITY_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
_HIGHEST_PERPLEXITY, _NEIGHBOURHOOD, _SHEPARD_PAIRS = 150, 0.1, 4000


@dataclass(frozen=True)
class Embedding:
    """Samples on two axes.

    Attributes:
        explained: Of the standardised distances' variance: by both axes, then each one's part.
        locality: The share of a sample's nearest tenth that are still so on the map.
        shepard: Some pairs' true and drawn distances.
    """

    coordinates: Floats
    explained: tuple[float, float, float]
    locality: float
    shepard: Floats

    @classmethod
    def judged(cls, coordinates: Floats, distances: Floats) -> Self:
        pairs = np.triu_indices(len(distances), 1)
        drawn = squareform(pdist(coordinates))
        both = max(0.0, 2 * float(np.corrcoef(distances[pairs], drawn[pairs])[0, 1]) - 1)
        first, second = (both * coordinates.var(axis=0) / coordinates.var(axis=0).sum()).tolist()
        nearest = max(2, round(_NEIGHBOURHOOD * len(distances)))
        itself = np.diag(np.full(len(distances), np.inf))
        before, after = (
            (d + itself).argsort(axis=1).argsort(axis=1) < nearest for d in (distances, drawn)
        )
        shown = np.random.default_rng(0).permutation(len(pairs[0]))[:_SHEPARD_PAIRS]
        shepard = np.column_stack([distances[pairs][shown], drawn[pairs][shown]])
        return cls(
            coordinates,
            (both, first, second),
            float((before & after).sum() / before.sum()),
            shepard,
        )


def best_tsne(
    distances: Floats, start: Floats, perplexity: float | None, context: Context
) -> tuple[Embedding, float]:
    """Keep the perplexity that explains most. The axes are rotated by PCA, and span −1 to 1."""
    from sklearn.manifold import TSNE  # slow to import

    size = len(distances)
    usual = {
        max(2, round(share * min(size, _HIGHEST_PERPLEXITY / 0.9))) for share in _PERPLEXITY_SHARES
    }
    perplexities = [min(perplexity, size - 1)] if perplexity else sorted(usual)

    def embed(perplexity: float) -> Embedding:
        method = "exact" if size <= 200 else "barnes_hut"
        tsne = TSNE(
            perplexity=perplexity,
            metric="precomputed",
            init=1e-4 * start / start[:, 0].std(),
            method=method,
            max_iter=750,
        )
        with threadpool_limits(1, "openmp"):
            points = tsne.fit_transform(distances.copy()).astype(float)
        points -= points.mean(axis=0)
        points = points @ np.linalg.svd(points, full_matrices=False)[2].T
        return Embedding.judged(
            points * np.where((points * start).sum(axis=0) < 0, -1, 1), distances
        )

    best, chosen = max(
        zip(context.map(embed, perplexities), perplexities, strict=True),
        key=lambda found: found[0].explained[0],
    )
    low, span = best.coordinates.min(axis=0), np.maximum(np.ptp(best.coordinates, axis=0), 1e-12)
    return Embedding(
        2 * (best.coordinates - low) / span - 1, best.explained, best.locality, best.shepard
    ), chosen
