"""What a user may choose about each ecological analysis."""

from typing import Annotated

from pydantic import Field

from core.base.params import Fdr, Flag, Names
from core.study.design.settings import GroupParams
from core.study.distances import DistanceParams

MostTaxa = Annotated[
    int,
    Field(
        ge=5,
        le=5000,
        title="Most taxa",
        description=("How many of the most abundant taxa are used, of those in half the samples."),
    ),
]


class StrataParams(GroupParams):
    by: str | None = Field(None, title="Split by")
    """A metadata column, such as soil depth, whose groups of samples are each analysed apart."""


class PropertyParams(StrataParams):
    properties: Annotated[Names, Flag("property")] = Field((), title="Properties")
    """The treatments and measurements that may explain the community. By default all the metadata
    is used."""


class DriverParams(PropertyParams):
    perplexity: float | None = Field(None, ge=2, title="Perplexity")
    """Roughly how many neighbours of each sample t-SNE keeps close. By default it is the number
    that best preserves the distances between samples."""


class EnvironmentParams(DistanceParams, StrataParams):
    properties: Annotated[Names, Flag("property")] = Field((), title="Properties")
    """The columns that describe the environment, such as pH and nitrate. By default they are all
    the measurements or, if there are none, the columns of classes."""
    against: Names = Field((), title="Set against")
    """A second set of columns, such as treatments or coordinates, or “none”. Variance is
    partitioned between the two sets, and partial Mantel tests hold this one constant. By default
    it is the other columns of classes."""
    permutations: int = Field(999, ge=99, le=9999, title="Permutations")
    """How many shuffles each p-value is computed from."""
    most_taxa: int = Field(30, ge=5, le=100, title="Taxa in the heat map")
    """How many of the most abundant taxa are correlated with each property."""


class AssemblyParams(StrataParams):
    compare: str | None = Field(None, title="Compare groups of")
    """A metadata column, such as treatment, whose groups each get their own shares. Unlike a split,
    it leaves all samples with one pool of taxa, against which a group's selection can show."""
    randomisations: int = Field(999, ge=99, le=9999, title="Randomisations")
    """How many times each of the two null models is drawn."""


class PredictabilityParams(PropertyParams):
    most_taxa: MostTaxa = 500


class ModuleParams(StrataParams):
    treatment: str = Field(title="Treatment")
    """The metadata column, such as fertiliser, that taxa may be sensitive to."""
    threshold: float | None = Field(None, ge=0, le=1, title="Weakest correlation")
    """The weakest correlation that makes an edge. By default it is chosen from the data by random
    matrix theory, and is the same for all groups."""
    fdr: Fdr = 0.005
    most_taxa: MostTaxa = 1500


class HubParams(ModuleParams, PropertyParams):
    pass


class BiomarkerParams(StrataParams):
    treatments: Annotated[Names, Flag("treatment")] = Field(min_length=1, title="Treatments")
    """The metadata columns, such as fertiliser or tillage, to recognise from the taxa."""
    biomarkers: int = Field(50, ge=1, le=1000, title="Biomarkers")
    """How many taxa are kept as biomarkers of each treatment."""
    repeats: int = Field(2, ge=1, le=100, title="Repeats")
    """How many times the ten-fold cross-validation is repeated with new folds."""
