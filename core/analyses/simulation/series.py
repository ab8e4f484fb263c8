"""Simulated Lotka–Volterra dynamics, whose arrows are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from core.analyses.simulation.graphs import Topology, true_edges
from core.analyses.simulation.study import simulated_dataset
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.params import Params

_SUBSTEPS, _MUTUAL, _LARGEST_GAIN = 10, 0.25, 0.8


class SeriesParams(Params):
    topology: Topology = Field("random", title="Shape")
    """How the true arrows are arranged."""
    taxa: int = Field(15, ge=4, le=300, title="Taxa")
    """How many interacting taxa are simulated."""
    subjects: int = Field(10, ge=1, le=50, title="Subjects")
    """How many subjects are simulated. Each starts from a community of its own."""
    times: int = Field(30, ge=3, le=200, title="Times")
    """How many daily samples each subject gives."""
    degree: float = Field(3, ge=0, le=20, title="Partners per taxon")
    """How many other taxa each one interacts with, on average. 0 gives independent series."""
    noise: float = Field(0.2, ge=0, le=1, title="Daily noise")
    """The standard deviation of chance changes in log abundance."""
    error: float = Field(0.05, ge=0, le=1, title="Measurement error")
    """The standard deviation of the error in each measured log abundance."""


def simulate_series(params: SeriesParams, rng: np.random.Generator) -> tuple[Dataset, Floats]:
    """Return abundances with `subject` and `day`, and the interactions as source × target."""
    size = params.taxa
    first, second = true_edges(params.topology, size, params.degree, rng)
    way = rng.random(len(first))
    effects = np.zeros((size, size))
    for source, target, present in (
        (first, second, way < (1 + _MUTUAL) / 2),
        (second, first, way > (1 - _MUTUAL) / 2),
    ):
        effects[source, target] = (
            present * rng.uniform(0.25, 0.6, len(way)) * rng.choice([-1, 1], len(way))
        )
    # Loops of mutual help must stay weaker than self-limitation, or abundances would explode.
    gain = np.abs(np.linalg.eigvals(effects.clip(0))).max()
    effects = (effects / max(1, gain / _LARGEST_GAIN) - np.eye(size)) * rng.uniform(0.3, 0.8, size)
    balance, logs, days = rng.lognormal(0, 1, size), rng.normal(0, 0.7, (params.subjects, size)), []
    for _ in range(params.times):
        days.append(logs + rng.normal(0, params.error, logs.shape))
        for _ in range(_SUBSTEPS):
            shocks = rng.normal(0, params.noise / _SUBSTEPS**0.5, logs.shape)
            logs = (logs + np.expm1(logs) @ effects / _SUBSTEPS + shocks).clip(-12, 3)
    dataset = simulated_dataset(balance * np.exp(np.stack(days, axis=1)).reshape(-1, size), "other")
    subject, day = np.divmod(np.arange(dataset.n_samples), params.times)
    metadata = pd.DataFrame({"subject": subject + 1, "day": day}, dataset.metadata.index)
    return replace(dataset, metadata=metadata), effects / balance[:, None]


def series_tables() -> dict[str, pd.DataFrame]:
    """Return the example's abundances and metadata."""
    dataset, _ = simulate_series(SeriesParams(), np.random.default_rng(1))
    return {"abundance": dataset.to_frame().round(5), "metadata": dataset.metadata}
