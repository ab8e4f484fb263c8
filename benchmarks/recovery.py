"""The default network against each published method, on simulations that it was not fitted to.

python -m benchmarks.recovery
"""

from itertools import product
from typing import get_args

import pandas as pd
from joblib import Parallel, delayed

import taxaloom
from benchmarks.measure import DATA
from core.analyses.simulation.counts import CountModel
from core.analyses.simulation.graphs import Topology

TEMPLATES = {"soil": DATA / "potato" / "class.csv", "gut": DATA / "amgut" / "counts.csv"}
SIZES = (50, 90, 200, 1000)
FIRST_SEED = 90_000


def one_study(
    seed: int, habitat: str, samples: int, topology: str, counts: str
) -> dict[str, object]:
    shape = {"topology": topology} if topology != "none" else {"degree": 0}
    made = taxaloom.simulate(TEMPLATES[habitat], samples=samples, counts=counts, seed=seed, **shape)

    def infer(**settings: object) -> taxaloom.Consensus:
        return taxaloom.network(made.dataset, cache=False, cores=1, **settings)

    default = infer()
    measure = "f1" if topology != "none" else "edges"
    found = taxaloom.score(infer(preset="published"), made)[measure].rename({"consensus": "vote"})
    more = infer(preset="published", methods="mb,spring", spring={"transform": "mclr"})
    mb, mclr = taxaloom.score(more, made)[measure][["mb", "spring"]]
    sure = taxaloom.score(default.at(min_probability=0.9), made).loc["consensus"].fillna(0)
    return {
        "habitat": habitat,
        "samples": samples,
        "topology": topology,
        "counts": counts,
        **found.to_dict(),
        "mb": mb,
        "mclr": mclr,
        "default": taxaloom.score(default, made)[measure]["consensus"],
        "sure": sure["edges"],
        "sure_and_real": sure["edges"] * sure["precision"],
    }


def known_networks() -> None:
    rows = {}
    for folder in sorted((DATA.parent / "truth").glob("*/*/")):
        truth = {frozenset(edge) for edge in pd.read_csv(folder / "edges.csv").to_numpy().tolist()}
        for preset in ("published", "recommended"):
            result = taxaloom.network(folder / "counts.csv", preset=preset, cache=False)
            for name, network in (result.networks | {"consensus": result.network}).items():
                found = set(map(frozenset, network.to_frame()[["source", "target"]].to_numpy()))
                score = 2 * len(found & truth) / (len(found) + len(truth)) if truth else len(found)
                rows[preset, name, "F1" if truth else folder.parent.name, str(folder)] = score
    print(pd.Series(rows).groupby(level=[0, 1, 2]).mean().unstack().round(3), flush=True)


def fresh_simulations() -> None:
    designs = product(TEMPLATES, SIZES, (*get_args(Topology), "none"), get_args(CountModel))
    table = pd.DataFrame(
        Parallel(-1)(delayed(one_study)(seed, *d) for seed, d in enumerate(designs, FIRST_SEED))
    )
    methods = ["cmimn", "sparcc", "glasso", "mb", "spring", "mclr"]
    columns, real = [*methods, "vote", "default"], table[table["topology"] != "none"]
    lost = real["default"] < real[methods].max(axis=1)
    for by in ("samples", "topology", "counts", "habitat"):
        scores = real.groupby(by)[columns].mean().assign(lost=lost.groupby(real[by]).sum())
        print(scores.round(3).to_string(), end="\n\n")
    print(
        "Edges in noise",
        table.drop(real.index).groupby("samples")[columns].mean().round(1),
        sep="\n",
    )
    sure = table.groupby("samples")[["sure", "sure_and_real"]].sum()
    print(
        "Probability 0.9 or more", sure.assign(share=sure["sure_and_real"] / sure["sure"]), sep="\n"
    )
    cells = real.groupby(["samples", "topology"])[columns].mean()
    print("Losses", cells[cells["default"] < cells[methods].max(axis=1)].round(3), sep="\n")


if __name__ == "__main__":
    known_networks()
    fresh_simulations()
