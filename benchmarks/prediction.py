"""Prediction: scores on real studies and on shuffled labels, and the search against a plain loop.

Run `python -m benchmarks.prediction [real] [shuffled] [search]`.
"""

import sys
import time
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import ParameterGrid

import taxaloom
from benchmarks.measure import DATA, study_files
from core.analyses.prediction.learners import GRID
from core.analyses.prediction.predictor import encoded
from core.analyses.prediction.search import validation_of
from core.analyses.prediction.validation import VALIDATION, ValidationParams
from core.analyses.warm_up import warm_up
from core.base.analysis import Analysis
from core.base.dataset import Dataset
from core.numerics.folds import shuffled_labels
from core.runtime.runner import run

SHUFFLES = 10


def potato(*ranks: str) -> Dataset:
    return taxaloom.read(*(DATA / f"potato/{name}.csv" for name in (*ranks, "metadata")))


def real() -> None:
    scab, gevers = {"outcome": "pitted_scab"}, taxaloom.read(*study_files("ibd_gevers"))
    for name, data, settings, seeds in (
        ("potato phyla", potato("phylum"), scab, 5),
        ("Baxter", taxaloom.read(*study_files("crc_baxter")), {"outcome": "srn"}, 3),
        ("Zeller", taxaloom.read(*study_files("crc_zeller")), {"outcome": "Group"}, 5),
        ("Gevers ileum", gevers, {"outcome": "diagnosis", "where": ["site=ileum"]}, 5),
        ("Gevers rectum", gevers, {"outcome": "diagnosis", "where": ["site=rectum"]}, 5),
        ("potato phyla, network", potato("phylum"), scab | {"model": "bnn"}, 1),
        ("potato orders, network", potato("order"), scab | {"model": "bnn"}, 1),
    ):
        start = time.perf_counter()
        results = [
            taxaloom.predict(data, **settings, seed=s + 1, cache=False) for s in range(seeds)
        ]
        scores = np.array([r.scores.iloc[0][["auroc", "weighted_f1"]] for r in results])
        print(
            f"{name}: AUROC {scores[:, 0].round(3)}, weighted F1 {scores[:, 1].round(3)}, "
            f"R-hat {results[0].worst_r_hat:.3f}, {(time.perf_counter() - start) / seeds:.1f} s",
            flush=True,
        )


def on_shuffles(data: Dataset, labels: Any, subjects: Any, count: int, **settings: Any) -> str:
    rng, results = np.random.default_rng(0), []
    for _ in range(count):
        metadata = data.metadata.assign(y=shuffled_labels(labels, subjects, rng))
        results.append(
            taxaloom.predict(replace(data, metadata=metadata), outcome="y", cache=False, **settings)
        )
    areas = [result.scores["auroc"].iloc[0] for result in results]
    claims = sum(result.gains["majority"][0] > 0 for result in results)
    return f"AUROC {np.mean(areas):.3f} (sd {np.std(areas):.3f}); {claims} of {count} beat chance"


def shuffled() -> None:
    data = potato("phylum")
    labels, alone = data.metadata["pitted_scab"].to_numpy(), np.arange(data.n_samples)
    print("defaults:", on_shuffles(data, labels, alone, 100), flush=True)
    for settings in (
        {"model": "forest", "augment": True, "normalisation": "rarefy", "zeros": "bayesian"},
        {"model": "auto", "diversity": True, "normalisation": "clr"},
        {"taxa": "s0"},
        {"taxa": "s1"},
        {"taxa": "s2"},
        {"taxa": "s3", "augment": True},
        {"model": "bnn", "iterations": 100},
        {"search": True},
    ):
        found = on_shuffles(data, labels, alone, SHUFFLES, folds=5, repeats=1, **settings)
        print(f"{settings}: {found}", flush=True)
    for folder, group in (("soil_maize", "Plant_ID"), ("ibd_gevers", "host_subject_id")):
        data = taxaloom.read(*study_files(folder))
        subjects = data.metadata[group].factorize()[0]
        for chosen in (group, "none"):
            found = on_shuffles(data, subjects % 2, subjects, SHUFFLES, group=chosen, repeats=1)
            print(f"{folder}, labels by subject, group {chosen}: {found}", flush=True)


def plain_fold(values: Any, labels: Any, unseen: Any) -> Any:
    """Try all 48 settings of the paper's grid, judging each out of bag as the cheapest way."""
    grid = {
        "n_estimators": GRID["trees"],
        "min_samples_split": GRID["split"],
        "min_samples_leaf": GRID["leaf"],
        "max_depth": GRID["depth"],
        "criterion": ("gini", "entropy"),
    }
    judged = {
        "class_weight": "balanced",
        "oob_score": lambda a, b: f1_score(a, b, average="weighted"),
        "random_state": 0,
    }
    forests = (
        RandomForestClassifier(**judged, **s).fit(values, labels) for s in ParameterGrid(grid)
    )
    return max(forests, key=lambda forest: forest.oob_score_).predict(unseen)


def search() -> None:
    data, start = potato("phylum", "class", "order"), time.perf_counter()
    result = taxaloom.predict(data, outcome="pitted_scab", search=True, cache=False)
    ours, plan, table = time.perf_counter() - start, result.plan, result.search.table
    print(f"{len(table)} combinations in {ours:.0f} s. {result.summary}", flush=True)
    spent, gaps = 0.0, []
    for number in np.arange(6) * 20 + np.random.default_rng(0).integers(20, size=6):
        dataset, params = validation_of(plan, plan.candidates[number])
        fold = run(VALIDATION, dataset, params, cache=False).fold[0]

        def inputs(study: Dataset, asked: ValidationParams, context: Any, fold: Any = fold) -> Any:
            for held in fold == np.unique(fold)[:, None]:
                encoding, rows, _ = encoded(study.with_samples(~held), asked.pipeline, 2, context)
                yield (
                    rows.values,
                    rows.outcome,
                    encoding.applied(study.with_samples(held), asked.pipeline),
                )

        folds = run(
            Analysis("inputs", lambda *given: list(inputs(*given)), ValidationParams),
            dataset,
            params,
            cache=False,
        )
        start = time.perf_counter()
        called = np.concatenate(Parallel(-1)(delayed(plain_fold)(*given) for given in folds))
        spent += time.perf_counter() - start
        theirs = f1_score(
            plan.target.truth[fold.argsort(kind="stable")], called, average="weighted"
        )
        gaps.append(table["weighted_f1"][number] - theirs)
    plain = spent / len(gaps) * len(table)
    print(f"The plain loop would take {plain:.0f} s: {plain / ours:.0f} times as long.")
    print(
        f"Weighted F1, ours less its: mean {np.mean(gaps):+.3f}, in size {np.abs(gaps).mean():.3f}"
    )


if __name__ == "__main__":
    warm_up()
    for part in sys.argv[1:] or ("real", "shuffled", "search"):
        {"real": real, "shuffled": shuffled, "search": search}[part]()
