"""A first look at a study, before any rare taxon is filtered out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.analyses.overview.alpha_tests import AlphaTests, alpha_tests
from core.analyses.overview.composition import OTHER_TAXA, group_composition, sample_composition
from core.analyses.overview.ordination import Ordination
from core.analyses.overview.rarefaction import rarefaction_curves
from core.analyses.overview.settings import (
    MOST_SHAPES,
    OrdinationParams,
    OverviewParams,
    OverviewView,
)
from core.analyses.overview.terms import Terms
from core.base.dataset import Dataset
from core.base.design import Design
from core.base.errors import InputError, listing, quote, taxa_count
from core.base.params import with_keywords_of
from core.base.result import Result
from core.numerics.diversity import INDICES
from core.study.conditions import column_named
from core.study.design.confounding import confounding_notices
from core.study.design.settings import NONE, says_none
from core.study.design.words import Role
from core.study.filters import least_prevalence
from core.study.groups import groups_of
from core.study.ranks import at_rank


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Result):
    """Depth, diversity and composition.

    Attributes:
        dataset: The study after cleaning, with its rare taxa and its design.
        compared: The same at even depth, if depth goes with the outcome.
        refusal: Why the outcome cannot be tested, if it cannot.
        groups: Each sample's group under the outcome.
        alpha: Depth and diversity, one row per sample and table.
        terms: What is tested, if anything is.
        confounders: How strongly depth and each column go with the outcome, if there is one.
        contaminants: Each taxon's test against the negative controls, if there are any.
        ordination: PCoA and PERMANOVA, once they have been computed.
    """

    dataset: Dataset
    compared: Dataset
    refusal: str | None
    params: OverviewParams
    outcome: str | None
    groups: pd.Series | None
    alpha: pd.DataFrame
    terms: Terms | None
    confounders: pd.DataFrame | None
    contaminants: pd.DataFrame | None
    ordination: Ordination | None = None
    seed: int | None = None
    view: OverviewView = OverviewView()  # noqa: RUF009 (it is frozen)
    main_table = "alpha"

    @property
    def design(self) -> Design:
        return self.dataset.design

    @property
    def tested(self) -> OrdinationParams:
        untested = {} if self.terms else {"outcome": None, "terms": ()}
        return OrdinationParams.part_of(self.params).model_copy(update=untested)

    def _at(self, /, **choices: Any) -> "Overview":
        """Return the same result, drawn in another way. Nothing is tested again."""
        view = OverviewView.checked(self.view.model_dump() | choices)
        indices, metadata = [name for name in INDICES if name in self.alpha], self.dataset.metadata
        if view.index not in indices:
            raise InputError(
                f"This study has no index {quote(view.index)}. Choose from {listing(indices, 9)}."
            )
        if view.colour_by:
            column_named(metadata, view.colour_by)
        if (
            view.shape_by
            and (count := groups_of(column_named(metadata, view.shape_by)).nunique()) > MOST_SHAPES
        ):
            raise InputError(
                f"{quote(view.shape_by)} has {count:,} classes, and there are {MOST_SHAPES} "
                "shapes. Colour by it instead."
            )
        return replace(self, view=view)

    at = with_keywords_of(OverviewView, _at)

    @cached_property
    def alpha_tests(self) -> AlphaTests | None:
        return alpha_tests(self.alpha, self.terms) if self.terms else None

    @cached_property
    def rarefaction(self) -> pd.DataFrame | None:
        """The curves of the reads as they were given, if they are counts."""
        return rarefaction_curves(self.dataset) if self.dataset.scale == "counts" else None

    @property
    def usual_rank(self) -> str:
        return "Phylum" if self.params.rank is None and "Phylum" in self.dataset.taxonomy else NONE

    @cached_property
    def summed(self) -> Dataset:
        """The study at the rank of the bars and the heat map."""
        rank = self.view.composition_rank or self.usual_rank
        return self.dataset if says_none(rank) else at_rank(self.dataset, rank)

    @cached_property
    def composition(self) -> pd.DataFrame:
        """Each sample's shares of the most abundant taxa, and of all others."""
        return sample_composition(self.summed)

    @property
    def group_composition(self) -> pd.DataFrame | None:
        groups = self.groups
        return (
            None
            if groups is None
            else group_composition(self.composition, groups, self.design.subjects)
        )

    @property
    def min_prevalence(self) -> int:
        """The prevalence filter that later analyses will apply."""
        return least_prevalence(self.dataset.n_samples, self.params.min_prevalence)

    @property
    def notices(self) -> list[str]:
        """Warnings about what is confounded with the outcome, and is not allowed for."""
        if self.refusal or self.confounders is None or self.outcome is None:
            return [self.refusal] if self.refusal else []
        roles = self.design.roles
        is_open = [roles.get(name) in (Role.IDLE, Role.RESTATES) for name in self.confounders.index]
        return confounding_notices(self.confounders[np.array(is_open, bool)], self.outcome)

    @property
    def notes(self) -> list[str]:
        """What was removed from the table, its design, and then the notices."""
        own = [note for part in (self.terms, self.ordination) if part for note in part.notes]
        return [*self.compared.notes, *self.design.sentences, *own, *self.notices]

    @property
    def summary(self) -> str:
        return self.ordination.summary if self.ordination else self.depth_summary

    @property
    def depth_summary(self) -> str:
        depth = self.alpha["depth"]
        if self.dataset.scale != "counts":
            return (
                "The table holds no read counts, so depth is unknown. Samples add up to between "
                f"{depth.min():,.4g} and {depth.max():,.4g}."
            )
        return (
            f"Samples hold {depth.min():,.0f} to {depth.max():,.0f} reads, "
            f"with a median of {depth.median():,.0f}."
        )

    @property
    def prevalence_summary(self) -> str:
        common = int((self.dataset.prevalence >= self.min_prevalence).sum())
        return (
            f"{common:,} of the {taxa_count(self.dataset.n_taxa)} occur in at least "
            f"{self.min_prevalence} samples. Networks use only these; diversity uses all."
        )

    @property
    def composition_summary(self) -> str:
        means = self.composition.mean().drop(OTHER_TAXA, errors="ignore")
        return (
            f"The most abundant is {means.index[0]}, at {means.iloc[0]:.0%} of an average sample. "
            f"The {len(means)} named here make up {means.sum():.0%}."
        )

    def diversity_summary(self, index: str = "shannon") -> str:
        """Say what a typical sample scores, in the lowest and highest groups if there are any."""
        scores = self.alpha[index][self.alpha["table"] == self.dataset.tables[0]]
        sentence = f"{INDICES[index]} has a median of {scores.median():,.4g}"
        if len(self.dataset.tables) > 1:
            sentence += f" in {self.dataset.tables[0]}"
        if (
            self.groups is not None
            and len(medians := scores.groupby(self.groups).median().dropna()) > 1
        ):
            sentence += (
                f", from {medians.min():,.4g} where {quote(self.outcome)} is {medians.idxmin()} "
                f"to {medians.max():,.4g} where it is {medians.idxmax()}"
            )
        if index in ("chao1", "ace") and (self.alpha["chao1"] == self.alpha["observed"]).all():
            sentence += (
                ". The table has almost no single reads, so this adds nothing to the observed count"
            )
        if self.compared.values is not self.dataset.values:
            sentence += ". Depth goes with the groups, so samples are compared at even depth"
        return f"{sentence}."
