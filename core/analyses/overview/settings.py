"""What a user may choose about an overview: what is tested, and how it is drawn."""

from typing import Annotated, Literal

from pydantic import Field

from core.base.params import Flag, Names, Params
from core.numerics.term_test import PERMUTATIONS
from core.study.design.settings import DesignParams
from core.study.distances import DistanceParams

AXES, MOST_SHAPES = 5, 8


class TermParams(Params):
    outcome: str | None = Field(None, title="Compare by")
    """The metadata column whose groups are compared. A column of measurements is tested as a
    number."""
    terms: Annotated[Names, Flag("term")] = Field((), title="Also test")
    """Further columns that are tested together with it. Two names with a colon between them, such
    as diet:sex, test whether the effect of one depends on the other."""


class SimilarityParams(DistanceParams):
    ordination: Literal["pcoa", "nmds"] = Field("pcoa", title="Map")
    """How samples are placed. PCoA keeps the distances as well as it can, and NMDS their order."""
    term_order: Literal["marginal", "sequential"] = Field("marginal", title="Order of terms")
    """A marginal test allows for all the other terms. A sequential one allows only for the design
    and for the terms that are listed before it."""
    permutations: int = Field(PERMUTATIONS, ge=99, le=9999, title="Permutations")
    """How many shuffles give each PERMANOVA p-value. More can show smaller p-values."""


class OrdinationParams(SimilarityParams, TermParams):
    pass


class OverviewParams(DesignParams, OrdinationParams):
    pass


class OverviewView(Params):
    index: str = Field(default="shannon", title="Index")
    """The index of alpha diversity that is drawn, by its column in diversity.csv."""
    composition_rank: str | None = Field(default=None, title="Sum the taxa to")
    """The rank to which the bars and the heat map sum the taxa, or “none”. By default it is the
    phylum, unless the whole study is summed to a rank."""
    colour_by: str | None = Field(default=None, title="Colour by")
    """The metadata column that colours the map of samples. By default it is the outcome."""
    shape_by: str | None = Field(default=None, title="Shape by")
    """A metadata column of up to 8 classes, which sets the shape of each sample on the map."""
    x_axis: int = Field(default=1, ge=1, le=AXES, title="Across")
    """Which axis of the PCoA is drawn from left to right."""
    y_axis: int = Field(default=2, ge=1, le=AXES, title="Up")
    """Which axis of the PCoA is drawn from bottom to top."""
    ellipses: Literal["samples", "none"] = Field(default="samples", title="Ellipses")
    """Whether each colour gets an ellipse that holds about 95% of its samples."""
