"""Networks inside study designs: accuracy, false edges, calibration, and what the design costs.

python -m benchmarks.designs [known nulls fresh steady cost]

`cost` needs the release that had no design in a folder named by TAXALOOM_BASELINE.
"""

import os
import sys
from contextlib import chdir
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import taxaloom
from benchmarks.measure import DATA, api_call, study_files
from benchmarks.recovery import TEMPLATES
from core.analyses.simulation.designs import DESIGNS
from tests.helpers import ROOT, edge_set, f1
from tests.traps import dealt_out, shuffled_within

RUNNING = {"cache": False, "cores": 1}
BLIND = {"subject": "none", "adjust": "none"}
FIRST_SEED = 70_000


def known() -> None:
    rows = {}
    for folder in sorted((DATA.parent / "designs").glob("*/*/")):
        result = taxaloom.network(*folder.glob("counts.*"), *folder.glob("metadata.*"), cache=False)
        found, truth = (
            edge_set(result.network.to_frame()),
            edge_set(pd.read_csv(folder / "edges.csv")),
        )
        design, habitat = folder.name.removesuffix("_no_edges"), folder.parent.name
        rows[design, "F1" if truth else "false", habitat] = (
            f1(found, truth) if truth else len(found)
        )
        file = folder / "factor_links.csv"
        if truth and file.exists() and len(links := pd.read_csv(file)):
            moved = set(result.factors.query("reported == 1")["taxon"])
            rows[design, "links", habitat] = f1(moved, set(links["taxon"]))
    print(pd.Series(rows).unstack([1, 2]).sort_index(axis=1).round(3).to_string(), flush=True)


def nulls() -> None:
    for name, null, column in (
        ("ibd_hmp2", dealt_out, "participant_id"),
        ("crc_cohorts", shuffled_within, "study"),
        ("soil_maize", shuffled_within, "Compartment"),
    ):
        study = taxaloom.read(*study_files(name))
        broken = [null(study, column, np.random.default_rng(seed)) for seed in range(5)]
        edges = [len(taxaloom.network(own, cache=False).network) for own in broken]
        blind = len(taxaloom.network(broken[0], cache=False, **BLIND).network)
        print(f"{name}: {edges}; ignoring the design, {blind}", flush=True)


def _with_design(
    seed: int, habitat: str, design: str, samples: int, topology: str
) -> dict[str, object]:
    shape = {"degree": 0} if topology == "none" else {"topology": topology}
    made = taxaloom.simulate(TEMPLATES[habitat], design=design, samples=samples, seed=seed, **shape)
    result = taxaloom.network(made.dataset, **RUNNING)
    own, blind, sure = (
        taxaloom.score(found, made).loc["consensus"].fillna(0)
        for found in (result, taxaloom.network(made.dataset, **BLIND, **RUNNING), result.at(1, 0.9))
    )
    measure, title = ("edges", "false") if topology == "none" else ("f1", "F1")
    return {
        "design": design,
        "samples": samples,
        title: own[measure],
        f"{title}, ignoring it": blind[measure],
        "sure": sure["edges"],
        "real": sure["edges"] * sure["precision"],
    }


def fresh() -> None:
    cells = product(TEMPLATES, DESIGNS, (60, 200, 500), ("cluster", "band", "scale-free", "none"))
    jobs = (delayed(_with_design)(seed, *cell) for seed, cell in enumerate(cells, FIRST_SEED))
    table = pd.DataFrame(Parallel(-1)(jobs))
    for by, other in (("design", "samples"), ("samples", "design")):
        means = table.drop(columns=other).groupby(by).mean()
        print(means.assign(real=means["real"] / means["sure"]).round(3).to_string(), flush=True)


def _steady(seed: int, habitat: str, samples: int, topology: str) -> dict[str, object]:
    made = taxaloom.simulate(
        habitat=habitat, generator="lotka-volterra", samples=samples, topology=topology, seed=seed
    )

    def scores(**settings: object) -> pd.Series:
        return taxaloom.score(taxaloom.network(made.dataset, **settings, **RUNNING), made)["f1"]

    more = scores(preset="published", methods="mb,spring", spring={"transform": "mclr"})
    return {
        "samples": samples,
        "topology": topology,
        **scores(preset="published").rename({"consensus": "vote"}).to_dict(),
        "mb": more["mb"],
        "mclr": more["spring"],
        "default": scores()["consensus"],
    }


def steady() -> None:
    cells = product(
        ("soil", "gut"), (50, 100, 200, 600), ("cluster", "band", "scale-free", "random")
    )
    jobs = (delayed(_steady)(seed, *cell) for seed, cell in enumerate(cells, FIRST_SEED))
    table = pd.DataFrame(Parallel(-1)(jobs)).fillna(0).set_index(["samples", "topology"])
    for by in ("samples", "topology"):
        print(table.groupby(by).mean().round(3).to_string())
    lost = (table["default"] < table.drop(columns="default").max(axis=1)).groupby("samples").sum()
    print(table.mean().round(3).to_dict(), "Studies lost:", lost.to_dict(), flush=True)


def cost() -> None:
    mixed = DATA.parent / "designs/gut/subjects"
    studies = {
        name: study_files(name) for name in ("ibd_hmp2", "crc_cohorts", "crc_zeller", "soil_maize")
    }
    studies["potato orders"] = [str(DATA / f"potato/{name}.csv") for name in ("order", "metadata")]
    studies["simulated subjects"] = [
        str(f) for f in (*mixed.glob("counts.*"), *mixed.glob("metadata.*"))
    ]
    for name, files in studies.items():
        taken = []
        for folder in (os.environ["TAXALOOM_BASELINE"], ROOT):
            with chdir(folder):
                taken.append(
                    api_call(
                        files, "taxaloom.network(data, cache=False)", 1 + 2 * (name != "soil_maize")
                    )["wall"]
                )
        print(
            f"{name}: {taken[1]:.2f} s against {taken[0]:.2f} s, {taken[1] / taken[0]:.2f} times",
            flush=True,
        )


if __name__ == "__main__":
    for part in (known, nulls, fresh, steady, cost):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
