"""The machine-learning panel against a plain scikit-learn loop.

python -m benchmarks.selection
"""

import time

import numpy as np

import taxaloom
from benchmarks.measure import DATA
from benchmarks.plain_voters import plain_votes
from core.analyses.key_taxa.plan import SelectParams, plan_selection
from core.analyses.key_taxa.voters import RANKINGS, VOTERS, VoterParams, normalised
from core.analyses.warm_up import warm_up
from core.base.arrays import Flags
from core.runtime.runner import run
from core.study.classes import CASE

POTATO = [DATA / "potato" / name for name in ("order.csv", "metadata.csv")]


def overlap(first: Flags, second: Flags) -> float:
    return float(np.sum(first & second) / np.sum(first | second))


def against_the_plain_loop() -> None:
    params = SelectParams(outcome="pitted_scab", preset="published")
    dataset = plan_selection(taxaloom.read(*POTATO), params)[1].dataset
    case, votes = dataset.metadata[CASE].to_numpy(), {}
    warm_up()
    for name in ("loop", "ours"):
        for seed in (1, 2):
            wall, cpu = time.perf_counter(), time.process_time()
            if name == "loop":
                found = np.array([plain_votes(x, case, seed) for x in normalised(dataset).values()])
            else:
                places = run(RANKINGS, dataset, VoterParams(published=True), seed=seed, cache=False)
                found = places < round(0.3 * dataset.n_taxa)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{name}, seed {seed}: {wall:.1f} s, {cpu:.1f} CPU s", flush=True)
            votes[name, seed] = found
    print("Jaccard overlap: the loop with itself, and ours with the loop (mean of four pairs)")
    views = {voter: lambda v, i=i: v[:, i] for i, voter in enumerate(VOTERS)}
    views["5 of 7 votes"] = lambda v: v.sum(axis=1) >= 5
    views["on all four"] = lambda v: (v.sum(axis=1) >= 5).all(axis=0)
    for title, view in views.items():
        itself = overlap(view(votes["loop", 1]), view(votes["loop", 2]))
        pairs = [(votes["ours", a], votes["loop", b]) for a in (1, 2) for b in (1, 2)]
        print(f"  {title:<20} {itself:.2f}  {np.mean([overlap(*map(view, p)) for p in pairs]):.2f}")


if __name__ == "__main__":
    against_the_plain_loop()
