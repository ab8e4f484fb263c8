"""The key-taxa test on real tables: its power beside other methods, its level, and its intervals.

python -m benchmarks.abundance power|level|coverage [DRAWS] [development]

The test was developed on `DEVELOPMENT` with seeds from 0, and is measured on `CONFIRMATION` with
seeds from 5000. Each draw takes up to 120 unrelated samples and 300 taxa, and deals out labels.
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import taxaloom
from benchmarks.measure import DATA
from core.analyses.key_taxa.association import ASSOCIATION
from core.analyses.key_taxa.effects import EFFECTS
from core.analyses.key_taxa.outcome import contrasts_of
from core.analyses.key_taxa.plan import SelectParams, plan_selection
from core.analyses.key_taxa.second_opinions import SECOND_OPINIONS
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.false_discovery import q_values
from core.runtime.runner import run
from core.study.transforms import clr
from tests.helpers import dataset_of

# Each study's table, and the column whose groups give one sample each.
DEVELOPMENT = {
    "amgut": ("counts.csv", None),
    "potato": ("order.csv", None),
    "crc_zeller": ("relabund.csv.gz", None),
    "soil_maize": ("counts.csv.gz", None),
}
CONFIRMATION = {
    "crc_baxter": ("counts.csv.gz", None),
    "ibd_gevers": ("counts.csv.gz", "host_subject_id"),
    "wide_twinsuk": ("counts.csv.gz", "familyid"),
    "soil_wetland": ("counts.csv.gz", None),
    "crc_cohorts": ("proportions.csv.gz", None),
    "ibd_hmp2": ("proportions.csv.gz", "participant_id"),
}
SAMPLES, TAXA, LEAST_PREVALENCE, PLANTED_SHARE, FOLDS = 120, 300, 0.2, 0.1, (2, 4, 8)
PLANTINGS = ("thinned", "multiplied")
KINDS = ("two classes", "three classes", "number")
NULLS = ("subjects", "visits", "batch", "depth", "all at once")
PEOPLE, RATE = 45, 0.05


@cache
def table_of(study: str) -> pd.DataFrame:
    file, unit = (DEVELOPMENT | CONFIRMATION)[study]
    read = taxaloom.read(DATA / study / file, *[DATA / study / "metadata.csv"] * bool(unit))
    frame = read.to_frame().drop(columns="UNMAPPED", errors="ignore")
    frame = frame[~read.metadata[unit].duplicated()] if unit else frame
    return frame.loc[:, (frame > 0).mean() >= LEAST_PREVALENCE]


def drawn(study: str, rng: np.random.Generator) -> Floats:
    values = table_of(study).to_numpy()
    values = values[rng.permutation(len(values))[:SAMPLES]][:, rng.permutation(values.shape[1])]
    values = values[:, (values > 0).mean(axis=0) >= LEAST_PREVALENCE][:, :TAXA]
    return values[(values > 0).sum(axis=1) > 1]


def is_counts(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values))


def labels(kind: str, size: int, rng: np.random.Generator) -> tuple[Any, Floats]:
    """Return an outcome, and the dose of it that a planted taxon follows."""
    if kind == "number":
        number = rng.normal(size=size)
        return number, (number - number.mean()) / number.std(ddof=1) / 2
    codes = rng.permutation(size) % (2 if kind == "two classes" else 3)
    return np.take(["a", "b", "c"], codes), 1.0 * (codes == 1)


def thin(values: Floats, kept: Floats, rng: np.random.Generator) -> Floats:
    """Keep each read with some chance. In proportions, a sample's smallest share is one read."""
    if is_counts(values):
        return 1.0 * rng.binomial(values.astype(int), kept)
    unit = values.min(axis=1, where=values > 0, initial=1, keepdims=True)
    return rng.binomial(np.rint(values / unit).astype(int), kept) * unit


def plant(
    values: Floats, dose: Floats, how: str, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Raise or lower a tenth of the taxa. Also return each taxon's log2 fold for a unit of dose.

    Thinning takes reads from the lower side, which makes zeros. Multiplying leaves zeros alone.
    """
    folds, count = np.zeros(values.shape[1]), round(PLANTED_SHARE * values.shape[1])
    folds[:count] = np.log2(rng.choice(FOLDS, count)) * rng.choice([-1, 1], count)
    logs = np.outer(dose, folds)
    if how == "thinned":
        return thin(values, np.exp2(logs - logs.max(axis=0)), rng), folds
    raised = values * np.exp2(logs - logs.min(axis=0))
    return (np.rint(raised) if is_counts(values) else raised), folds


def prepared(values: Floats, **columns: Any) -> Dataset:
    """Plan a default run, which finds the design for itself."""
    if not is_counts(values):
        values = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-300)
    table = pd.DataFrame(values).add_prefix("t").rename(index="s{}".format)
    study = dataset_of(table, pd.DataFrame(columns, table.index))
    return plan_selection(study, SelectParams(outcome="y", min_prevalence=5))[0].dataset


def ran(analysis: Any, dataset: Dataset, seed: int) -> Any:
    return run(analysis, dataset, Params(), seed=seed, cache=False, cores=1)


def truth(dataset: Dataset, folds: Floats) -> Floats:
    return folds[[int(name[1:]) for name in dataset.taxa]]


def power(studies: list[str], seeds: range) -> Iterator[dict[str, Any]]:
    for study, how, seed in product(studies, PLANTINGS, seeds):
        rng = np.random.default_rng(seed)
        values = drawn(study, rng)
        y, dose = labels("two classes", len(values), rng)
        values, folds = plant(values, dose, how, rng)
        dataset = prepared(values, y=y)
        case, logs = contrasts_of(dataset)[0].values > 0, clr(dataset.values)
        linda, ancom_bc = ran(SECOND_OPINIONS, dataset, seed)[:, 2, 0]
        found = {
            "TaxaLoom": ran(ASSOCIATION, dataset, seed)["q_value"].to_numpy(),
            "LinDA": linda,
            "ANCOM-BC": ancom_bc,
            "Wilcoxon": q_values(stats.mannwhitneyu(logs[case], logs[~case]).pvalue),
        }
        for method, q in found.items():
            real = truth(dataset, folds)[q <= RATE] != 0
            false = np.sum(~real) / max(len(real), 1)
            yield {"study": study, "planting": how, "method": method} | {
                "true": real.sum(),
                "fdr": false,
            }


def null(
    design: str, kind: str, values: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, dict[str, Any]]:
    """Return a table, doses and metadata, whose outcome follows only subjects, a batch or depth."""
    y, dose = labels(kind, len(values), rng)
    columns: dict[str, Any] = {}
    person = np.arange(len(y))
    if design in ("subjects", "visits", "all at once"):
        person = np.repeat(np.arange(PEOPLE), rng.integers(2, 6, PEOPLE))
        values = thin(values[person], rng.beta(2, 2, values[person].shape), rng)
        y, dose = labels(kind, len(person) if design == "visits" else PEOPLE, rng)
        y, dose = (y, dose) if design == "visits" else (y[person], dose[person])
        columns["subject"] = [f"P{number}" for number in person]
    if design in ("batch", "all at once"):
        second = (dose > dose.mean()) ^ (rng.random(len(y)) < 0.2)[person]
        bias = np.where(rng.random(values.shape[1]) < 0.3, rng.uniform(0.1, 1, values.shape[1]), 1)
        values = thin(values, np.where(second[:, None], bias, 1), rng)
        columns["batch"] = np.where(second, "one", "two")
    if design in ("depth", "all at once"):
        values = thin(values, np.exp2(-3 * (dose - dose.min()) / np.ptp(dose))[:, None], rng)
    return values, dose, columns | {"y": y}


def level(studies: list[str], seeds: range) -> Iterator[dict[str, Any]]:
    """Count the p-values under 0.05, and the runs in which any q-value is."""
    for design, kind, seed in product(NULLS, KINDS, seeds):
        rng = np.random.default_rng([seed, NULLS.index(design), KINDS.index(kind)])
        values = drawn(studies[seed % len(studies)], rng)[:, :100]
        values, _, columns = null(design, kind, values, rng)
        try:
            dataset = prepared(values, **columns)
        except taxaloom.InputError as refusal:  # by chance, a batch may match a class
            print(f"Refused {design}, {kind}, seed {seed}: {refusal}", flush=True)
            continue
        overall, effects = ran(ASSOCIATION, dataset, seed), ran(EFFECTS, dataset, seed)
        linda, ancom_bc = ran(SECOND_OPINIONS, dataset, seed)[:, 1]
        tests = {
            "overall": overall["p_value"],
            "contrasts": effects.p_values,
            "abundance": effects.parts["abundance_p_value"],
            "prevalence": effects.parts["prevalence_p_value"],
            "LinDA": linda,
            "ANCOM-BC": ancom_bc,
        }
        for test, found in tests.items():
            if found is not None:
                p = np.ravel(found)[np.isfinite(np.ravel(found))]
                yield {"design": design, "kind": kind, "test": test} | {
                    "p < 0.05": np.mean(p < RATE),
                    "any q < 0.05": q_values(p).min() <= RATE,
                }


def coverage(studies: list[str], seeds: range) -> Iterator[dict[str, Any]]:
    """Plant effects among unrelated samples, and in a study with subjects, a batch and depth."""
    settings = [*(("plain", how) for how in PLANTINGS), ("all at once", "thinned")]
    for study, (design, how), kind, seed in product(studies, settings, KINDS, seeds):
        rng = np.random.default_rng(seed)
        values, dose, columns = null(design, kind, drawn(study, rng), rng)
        values, folds = plant(values, dose, how, rng)
        dataset = prepared(values, **columns)
        real = truth(dataset, folds) * (dose.std(ddof=1) if kind == "number" else 1)
        _, low, high = ran(EFFECTS, dataset, seed).folds[0].T
        for taxon in np.flatnonzero(real):
            yield {"study": study, "planting": f"{how}, {design}", "kind": kind} | {
                "covered": low[taxon] <= real[taxon] <= high[taxon],
                "unbounded": np.isinf(high[taxon] - low[taxon]),
            }


def main(what: str, draws: str = "20", tables: str = "confirmation") -> None:
    studies, first = (DEVELOPMENT, 0) if tables == "development" else (CONFIRMATION, 5000)
    measure = {"power": power, "level": level, "coverage": coverage}[what]
    rows = pd.DataFrame(measure(list(studies), range(first, first + int(draws))))
    outer, middle, inner, *figures = rows.columns
    for groups in ([outer, middle], [outer], [middle]):
        print(rows.pivot_table(figures, groups, inner).round(3).to_string(), end="\n\n")
    print(rows.groupby(inner)[figures].mean().round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
