"""The settings of training and of classifying."""

from typing import Literal

from pydantic import Field

from core.base.params import Params
from core.study.design.settings import SubjectParams
from core.study.prepare import DataParams

ClassifierName = Literal["network", "forest", "centroid"]
CLASSIFIERS: dict[ClassifierName, str] = {
    "network": "Neural network",
    "forest": "Random forest",
    "centroid": "Nearest centroid",
}
MOST_TYPES = 50


class NeuralParams(Params):
    inputs: Literal["auto", "shares", "roots"] = Field(
        "auto",
        title="Inputs",
        description="Read shares, or their square roots, which give rare taxa more say. "
        "“auto” tries both briefly, and keeps the better on the tuning samples.",
    )
    hidden: int | None = Field(
        None,
        ge=1,
        le=2048,
        title="Hidden units",
        description="In each network. Empty: ⅔ of the taxa plus the types, from 32 to 100.",
    )
    members: int = Field(
        2, ge=1, le=16, title="Networks", description="How many are trained and averaged."
    )
    dropout: float = Field(
        0.02,
        ge=0,
        le=0.9,
        title="Dropout",
        description="The share of hidden units left out of each step, against overfitting.",
    )
    optimizer: Literal["adam", "sgd"] = Field(
        "adam", title="Optimiser", description="AdamW, or gradient descent with momentum."
    )
    rate: float | None = Field(
        None,
        gt=0,
        le=10,
        title="Learning rate",
        description="Its peak. Empty: 0.05 for Adam, lower with many taxa, and 0.1 for SGD.",
    )
    epochs: int | None = Field(
        None,
        ge=3,
        le=10_000,
        title="Epochs",
        description="The most passes over the samples. Empty: 80, or more in a small study.",
    )
    patience: int | None = Field(
        None,
        ge=1,
        title="Patience",
        description="Stop after this many epochs without a better loss on the tuning samples. "
        "The best epoch is kept. Empty: three quarters of the epochs.",
    )
    class_weights: bool = Field(
        False, title="Balance the types", description="Let a rare type count as much as any other."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", title="Device", description="“auto” trains on a CUDA GPU when there is one."
    )


class FitParams(NeuralParams):
    classifier: ClassifierName = Field(
        "network",
        title="Classifier",
        description="All three are trained and scored. This one is explained, and classifies.",
    )
    repeats: int = Field(
        5, ge=2, le=50, title="Shuffles", description="How often each taxon is permuted."
    )


class TrainParams(SubjectParams, FitParams):
    label: str | None = Field(
        None,
        title="Types",
        description="The column that holds each sample's type. Empty: define types by k-means.",
    )
    types: int | None = Field(
        None,
        ge=2,
        le=MOST_TYPES,
        title="Number of types",
        description="For k-means. Empty: the number from 2 to 10 with the best silhouette.",
    )
    split: str | None = Field(
        None,
        title="Split",
        description="The shares that train, tune and are held out for scoring: 80/10/10 or "
        "60/20/20, or a column that says train, tune or holdout. Empty: such a column if there is "
        "one, otherwise 80/10/10, or 60/20/20 under 500 samples.",
    )
    name: str | None = Field(
        None, max_length=100, title="Name", description="The model's name. Empty: its column's."
    )
    only_taxa: tuple[str, ...] = ()


class AmbiguityParams(Params):
    ambiguous_below: float = Field(
        0.7,
        ge=0,
        le=1,
        title="Ambiguous below",
        description="Flag a sample whose confidence is lower than this.",
    )


class ClassifyParams(DataParams):
    """`mapping` gives the model's taxon for any of the study's, or "" for none."""

    classifier: ClassifierName | None = Field(
        None, title="Classifier", description="Empty: the one that the model was trained for."
    )
    mapping: dict[str, str] = Field(default_factory=dict)
