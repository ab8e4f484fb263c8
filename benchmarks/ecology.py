"""Ecology: predictability against a plain scikit-learn loop, and what noise is taken for.

Run `python -m benchmarks.ecology [predictability] [noise]`.
"""

import sys
import time
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import taxaloom
from benchmarks.measure import study_files
from core.analyses.ecology.predictability import (
    LEAST_R2,
    environment_of,
    other_taxa,
    plan_predictability,
)
from core.analyses.ecology.settings import PredictabilityParams
from core.analyses.ecology.strata import WHOLE
from core.analyses.warm_up import warm_up
from core.numerics.folds import shuffled_labels

SAMPLED_TAXA = 100


def plain_r2(values: Any, target: Any, subjects: Any) -> float:
    folds = GroupKFold(10, shuffle=True, random_state=0)
    forest = RandomForestRegressor(random_state=0)
    return r2_score(target, cross_val_predict(forest, values, target, groups=subjects, cv=folds))


def predictability() -> None:
    data, start = taxaloom.read(*study_files("soil_wetland")), time.perf_counter()
    result = taxaloom.ecology(data, analysis="predictability", cache=False)
    ours, table = time.perf_counter() - start, result.parts[WHOLE].taxa
    samples = plan_predictability(data, PredictabilityParams()).parts[WHOLE]
    everyone, shares = np.arange(samples.n_taxa), samples.shares()
    some = np.random.default_rng(0).choice(everyone, SAMPLED_TAXA, replace=False)
    start = time.perf_counter()
    theirs = Parallel(-1)(
        delayed(plain_r2)(values, shares[:, taxon], samples.design.subjects)
        for taxon in some
        for values in (
            other_taxa(samples, taxon, np.delete(everyone, taxon)),
            environment_of(samples),
        )
    )
    plain = (time.perf_counter() - start) * samples.n_taxa / SAMPLED_TAXA
    print(
        f"{result.summary}\n{ours:.0f} s against {plain:.0f} s: {plain / ours:.0f} times as fast."
    )
    sampled = table.loc[samples.taxonomy.index[some]]
    for name, r2 in zip(
        ("from_taxa", "from_environment"), np.reshape(theirs, (-1, 2)).T, strict=True
    ):
        print(
            f"{name}, in the sample: {np.mean(sampled[name] > LEAST_R2):.1%} against "
            f"{np.mean(r2 > LEAST_R2):.1%}; mean R² {sampled[name].mean():.3f} against "
            f"{r2.mean():.3f}",
            flush=True,
        )


def noise() -> None:
    data, rng = taxaloom.read(*study_files("soil_maize")), np.random.default_rng(0)
    plants, size = data.metadata["Plant_ID"].factorize()[0], data.n_samples
    called, below_level, areas = [], [], []
    for seed in range(10):
        columns = {f"noise {n}": rng.normal(size=size) for n in range(4)}
        columns |= {f"noise by plant {n}": rng.normal(size=size)[plants] for n in range(4)}
        columns |= {f"noise class {n}": rng.choice([*"abc"], size) for n in range(2)}
        noisy = replace(data, metadata=data.metadata.assign(**columns))
        drivers = taxaloom.ecology(noisy, analysis="drivers", seed=seed, cache=False).tables[
            "drivers"
        ]
        own = drivers[drivers["property"].isin(columns)]
        called += own["significant"].tolist()
        below_level += (own["p_value"] <= 0.05).tolist()
        labels = shuffled_labels(
            data.metadata[("Compartment", "Fertilization")[seed % 2]].to_numpy(object), plants, rng
        )
        shuffled = replace(data, metadata=data.metadata.assign(y=labels))
        found = taxaloom.ecology(
            shuffled, analysis="biomarkers", treatments="y", repeats=1, cache=False
        )
        areas.append(found.tables["auc"]["auc"][1])
    print(
        f"Of {len(called)} noise columns, {sum(called)} are significant; {sum(below_level)} "
        "have p ≤ 0.05."
    )
    print(
        f"Biomarkers of shuffled labels: AUC {np.mean(areas):.3f} (sd {np.std(areas):.3f})",
        flush=True,
    )


if __name__ == "__main__":
    warm_up()
    for part in sys.argv[1:] or ("predictability", "noise"):
        {"predictability": predictability, "noise": noise}[part]()
