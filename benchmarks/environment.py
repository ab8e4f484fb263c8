"""False findings and power of the environment's tests, and what assembly makes of known processes.

python -m benchmarks.environment [levels] [distances] [power] [assembly] [intervals]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import taxaloom
from benchmarks.measure import DATA
from core.analyses.ecology.assembly import ALL, NTI_LIMIT, SAME_SUBJECT
from core.base.dataset import Dataset
from core.study.distances import Distance
from tests.ecology.communities import assembled, measured_trap

DRAWS, TREES, FIRST_SEED, LEVEL, PLANTED = 100, 30, 1000, 0.05, 8
RUNNING = {"cache": False, "cores": 1}
NULLS = ("repeated", "batch", "depth")
HABITATS = {
    "few migrants": ([np.nan] * 24, {}),
    "many migrants": ([np.nan] * 24, {"migrants": 2000}),
    "selection with no signal": ([0.15] * 12 + [0.85] * 12, {"signal": False}),
    "selection": ([0.15] * 12 + [0.85] * 12, {}),
}


def rejections(study: Dataset, seed: int, **settings: Any) -> dict[str, bool]:
    """Say which tests reject. Nothing is told of the design, and the sets are the defaults."""
    settings |= RUNNING | {"permutations": 199}
    result = taxaloom.ecology(study, analysis="environment", seed=seed, **settings)
    dbrda, mantel, variance = (result.tables[n] for n in ("dbrda", "mantel", "variance"))
    p_values = {
        "db-RDA": dbrda["p_value"][0],
        "any property": dbrda["q_value"].min(),
        "Mantel": mantel["p_value"][0],
        "any Mantel": mantel["q_value"].min(),
        "partial": mantel["partial_p_value"][0],
        "any partial": mantel["partial_q_value"].min(),
        "fraction 1": variance["p_value"][0],
        "fraction 2": variance["p_value"][1],
        "any taxon": result.tables["correlations"]["q_value"].min(),
    }
    return {name: p_value <= LEVEL for name, p_value in p_values.items()}


def one_trap(kind: str, counts: pd.DataFrame, distance: str, seed: int) -> dict[str, bool]:
    """The status is the second set, so that its fraction is null too, and any batch is unnamed."""
    study = measured_trap(kind, counts, seed)
    return rejections(study, seed, distance=distance, against="status")


def means(draw: Callable[..., dict[str, Any]], count: int, *arguments: Any) -> pd.Series:
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    return pd.DataFrame(Parallel(-1)(delayed(draw)(*arguments, seed) for seed in seeds)).mean()


def show(title: str, rows: dict[Any, pd.Series]) -> None:
    print(title, pd.DataFrame(rows).T.round(3).to_string(), sep="\n", flush=True)


def gut() -> pd.DataFrame:
    return taxaloom.read(DATA / "amgut" / "counts.csv").to_frame()


def levels() -> None:
    show("Nulls", {kind: means(one_trap, 4 * DRAWS, kind, gut(), "bray-curtis") for kind in NULLS})


def distances() -> None:
    for name in get_args(Distance)[1:]:
        show(name, {kind: means(one_trap, DRAWS, kind, gut(), name) for kind in NULLS})


def one_planted(kind: str, counts: pd.DataFrame, seed: int) -> dict[str, bool]:
    """The status raises some taxa, and pH follows it. The second set is noise."""
    study = measured_trap(kind, counts, seed, PLANTED)
    study = replace(study, metadata=study.metadata.drop(columns="status"))
    return rejections(study, seed, against="moisture")


def power() -> None:
    show("Planted", {kind: means(one_planted, DRAWS // 2, kind, gut()) for kind in NULLS})


def assembly_of(study: Dataset, seed: int, **settings: Any) -> dict[str, pd.DataFrame]:
    return taxaloom.ecology(study, analysis="assembly", seed=seed, **RUNNING | settings).tables


def one_assembly(name: str, is_hard: bool, seed: int) -> dict[str, float]:
    """A hard study has three samples of each subject, at depths that differ tenfold."""
    habitats, process = HABITATS[name]
    design = {"subjects": np.arange(24) // 3, "depths": [500, 5000] * 12} if is_hard else {}
    study = assembled(seed, habitats, **process, **design)
    pairs = assembly_of(study, seed, compare="habitat", randomisations=199)["pairs"]
    pairs = pairs[pairs["kind"] != SAME_SUBJECT]
    nti, is_within = pairs["beta_nti"], pairs["kind"].str.startswith("habitat")
    return {
        "beyond ±2": (nti.abs() > NTI_LIMIT).mean(),
        "within: under −2": (nti[is_within] < -NTI_LIMIT).mean(),
        "between: over 2": (nti[~is_within] > NTI_LIMIT).mean(),
        "dispersal limitation": (pairs["process"] == "dispersal limitation").mean(),
        "drift": (pairs["process"] == "drift").mean(),
    }


def assembly() -> None:
    cases = [(name, is_hard) for name in HABITATS for is_hard in (False, True)]
    show("Shares of pairs", {case: means(one_assembly, TREES, *case) for case in cases})


def one_coverage(seed: int) -> dict[str, float]:
    """The truth is the share among 160 samples, of which each 20 make a study."""
    whole = assembled(seed, np.random.default_rng(seed).choice([0.2, 0.5], 160), taxa=200)

    def shares(study: Dataset) -> pd.DataFrame:
        table = assembly_of(study, seed, randomisations=199, adjust="none")["processes"]
        return table[table["kind"] == ALL].set_index("process")

    truth = shares(whole)["share"]
    parts = [shares(whole.with_samples(rows)) for rows in np.split(np.arange(160), 8)]
    covered = pd.concat([truth.between(own["low"], own["high"]) for own in parts], axis=1)
    return covered.mean(axis=1).where(truth > LEVEL).to_dict()


def intervals() -> None:
    show("Coverage of shares over 5%", {"20 samples": means(one_coverage, 15)})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (levels, distances, power, assembly, intervals)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
