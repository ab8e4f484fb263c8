"""How often the overview's tests reject on null studies, and how often its intervals cover.

python -m benchmarks.diversity [DRAWS]

Each study is drawn from the American Gut table, and is told nothing of its design. The traps have
one fault each. The mixed studies have subjects who drift over their visits, a batch that goes with
the outcome, and depths that go with both.
"""

import sys
from typing import get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import taxaloom
from benchmarks.measure import DATA
from core.analyses.overview.explore import overview
from core.analyses.overview.ordination import ORDINATION
from core.analyses.overview.settings import OverviewParams
from core.base.dataset import Dataset
from core.numerics.diversity import alpha_diversity
from core.runtime.runner import run
from core.study.distances import Distance
from tests.helpers import dataset_of
from tests.traps import trap
from tests.trees import with_random_tree

FIRST_SEED, SUBJECTS, LEVEL = 2000, 36, 0.05
TRAPS = ("depth", "repeated", "batch")
MIXED = ("three classes", "a number", "within subjects")


def mixed(kind: str, counts: pd.DataFrame, seed: int, effect: float | None = None) -> Dataset:
    """With an `effect`, the commonest taxon is multiplied by it in class c, and depth is random."""
    rng = np.random.default_rng([MIXED.index(kind), seed])
    person = np.repeat(np.arange(SUBJECTS), rng.integers(2, 7, SUBJECTS))
    size, values = len(person), counts.to_numpy(float)
    level = (rng.permutation(SUBJECTS) % 3)[person]
    visit = pd.Series(person).groupby(person).cumcount().to_numpy()
    if kind == "within subjects":
        level = 2 * (visit >= rng.integers(1, 3, SUBJECTS)[person])
    number = level + rng.normal(0, 0.5, SUBJECTS)[person]
    shares = values[rng.permutation(len(values))[:SUBJECTS]][person]
    drift = rng.normal(0, 0.6, shares.shape)
    for row in np.flatnonzero(visit):
        drift[row] = 0.6 * drift[row - 1] + 0.8 * drift[row]
    shares = shares * np.exp(drift)
    second = rng.random(size) < 0.25 + 0.25 * level
    shares[second] *= np.exp(
        rng.normal(0, 1.5, values.shape[1]) * (rng.random(values.shape[1]) < 0.3)
    )
    depths = rng.lognormal(9, 0.6, size) / (1 + second) / (1 + level * (effect is None))
    shares[level == 2, values.sum(axis=0).argmax()] *= effect or 1
    reads = rng.multinomial(depths.astype(int), shares / shares.sum(axis=1, keepdims=True))
    columns = {
        "status": number if kind == "a number" else np.array(list("abc"))[level],
        "diet": np.array(["plain", "rich"])[rng.permutation(SUBJECTS) % 2][person],
        "Code": [f"K{own:02}" for own in person],
        "Shelf": np.where(second, "upper", "lower"),
    }
    frames = (pd.DataFrame(reads, columns=counts.columns), pd.DataFrame(columns))
    return dataset_of(*(frame.rename(index="s{}".format) for frame in frames))


def rejections(kind: str, counts: pd.DataFrame, seed: int) -> dict[str, bool]:
    study = trap(kind, counts, seed).dataset if kind in TRAPS else mixed(kind, counts, seed)
    params = OverviewParams(
        outcome="status", terms="status:diet" if kind in MIXED else (), permutations=199
    )
    found = overview(with_random_tree(study, seed), params)
    p_values = dict(found.alpha_tests.overall[["index", "p_value"]].to_numpy())
    p_values["Shannon, any pair"] = found.alpha_tests.of("shannon")[1]["p_holm"].min()
    for distance in get_args(Distance):
        asked = found.tested.model_copy(update={"distance": distance})
        test = run(ORDINATION, found.compared, asked, seed=seed, cores=1, cache=False).permanova
        p_values |= {
            distance: test.p_value,
            f"{distance}, dispersion": test.dispersion["p_value"].iloc[0],
        }
        if distance == "bray-curtis":
            p_values["interaction"] = test.terms["p_value"].get("status:diet", np.nan)
            p_values["PERMANOVA, any pair"] = test.pairs["p_holm"].min()
    return {name: p <= LEVEL for name, p in p_values.items() if pd.notna(p)}


def coverage(kind: str, counts: pd.DataFrame, draws: int) -> pd.Series:
    """The true effect is the mean change that planting makes to the same samples."""
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + draws):
        study, plain = (mixed(kind, counts, seed, effect) for effect in (6, 1))
        found = overview(study, OverviewParams(outcome="status", thinning="none"))
        change = alpha_diversity(study).iloc[:, 2:] - alpha_diversity(plain).iloc[:, 2:]
        ends = found.alpha_tests.contrasts.query("first == 'c' and second == 'a'").set_index(
            "index"
        )
        rows.append(ends.assign(change=change[study.metadata["status"] == "c"].mean()))
    table = pd.concat(rows).loc[["shannon", "simpson", "inverse_simpson"]]
    truth = table.groupby("index")["change"].transform("mean")
    return (table["effect_low"].le(truth) & table["effect_high"].ge(truth)).groupby("index").mean()


if __name__ == "__main__":
    table = taxaloom.read(DATA / "amgut" / "counts.csv").to_frame()
    seeds = range(FIRST_SEED, FIRST_SEED + int(next(iter(sys.argv[1:]), 100)))
    rates = {}
    for name in (*TRAPS, *MIXED):
        rows = Parallel(-1)(delayed(rejections)(name, table, seed) for seed in seeds)
        rates[name] = pd.DataFrame(rows).astype(float).mean()
    print((100 * pd.DataFrame(rates)).round(1).to_string(), flush=True)
    for name in ("three classes", "within subjects"):
        print(f"Coverage, {name}:", coverage(name, table, 3 * len(seeds)).round(3).to_dict())
