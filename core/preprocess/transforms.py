"""Transforms of one table, samples × taxa. Apply them through `Dataset.transformed`."""

import numpy as np

from core.base.arrays import Floats


def log_counts(values: Floats, pseudocount: float = 1.0) -> Floats:
    """Return log(count + pseudocount).

    Values that are not whole numbers are first measured in units of the smallest one above zero,
    which stands in for one read. Adding 1 to a proportion would drown it.
    """
    if np.any(values != np.rint(values)):
        values = values / values[values > 0].min()
    return np.log(values + pseudocount)


def clr(values: Floats, pseudocount: float = 1.0) -> Floats:
    """Return the centred log ratio: each log count less its sample's mean."""
    logs = log_counts(values, pseudocount)
    return logs - logs.mean(axis=1, keepdims=True)


def mclr(values: Floats) -> Floats:
    """Return the modified clr: clr over the non-zero entries, raised so that the least is 1.

    Zeros stay zero (Yoon, Gaynanova and Müller 2019, Front. Genet. 10:516).
    """
    present = values > 0
    logs = np.log(values, out=np.zeros_like(values), where=present)
    logs -= logs.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    # Rounding keeps equal ratios tied, whatever order their sums were taken in.
    return np.where(present, np.round(logs - logs[present].min(initial=0), 10) + 1, 0)
