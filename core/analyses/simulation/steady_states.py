"""Communities at the steady states of a Lotka–Volterra model, which is no Gaussian copula."""

import numpy as np

from core.analyses.simulation.graphs import Pairs
from core.base.arrays import Floats

_BOTH_WAYS, _LARGEST_GAIN = 0.5, 0.85
_CAPACITY_SPREAD, _ABSENT = 0.5, 0.05
_TOLERANCE, _MOST_STEPS = 1e-6, 500


def interactions(size: int, edges: Pairs, links: Floats, rng: np.random.Generator) -> Floats:
    """Return each taxon's effect on each other, as source × target, relative to self-limitation.

    Half of the links act both ways. All are scaled so that there is one stable steady state.
    """
    way, effects = rng.random(len(links)), np.zeros((size, size))
    effects[edges] = links * (way < (1 + _BOTH_WAYS) / 2)
    effects[edges[::-1]] = links * (way > (1 - _BOTH_WAYS) / 2)
    return effects * _LARGEST_GAIN / max(float(np.linalg.norm(effects, 2)), 1e-12)


def steady_states(effects: Floats, scores: Floats, rng: np.random.Generator) -> Floats:
    """Return each sample's abundances, given its normal scores for the taxa's carrying capacities.

    A few taxa never reach a sample, and competitors may exclude others from it.
    """
    capacities, arrived = np.exp(_CAPACITY_SPREAD * scores), rng.random(scores.shape) > _ABSENT
    abundances = capacities * arrived
    for _ in range(_MOST_STEPS):
        before, abundances = abundances, (capacities + abundances @ effects).clip(0) * arrived
        if np.abs(abundances - before).max() < _TOLERANCE:
            break
    return abundances
