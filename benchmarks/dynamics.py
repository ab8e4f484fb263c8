"""Time series: speed against a loop over pairs, recovery of simulated arrows, and false alarms.

Run `python -m benchmarks.dynamics [pairs] [recovery] [independent]`.
"""

import sys
import time
from itertools import combinations, permutations

import numpy as np
import pandas as pd

import taxaloom
from benchmarks.measure import seconds, study_files
from benchmarks.plain_pairs import plain_granger, plain_similarity
from core.analyses.time_series.granger import baseline_terms, granger_statistics, lag_table
from core.analyses.time_series.local_similarity import local_similarity, standard_scores
from core.analyses.warm_up import warm_up
from tests.time_series.studies import independent_series, series_study


def pairs() -> None:
    data = taxaloom.read(*study_files("ts_david"))
    asked = {"time": "day", "methods": "lsa,granger", "most_taxa": 100, "cache": False}
    result = taxaloom.dynamics(data, **asked)
    whole, series = seconds(lambda: taxaloom.dynamics(data, **asked)), result.series
    rows, bounds = series.lagged(1), np.append(np.flatnonzero(~series.has_lag), len(series.times))
    start = time.perf_counter()
    scores, basis = standard_scores(series), baseline_terms(series, rows)
    similarity = local_similarity(scores, bounds, 3)[0]
    granger_statistics(lag_table(series, rows, 1, basis), len(rows) - basis.shape[1])
    ours, start = time.perf_counter() - start, time.perf_counter()
    lists, subjects = scores.T.tolist(), np.eye(2)[series.subjects[rows]]
    gap = max(
        abs(plain_similarity(lists[a], lists[b], bounds.tolist(), 3) - similarity[a, b])
        for a, b in combinations(range(100), 2)
    )
    f = result.arrows["granger"].details["f"]
    f_gap = max(
        abs(plain_granger(*series.logs.T[[a, b]], rows, subjects, 1) - f[a, b])
        for a, b in permutations(range(100), 2)
    )
    plain = time.perf_counter() - start
    print(f"Statistics: {ours:.3f} s against {plain:.1f} s, {plain / ours:.0f} times as fast.")
    print(
        f"The whole analysis, with surrogates and forecasts: {whole:.2f} s ({plain / whole:.0f} "
        "times)."
    )
    print(f"Largest differences: similarity {gap:.1e}, F {f_gap:.1e}", flush=True)


def recovery() -> None:
    for settings in ({}, {"noise": 0.05}, {"noise": 0.1, "error": 0.2}):
        trials = [
            taxaloom.simulate_series(evaluate=True, seed=seed, cache=False, **settings)
            for seed in range(100, 120)
        ]
        scores = pd.concat([trial.scores for trial in trials])
        print(settings, f"least AUROC {scores['auroc']['consensus'].min():.2f}")
        print(scores.groupby("method", sort=False).mean().round(2), flush=True)


def independent() -> None:
    rng, found = np.random.default_rng(2), {}
    kinds = {
        "10 × 30, memory 0.8": (10, 30, 0.8, False),
        "1 × 100, memory 0.9": (1, 100, 0.9, False),
        "10 × 30, random walks": (10, 30, 1.0, False),
        "1 × 60, random walks": (1, 60, 1.0, False),
        "2 × 100, sparse counts": (2, 100, 0.9, True),
    }
    for name, (subjects, times, memory, sparse) in kinds.items():
        rows = []
        for seed in range(100):
            values = independent_series(subjects, times, 12, memory, rng)
            data = series_study(rng.poisson(0.1 * values**4) if sparse else values)
            arrows = taxaloom.dynamics(
                data,
                time="day",
                methods="glv,pls,granger,lsa",
                abundance="absolute",
                min_prevalence=0,
                seed=seed,
                cache=False,
            ).arrows
            rows.append(
                {(method, "any arrow"): own.reported.any() for method, own in arrows.items()}
                | {
                    (method, "p < 0.05"): np.sum(own.details["p_value"] < 0.05) / 132
                    for method, own in arrows.items()
                }
            )
        found[name] = pd.DataFrame(rows).mean()
    print(pd.DataFrame(found).round(3).to_string(), flush=True)


if __name__ == "__main__":
    warm_up()
    for part in sys.argv[1:] or ("pairs", "recovery", "independent"):
        {"pairs": pairs, "recovery": recovery, "independent": independent}[part]()
