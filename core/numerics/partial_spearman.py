"""Spearman's correlation of one column with many, beyond other terms, tested by shuffles."""

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import residuals, standardised, with_intercept
from core.numerics.restricted_shuffles import shuffles


def partial_spearman(
    column: Floats,
    values: Floats,
    others: Floats,
    subjects: Ints,
    permutations: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return ρ and a two-sided p-value for each column of `values`.

    The columns' shuffled correlations are scaled alike and pooled, which resolves the small
    p-values that a false discovery rate over many of them needs.
    """
    known = with_intercept(others)
    ranks = standardised(pd.DataFrame(np.column_stack([column, values])).rank().to_numpy())
    left = standardised(residuals(ranks, known)) / np.sqrt(len(column))
    batches = [ranks[None, :, :1], *shuffles(ranks[:, :1], others, subjects, permutations, rng)]
    products = np.vstack([batch[:, :, 0] @ left[:, 1:] for batch in batches])
    scores = np.abs(standardised(products))
    below = np.searchsorted(np.sort(scores, axis=None), scores[0] - 1e-9)
    rho = left[:, 0] @ left[:, 1:]
    # Shuffles keep whatever they cannot move, so a departure may run against the correlation.
    agrees = (products[0] - products.mean(axis=0)) * rho > 0
    return rho, np.where(agrees, 1 - below / scores.size, 1)
