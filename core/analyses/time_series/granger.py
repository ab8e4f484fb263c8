"""Granger causality: whether one taxon's past predicts another, beyond that one's own past."""

import numpy as np

from core.analyses.time_series.arrows import Arrows, fdr_rule, surrogate_test
from core.analyses.time_series.series import Series
from core.analyses.time_series.settings import MethodParams
from core.base.analysis import Context
from core.base.arrays import Floats, Ints


def baseline_terms(series: Series, rows: Ints) -> Floats:
    """Return an orthonormal basis of each subject's level, and of the perturbations."""
    subjects = series.subjects[rows]
    terms = np.column_stack([subjects[:, None] == np.unique(subjects), series.inputs[rows - 1]])
    basis, sizes, _ = np.linalg.svd(terms.astype(float), full_matrices=False)
    return basis[:, sizes > 1e-9 * sizes[0]]


def lag_table(series: Series, rows: Ints, lag: int, basis: Floats) -> Floats:
    """Return (lag + 1) × rows × taxa: log abundances now and then earlier, less the baseline."""
    table = series.logs[rows - np.arange(lag + 1)[:, None]]
    return table - basis @ (basis.T @ table)


def granger_statistics(table: Floats, freedom: int) -> tuple[Floats, Floats]:
    """Return every pair's F, and the target's partial correlation with the source's last value.

    Each pair's regression is a few steps of elimination on its part of one matrix of products.
    """
    lag, size = len(table) - 1, table.shape[2]
    flat = table.transpose(1, 0, 2).reshape(table.shape[1], -1)
    products = (flat.T @ flat).reshape(lag + 1, size, lag + 1, size)
    source, target = np.ogrid[:size, :size]
    terms = [
        *((k, target) for k in range(1, lag + 1)),
        *((k, source) for k in range(lag, 0, -1)),
        (0, target),
    ]
    matrix = np.array(
        [[np.broadcast_to(products[a, i, b, j], (size, size)) for b, j in terms] for a, i in terms]
    )
    floors = 1e-10 * np.einsum("kkst->kst", matrix) + 1e-18
    for step in range(2 * lag):
        if step == lag:
            without = matrix[-1, -1]
        pivot = np.where(matrix[0, 0] > floors[step], matrix[0, 0], np.inf)
        correlation = matrix[0, -1] / np.sqrt(pivot * np.maximum(matrix[-1, -1], floors[-1]))
        matrix = matrix[1:, 1:] - matrix[1:, :1] * matrix[:1, 1:] / pivot
    error = np.maximum(matrix[0, 0], floors[-1])
    return np.maximum(without - error, 0) / lag / (error / (freedom - 2 * lag)), correlation


def pairwise_arrows(series: Series, params: MethodParams, context: Context) -> Arrows:
    rows = series.lagged(params.lag)
    basis = baseline_terms(series, rows)

    def statistics(own: Series) -> tuple[Floats, Floats]:
        return granger_statistics(
            lag_table(own, rows, params.lag, basis), len(rows) - basis.shape[1]
        )

    f, correlation = statistics(series)
    p_values, found = surrogate_test(
        lambda own: np.sqrt(statistics(own)[0]), series, params.fdr, context
    )
    return Arrows(
        correlation, np.sqrt(f), found, fdr_rule(params.fdr), {"p_value": p_values, "f": f}
    )
