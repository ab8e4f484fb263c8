"""Small time-series studies."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analyses.simulation.study import simulated_dataset


def series_study(values, scale="other"):
    """Make a study of subjects × times × taxa."""
    dataset = simulated_dataset(values.reshape(-1, values.shape[2]), scale)
    subject, day = np.divmod(np.arange(dataset.n_samples), values.shape[1])
    metadata = pd.DataFrame({"subject": subject, "day": day}, dataset.metadata.index)
    return replace(dataset, metadata=metadata)


def independent_series(subjects, times, taxa, memory, rng):
    logs = rng.normal(0, 0.25, (subjects, times + 50, taxa))
    for time in range(1, times + 50):
        logs[:, time] += memory * logs[:, time - 1]
    return np.exp(logs[:, 50:])
