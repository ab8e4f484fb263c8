"""State types on the vaginal study: accuracy over five seeds, and speed against full-batch SGD.

python -m benchmarks.state_types
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import taxaloom
from benchmarks.full_batch import full_batch_accuracy
from benchmarks.measure import DATA, api_call, fresh_app, seconds, whole_command
from core.analyses.state_types.neural import train_network
from core.analyses.state_types.perturbation import perturbation_falls
from core.analyses.state_types.settings import NeuralParams
from core.base.analysis import Analysis
from core.base.params import Params
from core.runtime.runner import run

VAGINAL = DATA / "vaginal"
TRAIN, TUNE, HOLDOUT = (VAGINAL / f"formatted_60_{n}.csv" for n in ("train", "test", "validation"))
LABEL = "HC_subCST"


def accuracy() -> None:
    parts = [pd.read_csv(path, index_col=0) for path in (TRAIN, TUNE, HOLDOUT)]
    subjects = pd.read_csv(VAGINAL / "subjects.csv", index_col=0)
    known = taxaloom.read(pd.concat(parts).loc[subjects.index], subjects)
    for title, study, settings in (
        ("The published split", TRAIN, {"tune": TUNE, "holdout": HOLDOUT}),
        ("Known subjects, kept apart", known, {"split": "60/20/20"}),
    ):
        scores = pd.concat(
            taxaloom.train_types(study, label=LABEL, seed=seed, **settings).model.scores
            for seed in range(1, 6)
        )
        columns = scores.groupby("classifier")[["accuracy", "f1", "calibration_error"]]
        print(title, columns.agg(["mean", "min", "max"]).round(4).to_string(), sep="\n", flush=True)


def against_full_batch() -> None:
    studies = [taxaloom.read(path) for path in (TRAIN, TUNE)]
    train, tune = (
        (study.shares().astype(np.float32), study.metadata[LABEL].factorize(sort=True)[0])
        for study in studies
    )
    rng = np.random.default_rng(0)
    train_network(train, tune, NeuralParams(epochs=3), rng, lambda *_: None)  # load torch's parts
    wall, cpu = time.perf_counter(), time.process_time()
    network = train_network(train, tune, NeuralParams(), rng, lambda *_: None).network
    print(f"Ours: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} CPU s")
    shuffling = Analysis("", lambda _d, _p, c: perturbation_falls(network, *tune, 5, c), Params)
    taken = seconds(lambda: run(shuffling, studies[1], Params(), cache=False))
    print(f"Perturbing {train[0].shape[1]} taxa five times: {taken:.2f} s", flush=True)
    wall, cpu = time.perf_counter(), time.process_time()
    right, epochs = full_batch_accuracy(train, tune)
    print(
        f"Full batch: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} CPU s, "
        f"{epochs} epochs, {right:.2%} on the tuning samples",
        flush=True,
    )


def classifying(folder: Path) -> None:
    files, model = [str(TRAIN)], str(folder / "model.taxaloom")
    taxaloom.save(taxaloom.train_types(TRAIN, label=LABEL), folder)
    typing = api_call(files, f"taxaloom.classify(data, model={model!r}).assignments", 3)
    typed = whole_command(["cst", "classify", *files, "--model", model], 3)
    with fresh_app() as open_page:
        visit = open_page()
        visit.load(TRAIN)
        visit.train()
        visit.open("Why")
        figure = visit.page.locator("#cst-model-boundary-figure")
        expect(figure).to_contain_text("Share of")
        time.sleep(2)
        start = time.perf_counter()
        visit.page.select_option("#cst-model-up", label="BVAB1")
        visit.page.wait_for_function(
            "id => document.getElementById(id).textContent.includes('Share of BVAB1')",
            arg="cst-model-boundary-figure",
        )
        redraw = time.perf_counter() - start
        shown = seconds(lambda: (visit.open("Classify"), visit.shows("samples got a type")))
    print(
        f"Classify: API {typing['wall']:.2f} s, command {typed['whole']:.1f} s "
        f"({typed['peak']:.0f} MB), browser {shown:.1f} s"
    )
    print(f"Changing an axis: {redraw:.2f} s")


if __name__ == "__main__":
    against_full_batch()
    accuracy()
    with tempfile.TemporaryDirectory() as temporary:
        classifying(Path(temporary))
