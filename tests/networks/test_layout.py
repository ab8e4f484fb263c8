import numpy as np
from scipy.spatial.distance import cdist

from core.numerics.layout import lay_out


def test_a_large_network_falls_into_a_region_for_each_module():
    rng, size = np.random.default_rng(0), 400
    modules = np.arange(size) % 8
    source = rng.integers(size, size=1600)
    within = (source + 8 * rng.integers(1, 50, len(source))) % size
    target = np.where(
        rng.random(len(source)) < 0.55, within, (within + rng.integers(1, 8, 1600)) % size
    )

    def beside_their_own(known):
        places = lay_out(size, source, target, np.ones(len(source)), known)
        nearest = cdist(places, places).argsort(axis=1)[:, 1]
        return np.mean(modules[nearest] == modules)

    assert beside_their_own(modules) > 0.85 > beside_their_own(None)
