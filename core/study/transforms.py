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


def nonzero_clr(values: Floats) -> Floats:
    """Return the clr over each sample's non-zero entries, with zeros left at 0."""
    present = values > 0
    logs = np.log(values, out=np.zeros_like(values), where=present)
    logs -= logs.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    return logs * present


def mclr(values: Floats, least: float | None = None) -> Floats:
    """Return the modified clr: `nonzero_clr`, raised so that the least non-zero entry is 1.

    Zeros stay zero (Yoon, Gaynanova and Müller 2019, Front. Genet. 10:516). `least` is the entry
    to raise to 1 instead, such as other samples' least.
    """
    logs = nonzero_clr(values)
    # Rounding keeps equal ratios tied, whatever order their sums were taken in.
    return np.where(
        values > 0, np.round(logs - (logs.min() if least is None else least), 10) + 1, 0
    )


def closed(values: Floats) -> Floats:
    """Return each row as shares of its own sum. An empty row stays empty."""
    return values / np.maximum(values.sum(axis=1, keepdims=True), 1e-300)
