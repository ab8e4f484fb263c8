"""PERMANOVA of an outcome and a design's factors, each given the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.base.analysis import Context
from core.base.arrays import Floats, Ints
from core.base.design import Design
from core.base.errors import counted, listing, quote
from core.numerics.distances import gower_centred
from core.numerics.folds import shuffled_labels, smallest_p_value
from core.numerics.linear_models import orthonormal, residuals, with_intercept

PERMUTATIONS, LEVEL = 999, 0.05
_BATCHES = 16


@dataclass(frozen=True)
class Permanova:
    """Whether groups differ in composition by more than shuffled labels do.

    Attributes:
        smallest_p: The least p-value that these subjects' shuffles could have given.
        terms: The outcome and then each factor, with its `df`, `f`, `r2` and `p_value`.
    """

    outcome: str
    samples: int
    subjects: int
    groups: int
    f: float
    r2: float
    p_value: float
    smallest_p: float
    terms: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.terms.reset_index().assign(
            outcome=self.outcome, samples=self.samples, groups=self.groups
        )

    @property
    def summary(self) -> str:
        beyond = f" beyond {listing(self.terms.index[1:])}" * (len(self.terms) > 1)
        text = f"{quote(self.outcome)} explains {self.r2:.1%} of the variation{beyond}"
        if self.smallest_p > LEVEL:
            return (
                f"{text}, but {counted(self.subjects, 'subject')} are too few for a test: no "
                f"shuffle of them can give a p-value below {self.smallest_p:.2f}."
            )
        verdict = "more than chance would" if self.p_value < LEVEL else "no more than chance might"
        by = f", shuffled by {counted(self.subjects, 'subject')}" * (self.subjects < self.samples)
        return (
            f"{text}, {verdict} (PERMANOVA, {self.groups} groups, F = {self.f:.2f}, "
            f"p = {self.p_value:.3f}{by})."
        )


def permanova(distances: Floats, groups: pd.Series, design: Design, context: Context) -> Permanova:
    """Test each term by shuffling its rows by subject, and allowing for the others each time."""
    size, centred = len(groups), gower_centred(distances)
    name = str(groups.name)
    terms, rows, smallest = (
        {name: np.eye(groups.nunique())[groups.factorize()[0], 1:]} | design.factors,
        {},
        {},
    )
    for term, own in terms.items():
        others = with_intercept(
            np.hstack([own[:, :0], *(t for n, t in terms.items() if n != term)])
        )
        left = residuals(residuals(centred, others).T, others)
        kinds, codes = np.unique(own, axis=0, return_inverse=True)
        shuffles = _shuffles(codes, design, context.rng)
        count = orthonormal(own, others).shape[1]
        freedom = size - others.shape[1] - count
        statistic = partial(_f_and_share, left.astype(np.float32), others, kinds)
        f, explained = _f_and_share(left, others, kinds, codes[None])[:, 0]
        batches = np.array_split(np.vstack([codes, shuffles]), _BATCHES)
        observed, *chance = np.hstack(context.map(statistic, batches))[0]
        p_value = (1 + np.sum(np.array(chance) >= observed * (1 - 1e-5))) / (1 + PERMUTATIONS)
        is_testable = count and freedom > 0
        found = (f, explained / centred.trace(), p_value) if is_testable else (np.nan,) * 3
        rows[term], smallest[term] = (count, *found), smallest_p_value(codes, shuffles)
    table = pd.DataFrame(
        rows.values(), pd.Index([*rows], name="term"), ["df", "f", "r2", "p_value"]
    )
    _, f, r2, p_value = rows[name]
    counts = (size, design.n_subjects, groups.nunique())
    return Permanova(name, *counts, float(f), float(r2), float(p_value), smallest[name], table)


def _shuffles(codes: Ints, design: Design, rng: np.random.Generator) -> Ints:
    if design.has_repeats:
        return np.array([shuffled_labels(codes, design.subjects, rng) for _ in range(PERMUTATIONS)])
    return rng.permuted(np.tile(codes, (PERMUTATIONS, 1)), axis=1)


def _f_and_share(left: Floats, others: Floats, kinds: Floats, labellings: Ints) -> Floats:
    """Return each labelling's pseudo-F and sum of squares, in what the `others` have `left`."""
    terms = kinds[labellings].transpose(0, 2, 1)
    terms = terms - terms @ others @ others.T
    inverse = np.linalg.pinv(terms @ terms.mT, 1e-9, hermitian=True)
    count = np.einsum("bij,bij->b", inverse, terms @ terms.mT).round()
    pulled = (terms.reshape(-1, len(left)).astype(left.dtype) @ left).reshape(terms.shape)
    explained = np.einsum("bij,bij->b", inverse, pulled @ terms.mT)
    rest = np.maximum(left.trace() - explained, 1e-300) / np.maximum(
        len(left) - others.shape[1] - count, 1
    )
    return np.array([explained / np.maximum(count, 1) / rest, explained])
