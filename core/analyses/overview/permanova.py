"""PERMANOVA of each term, of the outcome's classes in pairs, and of the samples' dispersion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.analyses.overview.dispersion import dispersion_test, spread_of
from core.analyses.overview.settings import SimilarityParams
from core.analyses.overview.terms import Terms, is_classes
from core.base.analysis import Context
from core.base.arrays import Floats
from core.base.errors import counted, listing, quote
from core.numerics.distances import gower_centred
from core.numerics.false_discovery import holm
from core.numerics.term_test import LEVEL, f_ratio, term_test

_TERMS = ["df", "f", "r2", "p_value", "smallest_p"]


@dataclass(frozen=True)
class Permanova:
    """Whether samples differ in composition by more than shuffled terms would have them differ.

    Attributes:
        groups: The outcome's number of classes, or 0 for a number.
        terms: Each term's `df`, `f`, `r2` and `p_value`, the outcome first, and the `smallest_p`
            that its shuffles could have given.
        pairs: The same for each two of three or more classes, with `p_holm`.
        dispersion: For each column under study, whether the samples' spread goes with it.
        spread: Each class's mean squared distance from its centroid.
    """

    samples: int
    subjects: int
    groups: int
    allowed_for: list[str]
    terms: pd.DataFrame
    pairs: pd.DataFrame
    dispersion: pd.DataFrame
    spread: dict[str, float]

    @property
    def outcome(self) -> str:
        return str(self.terms.index[0])

    @property
    def f(self) -> float:
        return float(self.terms["f"].iloc[0])

    @property
    def r2(self) -> float:
        return float(self.terms["r2"].iloc[0])

    @property
    def p_value(self) -> float:
        return float(self.terms["p_value"].iloc[0])

    @property
    def table(self) -> pd.DataFrame:
        table = self.terms.drop(columns="smallest_p").reset_index()
        return table.assign(outcome=self.outcome, samples=self.samples, groups=self.groups)

    @property
    def summary(self) -> str:
        beyond = f" beyond {listing(self.allowed_for)}" * bool(self.allowed_for)
        text = f"{quote(self.outcome)} explains {self.r2:.1%} of the variation{beyond}"
        if not (smallest := self.terms["smallest_p"].iloc[0]) <= LEVEL:
            why = f": no shuffle of them can give a p-value below {smallest:.2f}" * bool(
                smallest > 0
            )
            return f"{text}, but {counted(self.subjects, 'subject')} are too few for a test{why}."
        verdict = "more than chance would" if self.p_value < LEVEL else "no more than chance might"
        kind = f"{self.groups} groups" if self.groups else "as a number"
        by = f", shuffled by {counted(self.subjects, 'subject')}" * (self.subjects < self.samples)
        return (
            f"{text}, {verdict} (PERMANOVA, {kind}, F = {self.f:.2f}, p = {self.p_value:.3f}{by}). "
            f"{self.dispersion_summary}"
        )

    @property
    def dispersion_summary(self) -> str:
        p_value = self.dispersion["p_value"].iloc[0]
        if not p_value < LEVEL:
            return (
                f"The samples' spread shows no clear link to it (dispersion, p = {p_value:.3f})."
                * bool(p_value > 0)
            )
        widest = (
            f", and is widest in {quote(max(self.spread, key=self.spread.__getitem__))}"
            if self.spread
            else ""
        )
        caution = " So part of the difference may lie in the spread alone." * (self.p_value < LEVEL)
        return f"The samples' spread goes with it{widest} (dispersion, p = {p_value:.3f}).{caution}"


def permanova(
    distances: Floats, terms: Terms, params: SimilarityParams, context: Context
) -> Permanova:
    """Test the samples of `terms`, whose `rows` index the distances."""
    outcome, gram = terms.outcome, gower_centred(distances[np.ix_(terms.rows, terms.rows)])
    name, pairs = str(outcome.name), terms.pairs() if len(terms.pairs()) > 1 else []

    def pair(classes: tuple[str, str], rng: np.random.Generator) -> tuple[float, ...]:
        two = terms.only(outcome.isin(classes).to_numpy())
        return _term(gower_centred(distances[np.ix_(two.rows, two.rows)]), two, name, params, rng)

    jobs: list[Callable[[np.random.Generator], tuple[float, ...]]] = [
        *(partial(_term, gram, terms, term, params) for term in terms.coded),
        *(partial(dispersion_test, gram, terms, column, params) for column in terms.columns),
        *(partial(pair, classes) for classes in pairs),
    ]
    rows = iter(
        context.map(
            lambda job: job[0](job[1]), zip(jobs, context.rng.spawn(len(jobs)), strict=True)
        )
    )
    by_term = pd.DataFrame(
        [next(rows) for _ in terms.coded], pd.Index([*terms.coded], name="term"), _TERMS
    )
    dispersion = pd.DataFrame(
        [next(rows) for _ in terms.columns],
        pd.Index([*terms.columns], name="term"),
        ["df", "f", "p_value", "unadjusted_f"],
    )
    by_pair = pd.DataFrame(
        [(*own, *next(rows)[:4]) for own in pairs], columns=["first", "second", *_TERMS[:4]]
    )
    by_pair["p_holm"] = holm(by_pair["p_value"].to_numpy(float))
    spread = {}
    if is_classes(outcome):
        spread = (
            pd.Series(spread_of(gram, terms, name), outcome.index).groupby(outcome).mean().to_dict()
        )
    sizes = (len(terms.rows), terms.design.n_subjects, len(spread))
    others = terms.others(name, params.term_order)
    return Permanova(
        *sizes, others, by_term, by_pair, dispersion, {str(k): v for k, v in spread.items()}
    )


def _term(
    gram: Floats, terms: Terms, name: str, params: SimilarityParams, rng: np.random.Generator
) -> tuple[float, ...]:
    others = terms.stacked(terms.others(name, params.term_order))
    test = term_test(
        gram, terms.coded[name], others, terms.design.subjects, rng, params.permutations
    )
    f = f_ratio(gram, test.squares, test.df, terms.stacked(terms.coded))
    share = test.squares / gram.trace() if test.df and gram.trace() > 0 else np.nan
    return test.df, f, share, test.p_value, test.smallest_p
