"""Columns such as batch or age: as numbers, and taken out of a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import InputError, quote
from core.numerics.normal_scores import in_reads, sample_offsets
from core.preprocess.conditions import is_measurement


def coded(covariates: Sequence[pd.Series], n_samples: int) -> Floats:
    """Standardise each measurement, and code each other column's classes 0/1."""
    blocks = [np.empty((n_samples, 0))]
    for covariate in covariates:
        if is_measurement(covariate):
            blocks.append(((covariate - covariate.mean()) / covariate.std()).to_frame().to_numpy())
        elif covariate.nunique() > n_samples / 2:
            raise InputError(
                f"{quote(covariate.name)} is different for most samples, so it cannot be a "
                "covariate. Choose a column that groups them."
            )
        else:
            blocks.append(pd.get_dummies(covariate, drop_first=True, dtype=float).to_numpy())
    return np.hstack(blocks)


def adjusted(dataset: Dataset, design: Floats, rng: np.random.Generator) -> Dataset:
    """Return the table as it might have been without the covariates, for any method to read.

    Each taxon's normal scores are regressed on the design, and its own values are then handed out
    again in the order of the residuals. Ties are broken at random, so that a taxon missing from
    one batch does not mark that batch.
    """
    n = dataset.n_samples
    design = np.column_stack([np.ones(n), design])

    def reassign(values: Floats) -> Floats:
        reads = in_reads(values)
        scale = np.exp(sample_offsets(reads))[:, None]
        order = np.lexsort((rng.random(reads.shape), reads / scale), axis=0)
        scores = ndtri((order.argsort(axis=0) + 0.5) / n)
        residuals = scores - design @ np.linalg.lstsq(design, scores)[0]
        places = residuals.argsort(axis=0).argsort(axis=0)
        levels = np.take_along_axis(np.sort(reads / scale, axis=0), places, axis=0)
        return np.floor(levels * scale + rng.random(reads.shape))

    return replace(dataset, values=dataset.transformed(reassign)).with_new_totals()
