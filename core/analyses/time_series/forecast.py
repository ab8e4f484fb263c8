"""Lotka–Volterra's forecasts for samples that it never saw, beside two baselines."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.time_series.lotka_volterra import (
    choose_penalties,
    design_of,
    is_clearly_lower,
    ridge,
)
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Analysis, Context
from core.base.arrays import Flags, Floats
from core.base.dataset import Dataset

FORECASTERS = {
    "model": "Lotka–Volterra",
    "no_interactions": "Each taxon alone",
    "no_change": "No change",
}
HORIZONS = {"next": "The next sample", "whole": "The whole series"}


@dataclass(frozen=True)
class Forecasts:
    """Log abundances as horizons × forecasters × samples × taxa, NaN where a series begins.

    "next" starts from the sample before, and "whole" runs on from the first held-out sample.
    """

    logs: Floats
    errors: pd.DataFrame
    by_subject: bool
    interactions_help: bool


def _forecast(table: Dataset, params: MethodParams, context: Context) -> Forecasts:
    series = Series.of(table)
    folds = series.folds(series.ends)
    parts = context.repeat(
        lambda number, _: _held_out(series, params, folds[number]), len(folds), "folds"
    )
    logs = np.full((len(HORIZONS), len(FORECASTERS), *series.values.shape), np.nan)
    for held, part in zip(folds, parts, strict=True):
        logs[:, :, series.ends[held]] = part
    seen = series.has_rate
    squares = (logs - series.logs)[:, :, series.ends] ** 2
    errors = np.sqrt((squares * seen).sum(axis=(2, 3)) / max(seen.sum(), 1)) / np.log(10)
    frame = pd.DataFrame(
        errors.T,
        pd.Index([*FORECASTERS], name="forecaster"),
        [f"{name}_error" for name in HORIZONS],
    )
    own, *baselines = np.array([(squares[0] * seen)[:, held].sum(axis=(1, 2)) for held in folds]).T
    helps = all(is_clearly_lower(own, baseline) for baseline in baselines)
    return Forecasts(logs, frame, series.has_enough_subjects(series.ends), helps)


def _held_out(series: Series, params: MethodParams, held: Flags) -> Floats:
    """The penalties, and the range that forecasts are kept in, come from the other steps alone."""
    design, rates, size = design_of(series)[~held], series.rates[~held], series.values.shape[1]
    gram = design.T @ design
    products = design.T @ rates
    penalties = choose_penalties(series, params, ~held)
    models = np.zeros((len(FORECASTERS), *products.shape))
    models[0] = ridge(gram, products, penalties)
    for taxon in range(size):
        terms = np.append(taxon, np.arange(size, len(gram)))
        slight = 1e-3 * gram.diagonal()[terms] + 1e-200
        models[1, terms, taxon] = ridge(
            gram[np.ix_(terms, terms)], products[terms][:, [taxon]], slight
        )[:, 0]
    known = series.logs[np.append(series.ends[~held], series.ends[~held] - 1)]
    low, high, ends = known.min(axis=0), known.max(axis=0), series.ends[held]
    found = np.empty((len(HORIZONS), len(FORECASTERS), len(ends), size))
    for place, end in enumerate(ends):
        start = np.tile(series.logs[end - 1], (len(HORIZONS), len(FORECASTERS), 1))
        if place and ends[place - 1] == end - 1:
            start[1] = found[1, :, place - 1]
        rate = (
            np.einsum("hfs,fst->hft", np.exp(start), models[:, :size])
            + np.append(1, series.inputs[end - 1]) @ models[:, size:]
        )
        moved = start + rate * (series.times[end] - series.times[end - 1])
        found[:, :, place] = moved.clip(np.minimum(low, start), np.maximum(high, start))
    return found


FORECAST = Analysis("forecast", _forecast, MethodParams)
