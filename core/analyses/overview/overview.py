"""A first look at a study, before any rare taxon is filtered out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import Field

from core.analyses.overview.ordination import ORDINATION, Ordination, OrdinationParams
from core.base.analysis import Analysis, Context
from core.base.dataset import Dataset
from core.base.design import Design
from core.base.errors import InputError, quote, taxa_count
from core.base.result import Result
from core.numerics.diversity import INDICES, alpha_diversity
from core.study.conditions import column_named, is_measurement, samples_where
from core.study.contaminants import contaminant_scores
from core.study.design.confounding import confounders, confounding_notices
from core.study.design.depth import at_even_depth
from core.study.design.finding import distinct_samples, with_design
from core.study.design.outcomes import InseparableError
from core.study.design.settings import DesignParams, SubjectParams
from core.study.design.words import Role
from core.study.filters import least_prevalence
from core.study.groups import grouping_columns, groups_of
from core.study.ranks import at_rank

OTHER_TAXA = "All others"
_TAXA_IN_BARS = 10


class OverviewParams(DesignParams):
    outcome: str | None = Field(None, title="Compare by")
    """The metadata column whose groups are compared."""


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Result):
    """Depth, diversity and composition.

    Attributes:
        dataset: The study after cleaning, with its rare taxa and its design.
        compared: The same at even depth, if depth goes with the outcome.
        refusal: Why the outcome cannot be tested, if it cannot.
        groups: Each sample's group under the outcome.
        alpha: Depth and diversity, one row per sample and table.
        composition: Each sample's shares of the most abundant taxa, and of all others.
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
    composition: pd.DataFrame
    confounders: pd.DataFrame | None
    contaminants: pd.DataFrame | None
    ordination: Ordination | None = None
    seed: int | None = None
    main_table = "alpha"

    @property
    def design(self) -> Design:
        return self.dataset.design

    @property
    def tested(self) -> OrdinationParams:
        return OrdinationParams(outcome=None if self.refusal else self.outcome)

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
        return confounding_notices(self.confounders[is_open], self.outcome)

    @property
    def notes(self) -> list[str]:
        """What was removed from the table, its design, and then the notices."""
        return [*self.compared.notes, *self.design.sentences, *self.notices]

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


def overview(study: Dataset, params: OverviewParams) -> Overview:
    """Compute everything that is quick: all but the ordination."""
    dataset, studied = distinct_samples(study, params), []
    outcome = groups = confounded = contaminants = refusal = None
    if params.outcome is not None:
        outcome = str(column_named(dataset.metadata, params.outcome).name)
        if outcome not in grouping_columns(study.metadata):
            raise InputError(
                f"The column {quote(outcome)} is the same for all samples, or different for nearly "
                "all, so it makes no groups. Choose another."
            )
        column = dataset.metadata[outcome]
        # Classes come from the whole study, so that each keeps its colour under any filter.
        groups = groups_of(column if is_measurement(column) else study.metadata[outcome])[
            column.index
        ]
        depth = pd.Series(dataset.totals.sum(axis=1), dataset.metadata.index)
        confounded = confounders(
            dataset.metadata, outcome, depth if dataset.scale == "counts" else None
        )
        studied = [column]
    try:
        dataset = with_design(dataset, params, *studied, rank=params.rank)
    except InseparableError as error:
        refusal = str(error)
        dataset = with_design(dataset, SubjectParams.part_of(params), *studied, rank=params.rank)
    compared = at_even_depth(dataset, *studied)
    if params.controls:
        contaminants = contaminant_scores(study, samples_where(study.metadata, params.controls))
    by_phylum = params.rank is None and "Phylum" in dataset.taxonomy
    composition = _composition(at_rank(dataset, "Phylum") if by_phylum else dataset)
    alpha = alpha_diversity(compared)
    if compared.values is not dataset.values:
        alpha = alpha.assign(compared_at_depth=alpha["depth"], depth=dataset.totals.T.ravel())
    found = (outcome, groups, alpha, composition, confounded, contaminants)
    return Overview(dataset, compared, refusal, params, *found)


def _composition(dataset: Dataset) -> pd.DataFrame:
    top = np.argsort(-dataset.mean_shares, kind="stable")[:_TAXA_IN_BARS]
    shares = dataset.with_taxa(top).shares() / len(dataset.tables)
    frame = pd.DataFrame(shares, dataset.metadata.index, [dataset.labels[i] for i in top])
    if dataset.n_taxa > _TAXA_IN_BARS:
        frame[OTHER_TAXA] = (1 - frame.sum(axis=1)).clip(lower=0)
    return frame


def _explore(dataset: Dataset, params: OverviewParams, context: Context) -> Overview:
    quick = overview(dataset, params)
    ordination = context.run(ORDINATION, quick.compared, quick.tested)
    return replace(quick, ordination=ordination, seed=context.seed)


EXPLORE = Analysis("explore", _explore, OverviewParams, cached=False)
