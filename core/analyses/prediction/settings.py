"""What a user may choose about a prediction."""

from typing import Literal

from pydantic import Field

from core.base.params import Params
from core.study.classes import ClassParams
from core.study.columns import Scaler
from core.study.design.settings import GroupParams
from core.study.preparations import Normalisation, Zeros

ModelName = Literal["blend", "forest", "boosting", "linear", "auto", "bnn"]
MODELS: dict[ModelName, str] = {
    "blend": "Forest and linear blend",
    "forest": "Random forest",
    "boosting": "Boosted trees",
    "linear": "Penalised linear model",
    "auto": "Automatic choice",
    "bnn": "Bayesian neural network",
}
TaxonSet = Literal["all", "s0", "s1", "s2", "s3", "none"]
TAXON_SETS: dict[TaxonSet, str] = {
    "all": "all taxa",
    "s1": "taxa chosen by machine learning (S1)",
    "s2": "taxa chosen by networks (S2)",
    "s3": "taxa chosen by both (S3)",
    "s0": "taxa chosen by neither (S0)",
    "none": "no taxa",
}


class Pipeline(Params):
    """Everything that is done to a fold's training samples."""

    model: ModelName = Field(
        "blend",
        title="Model",
        description=(
            "“blend” averages a forest and a penalised linear model. “auto” picks among "
            "forest, boosting and linear in each fold. “bnn” is a Bayesian neural network."
        ),
    )
    taxa: TaxonSet = Field(
        "all",
        title="Taxa used",
        description=(
            "All, none, or those that each fold chooses by machine learning (s1), networks "
            "(s2), both (s3) or neither (s0)."
        ),
    )
    diversity: bool = Field(
        False,
        title="Use alpha diversity",
        description="Add each sample's richness and evenness to the predictors.",
    )
    metadata: tuple[str, ...] = ()
    with_metadata: bool = Field(
        False,
        title="Use that metadata too",
        description=(
            "Add the chosen metadata columns to the predictors, besides giving them a baseline."
        ),
    )
    normalisation: Normalisation = Field(
        "tss",
        title="Normalisation",
        description=(
            "Proportions (tss), cumulative sums (css), a common sum (com), rarefying, or log "
            "ratios (clr)."
        ),
    )
    zeros: Zeros = Field(
        "none",
        title="Zero replacement",
        description="What stands in for a taxon that was not seen.",
    )
    scaler: Scaler = Field(
        "standard", title="Metadata scaling", description="How metadata and diversity are scaled."
    )
    augment: bool = Field(
        False,
        title="Augment",
        description="Add slightly altered copies of training samples, up to 400 for each class.",
    )
    augment_within: str | None = Field(
        None,
        title="Augment within",
        description="A column, such as variety, within whose groups the alterations are sized.",
    )
    network: Literal["small", "paper"] = Field(
        "small",
        title="Network size",
        description=(
            "One hidden layer of 16 units, or the paper's five layers of three times the "
            "inputs, which takes hours without a GPU."
        ),
    )
    iterations: int = Field(
        400,
        ge=20,
        le=100_000,
        title="Sampler iterations",
        description="The length of each of the network's chains, after a warm-up half as long.",
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", title="Device", description="Where the network is sampled. “auto” prefers a GPU."
    )
    min_prevalence: int | None = None

    def idle(self) -> set[str]:
        return (
            (set() if self.model == "bnn" else {"network", "iterations", "device"})
            | (set() if self.augment else {"augment_within"})
            | (set() if self.diversity or self.metadata else {"scaler"})
        )


class PredictParams(GroupParams, Pipeline, ClassParams):
    folds: int | None = Field(
        None,
        ge=2,
        le=100,
        title="Folds",
        description="How many parts are held out in turn. Empty: 10, or 5 for slow work.",
    )
    repeats: int | None = Field(
        None,
        ge=1,
        le=100,
        title="Repeats",
        description="How often the folds are drawn afresh. Empty: 3, or 1 for slow work.",
    )
    search: bool = Field(
        False,
        title="Compare all preparations",
        description=(
            "Full model selection: try every preparation, with and without augmentation, at "
            "each rank and with each model that you list."
        ),
    )
    search_ranks: tuple[str, ...] = ()
    search_models: tuple[ModelName, ...] = Field(("forest",), min_length=1)

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline.part_of(self)
