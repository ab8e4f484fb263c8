"""The commands under `ecology`."""

from collections.abc import Iterator

import numpy as np

from core.analyses.command import Command
from core.analyses.ecology.analyses import ECOLOGY, Ecology
from core.analyses.ecology.report.bundle import ecology_bundle
from core.base.dataset import Dataset
from core.numerics.mantel import Mantel
from core.numerics.shapley import shap_values
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees
from core.numerics.turnover import NearestTaxa


def _warm_up(_study: Dataset) -> Iterator[object]:
    pair, rng = np.eye(2), np.random.default_rng(0)
    yield shap_values(Trees.grown(RankedColumns.of(pair), pair, pair + 1, Growth(2), rng), pair)
    yield Mantel(1 - pair, [pair])
    yield NearestTaxa.of(pair, np.array([-1, 0, 0]), np.ones(3), np.array([1, 2])).beta_mntd()


COMMANDS = [
    Command(
        method.command,
        group="Explain what shapes a community, in the whole study or in each of its strata.",
        function="ecology",
        about=method.about,
        example='ecology(study, analysis="neutral", by="site").tables["fit"]',
        params=method.params,
        analysis=method.analysis,
        result=Ecology,
        bundle=ecology_bundle,
        warm_up=_warm_up,
    )
    for method in ECOLOGY.values()
]
