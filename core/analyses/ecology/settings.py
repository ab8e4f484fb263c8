"""What a user may choose about each ecological analysis."""

from typing import Annotated

from pydantic import Field

from core.base.params import Fdr
from core.study.design.settings import GroupParams

MostTaxa = Annotated[
    int,
    Field(
        ge=5,
        le=5000,
        title="Most taxa",
        description=(
            "Of the taxa in at least half of the samples, use so many of the most abundant."
        ),
    ),
]


class StrataParams(GroupParams):
    by: str | None = Field(
        None,
        title="Split by",
        description="A column, such as depth, whose groups are each analysed apart.",
    )


class PropertyParams(StrataParams):
    properties: tuple[str, ...] = ()


class DriverParams(PropertyParams):
    perplexity: float | None = Field(
        None,
        ge=2,
        title="Perplexity",
        description=(
            "About how many neighbours t-SNE keeps near. Empty: the one that best keeps the "
            "distances."
        ),
    )


class PredictabilityParams(PropertyParams):
    most_taxa: MostTaxa = 500


class ModuleParams(StrataParams):
    treatment: str = Field(
        title="Treatment",
        description="The metadata column, such as fertiliser, that taxa may be sensitive to.",
    )
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Weakest correlation",
        description="Empty: the random-matrix threshold, the highest of any stratum's.",
    )
    fdr: Fdr = 0.005
    most_taxa: MostTaxa = 1500


class HubParams(ModuleParams, PropertyParams):
    pass


class BiomarkerParams(StrataParams):
    treatments: tuple[str, ...] = Field(
        min_length=1,
        description="A metadata column, such as fertiliser or tillage, to recognise (--treatment).",
    )
    biomarkers: int = Field(
        50, ge=1, le=1000, title="Biomarkers", description="How many taxa are kept."
    )
    repeats: int = Field(
        2, ge=1, le=100, title="Repeats", description="How often the ten folds are drawn afresh."
    )
