"""False findings and power, on fresh draws of each trap from the American Gut table.

python -m benchmarks.traps [DRAWS]
"""

import sys

import pandas as pd
from joblib import Parallel, delayed

import taxaloom
from benchmarks.measure import DATA
from tests.traps import TOLD, TRAPS, key_taxa, trap

PLANTED, FIRST_SEED = 8, 1000
RUNNING = {"cache": False, "cores": 1}


def one_draw(kind: str, counts: pd.DataFrame, seed: int) -> dict[str, object]:
    null, planted = trap(kind, counts, seed).dataset, trap(kind, counts, seed, PLANTED)
    found = key_taxa(null, seed)
    row = {
        "trap": kind,
        "any false key taxon": bool(found - {"Bloom"}),
        "planted and found": len(key_taxa(planted.dataset, seed) & planted.real) / PLANTED,
        "found when told": len(key_taxa(planted.dataset, seed, **TOLD.get(kind, {})) & planted.real)
        / PLANTED,
    }
    if kind == "bloom":
        return row | {"bloom found": "Bloom" in found}
    test = taxaloom.explore(null, outcome="status", seed=seed, **RUNNING).ordination.permanova
    model = taxaloom.predict(null, outcome="status", folds=5, repeats=1, seed=seed, **RUNNING)
    return row | {
        "PERMANOVA p < 0.05": test.p_value < 0.05,
        "beats chance": model.gains["majority"][0] > 0,
        "AUROC": model.scores["auroc"].iloc[0],
    }


if __name__ == "__main__":
    table = taxaloom.read(DATA / "amgut" / "counts.csv").to_frame()
    seeds = range(FIRST_SEED, FIRST_SEED + int(next(iter(sys.argv[1:]), 100)))
    for name in TRAPS:
        rows = Parallel(-1)(delayed(one_draw)(name, table, seed) for seed in seeds)
        print(name, pd.DataFrame(rows).drop(columns="trap").mean().round(3).to_dict(), flush=True)
