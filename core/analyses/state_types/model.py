"""A trained model: its classifiers, what they were trained on, and how well they did."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field
from scipy.special import softmax

from core.analyses.state_types.classifiers import Classifier, Forest, NearestCentroid, NeuralNetwork
from core.analyses.state_types.reference import Reference
from core.analyses.state_types.settings import CLASSIFIERS, MOST_TYPES, ClassifierName
from core.analyses.state_types.split import HOLDOUT, tolerance_table
from core.base.arrays import Floats, Ints
from core.base.errors import counted, taxa_count
from core.base.labels import taxon_labels
from core.models.matched_study import taxonomy_frame
from core.models.model_file import STORED_AS
from core.numerics.classification import MEASURES, measures

OVERALL = "(all types)"


class About(BaseModel):
    """Everything in a model that is not an array.

    Attributes:
        taxa: Every taxon seen in training, with its lineage over `ranks`.
        clusters: The number that k-means was asked for, if it defined the types.
        holds_samples: Whether it began as a file of version 1.
    """

    model_config = ConfigDict(frozen=True)

    name: str = ""
    types: list[str] = Field(min_length=2, max_length=MOST_TYPES)
    taxa: dict[str, list[str]]
    ranks: list[str]
    classifier: ClassifierName
    organelles: Literal["remove", "keep"] = "remove"
    clusters: int | None = None
    device: str
    trained_on: str = ""
    seed: int
    settings: dict[str, Any] = {}
    holds_samples: bool = False


@dataclass(frozen=True)
class Inputs:
    """The mean share of every taxon seen, and the positions of those that the classifiers read."""

    mean_shares: Floats
    used: Ints


@dataclass(frozen=True)
class Evaluation:
    """What training measured. Axes of length three follow `CLASSIFIERS`, or `PARTS` for `sizes`.

    Attributes:
        inverse_temperature: The factor that calibrates each classifier's scores.
        falls: For each used taxon, the mean and the standard deviation of the fall in `measures`
            when that taxon is permuted.
        search: See `Clusters`; it has no rows if the types were given.
    """

    inverse_temperature: Floats = field(metadata={STORED_AS: "sharpness"})
    confusion: Ints
    calibration_error: Floats
    sizes: Ints
    losses: Floats
    falls: Floats
    search: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """All that a model file holds and, in `files`, that file's SHA-256 if it was read from one."""

    about: About
    inputs: Inputs
    network: NeuralNetwork
    forest: Forest
    centroid: NearestCentroid
    reference: Reference
    evaluation: Evaluation
    files: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.types)} types, {len(self.inputs.used)} taxa>"

    @property
    def name(self) -> str:
        return self.about.name

    @property
    def types(self) -> list[str]:
        return self.about.types

    @property
    def mean_shares(self) -> Floats:
        return self.inputs.mean_shares

    @cached_property
    def taxonomy(self) -> pd.DataFrame:
        return taxonomy_frame(self.about.taxa, self.about.ranks)

    @cached_property
    def labels(self) -> list[str]:
        """A readable name for each taxon that the classifiers read."""
        return taxon_labels(self.taxonomy.iloc[self.inputs.used])

    @property
    def cautions(self) -> list[str]:
        return [
            "An earlier TaxaLoom made this model, so its file holds training samples, and it may "
            "give a type to samples of another kind. Train it again before you pass it on."
        ] * self.about.holds_samples

    def described(self, **changes: Any) -> Self:
        return replace(self, about=self.about.model_copy(update=changes))

    def probabilities(self, shares: Floats, name: ClassifierName | None = None) -> Floats:
        """Return calibrated probabilities, from the shares of the used taxa."""
        name = name or self.about.classifier
        classifier: Classifier = getattr(self, name)
        scores = classifier.scores(np.ascontiguousarray(shares, np.float32)).astype(float)
        return softmax(
            scores * self.evaluation.inverse_temperature[[*CLASSIFIERS].index(name)], axis=1
        )

    def confusion(self, name: ClassifierName) -> Ints:
        return self.evaluation.confusion[[*CLASSIFIERS].index(name)]

    @property
    def confusion_table(self) -> pd.DataFrame:
        index = pd.MultiIndex.from_product(
            [[*CLASSIFIERS], self.types], names=["classifier", "type"]
        )
        called = [f"called_{name}" for name in self.types]
        return pd.DataFrame(self.evaluation.confusion.reshape(len(index), -1), index, called)

    @property
    def scored_on(self) -> str:
        return "holdout" if self.evaluation.sizes[HOLDOUT].any() else "tune"

    @cached_property
    def scores_by_type(self) -> pd.DataFrame:
        """Each classifier's measures, overall and for each type; the model's own comes first."""
        frames = {}
        for name in sorted(CLASSIFIERS, key=lambda name: name != self.about.classifier):
            sizes = self.confusion(name).sum(axis=1)
            frame = pd.DataFrame(measures(self.confusion(name)).T, [OVERALL, *self.types], MEASURES)
            frames[name] = frame.assign(samples=[sizes.sum(), *sizes])
        return pd.concat(frames, names=["classifier", "type"])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row for each classifier. F1, precision and recall are means over the types."""
        overall = self.scores_by_type.groupby("classifier", sort=False).head(1).droplevel("type")
        errors = pd.Series(self.evaluation.calibration_error, [*CLASSIFIERS], float)
        columns = ["accuracy", "f1", "precision", "recall", "samples"]
        return overall[columns].assign(calibration_error=errors, scored_on=self.scored_on)

    @property
    def tolerance(self) -> pd.DataFrame:
        return tolerance_table(self.evaluation.sizes, self.types)

    @property
    def perturbation(self) -> pd.DataFrame:
        """The fall in each measure when a taxon is permuted, with its standard deviation."""
        index = pd.MultiIndex.from_product(
            [[OVERALL, *self.types], self.taxonomy.index[self.inputs.used]], names=["type", "taxon"]
        )
        falls = self.evaluation.falls.transpose(3, 0, 2, 1).reshape(len(index), -1)
        columns = [f"{name}_{part}" for name in MEASURES for part in ("fall", "sd")]
        return pd.DataFrame(falls, index, columns).astype(float).round(7)

    @cached_property
    def informative(self) -> Ints:
        """The used taxa's positions, by fall in accuracy and then by how the centroids differ."""
        fall = self.evaluation.falls[:, 0, MEASURES.index("accuracy"), 0]
        return np.lexsort((-self.centroid.centroids.var(axis=0), -fall.clip(0)))

    @property
    def summary(self) -> str:
        own, sizes = self.scores.iloc[0], self.confusion("network").sum(axis=1)
        samples = "held-out sample" if self.scored_on == "holdout" else "tuning sample"
        text = (
            f"The {CLASSIFIERS[self.about.classifier].lower()} gives the right type to "
            f"{own['accuracy']:.1%} of {counted(own['samples'], samples)}, from "
            f"{taxa_count(len(self.inputs.used))}. Always naming the commonest of the "
            f"{len(self.types)} types would reach {sizes.max() / sizes.sum():.1%}."
        )
        if self.scored_on == "tune":
            text += " These samples also stopped the training, so the figure is a little kind."
        if self.about.clusters:
            text += " k-means made the types, so this shows only that they can be assigned again."
        return text
