"""Whether the samples' spread about their centroids goes with a column (Anderson 2006)."""

import numpy as np

from core.analyses.overview.settings import SimilarityParams
from core.analyses.overview.terms import Terms, is_classes
from core.base.arrays import Floats, Ints
from core.numerics.folds import shuffled_labels
from core.numerics.linear_models import (
    orthonormal_rows,
    residual_products,
    residuals,
    with_intercept,
)
from core.numerics.term_test import explained, f_ratio, term_test

_BATCH = 100


def spread_of(gram: Floats, terms: Terms, name: str) -> Floats:
    """Return each sample's squared distance from its fitted centroid.

    A class of few subjects lies closer to its own centroid, which this makes up for.
    """
    squares, column = (
        _left(gram, terms.stacked(terms.coded)).diagonal().clip(0),
        terms.columns[name],
    )
    if not is_classes(column):
        return squares
    sizes = column.groupby([column, terms.design.subjects]).transform("size")
    leverage = sizes.groupby(column).transform("mean") / sizes.groupby(column).transform("size")
    return squares / np.maximum(1 - leverage.to_numpy(), 0.1)


def dispersion_test(
    gram: Floats, terms: Terms, name: str, params: SimilarityParams, rng: np.random.Generator
) -> tuple[float, ...]:
    """Return the degrees of freedom, F, the p-value, and the F of vegan's `betadisper`.

    Shuffling the spreads follows any design, but forgets that the centroids were fitted. Fitting
    them again after each shuffle ignores drift. Both err on the small side, so the larger p counts.
    """
    own, others = terms.coded[name], terms.stacked(terms.others(name, params.term_order))
    subjects, everything = terms.design.subjects, terms.stacked(terms.coded)
    spread = _products(spread_of(gram, terms, name))
    test = term_test(spread, own, others, subjects, rng, params.permutations)
    p_value = test.p_value
    if p_value < 1 and is_classes(column := terms.columns[name]):
        codes = column.cat.codes.to_numpy()
        labels = np.array(
            [shuffled_labels(codes, subjects, rng) for _ in range(params.permutations)]
        )
        left, known = _left(gram, everything), with_intercept(others)
        observed, *chance = np.concatenate(
            [
                _refitted(left, known, batch)
                for batch in np.array_split(np.vstack([codes, labels]), len(labels) // _BATCH + 1)
            ]
        )
        p_value = max(p_value, (1 + np.sum(chance >= observed * (1 - 1e-5))) / (1 + len(chance)))
    plain = _products(np.sqrt(_left(gram, own).diagonal().clip(0)))
    unadjusted = f_ratio(plain, explained(plain, with_intercept(own)), own.shape[1], own)
    return test.df, f_ratio(spread, test.squares, test.df, everything), p_value, unadjusted


def _left(gram: Floats, model: Floats) -> Floats:
    return residual_products(gram, with_intercept(model))


def _products(values: Floats) -> Floats:
    return np.outer(values - values.mean(), values - values.mean())


def _refitted(left: Floats, known: Floats, labellings: Ints) -> Floats:
    """Return the share of the variation in spread that each labelling explains, once refitted."""
    rows = orthonormal_rows(np.eye(labellings.max() + 1)[labellings, 1:].mT, known)
    pulled = (rows.reshape(-1, len(left)).astype(np.float32) @ left.astype(np.float32)).reshape(
        rows.shape
    )
    spreads = left.diagonal() + np.sum(rows * (pulled @ rows.mT @ rows - 2 * pulled), axis=1)
    spreads = residuals(spreads.T, known).T
    return np.square(rows @ spreads[..., None]).sum(axis=(1, 2)) / (
        np.square(spreads).sum(axis=1) + 1e-300
    )
