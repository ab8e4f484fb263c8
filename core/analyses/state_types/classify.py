"""Give new samples their types, by a trained model or by centroids."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.analyses.state_types.model import Model
from core.analyses.state_types.settings import AmbiguityParams, ClassifyParams
from core.analyses.state_types.valencia import MAIN_TYPE, Centroids, valencia_shares
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.errors import counted, quote
from core.base.labels import taxon_labels
from core.base.result import Result
from core.models.composition import composition
from core.models.matched_study import MatchedStudy
from core.numerics.distances import yue_clayton
from core.study.prepare import clean

UNLIKE = "resembles nothing in training"


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Result):
    """New samples, as a model sees them.

    Attributes:
        mapping: Each taxon's `model_taxon`, `how` it matched, and `mean_share`.
        scores: Each sample's probability of each type or, for centroids, its similarity.
        refusals: Why a sample gets no type, or "".
        shares, coordinates: The samples on a trained model's taxa, and on its map.
    """

    model: Model | Centroids
    dataset: Dataset
    params: ClassifyParams
    mapping: pd.DataFrame
    matched_share: Floats
    scores: Floats
    refusals: pd.Series
    shares: Floats
    coordinates: Floats | None = None
    ambiguity: AmbiguityParams = AmbiguityParams()  # noqa: RUF009 (it is frozen)
    main_table = "assignments"

    def at(self, ambiguous_below: float = AmbiguityParams().ambiguous_below) -> Self:
        """Return the same types, with those of lower confidence than this flagged."""
        limit = AmbiguityParams.checked({"ambiguous_below": ambiguous_below})
        return replace(self, ambiguity=limit)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.dataset.notes

    @property
    def common_taxa(self) -> tuple[str, ...]:
        """The model's taxa that this study also has."""
        return tuple(sorted(set(self.mapping["model_taxon"]) - {""}))

    @property
    def model_labels(self) -> dict[str, str]:
        taxonomy = self.model.taxonomy
        return dict(zip(taxonomy.index, taxon_labels(taxonomy), strict=True))

    @cached_property
    def assignments(self) -> pd.DataFrame:
        """One row for each sample."""
        index, types = self.refusals.index, self.model.types
        typed = (self.refusals == "").to_numpy()
        scores = np.where(typed[:, None], self.scores, np.nan)
        order = np.argsort(-self.scores, axis=1, kind="stable")[:, :2]
        best, second = np.take_along_axis(scores, order, axis=1).T
        cst, runner_up = np.where(typed, np.array(types, object)[order.T], "")
        table = pd.DataFrame(
            {
                "cst": cst,
                "confidence": best,
                "ambiguous": (best < self.ambiguity.ambiguous_below).astype(int),
                "runner_up": runner_up,
                "runner_up_confidence": second,
                "matched_share": self.matched_share,
                "no_type_because": self.refusals,
            },
            index,
        )
        if isinstance(self.model, Model):
            return table.join(pd.DataFrame(scores, index, [f"p_{name}" for name in types]))
        table = table.join(pd.DataFrame(scores, index, [f"{name}_sim" for name in types]))
        return table.assign(subCST=cst, score=best, CST=[MAIN_TYPE.get(name, name) for name in cst])

    @property
    def summary(self) -> str:
        table = self.assignments
        typed = table["cst"][table["cst"] != ""]
        text = f"{len(typed):,} of {counted(len(table), 'sample')} got a type"
        if len(typed):
            text += (
                f", most often {quote(typed.mode()[0])}; {table['ambiguous'].sum():,} are ambiguous"
            )
        text += f". The median sample had {np.median(self.matched_share):.0%} of its reads matched."
        reasons = self.refusals[self.refusals != ""].value_counts()
        return " ".join([text, *(f"No type for {n:,}: {why}." for why, n in reasons.items())])


def classify(dataset: Dataset, model: Model | Centroids, params: ClassifyParams) -> Classification:
    """Match the taxa, and type every sample that the model can speak for."""
    if params.organelles == "auto":
        as_trained = model.about.organelles if isinstance(model, Model) else "keep"
        params = params.model_copy(update={"organelles": as_trained})
    dataset = clean(dataset, params, keep_empty=True)
    own, notes = (
        (composition(dataset), []) if isinstance(model, Model) else valencia_shares(dataset)
    )
    matched, coordinates = MatchedStudy.of(dataset, own, model, params.mapping), None
    shares: Floats
    if isinstance(model, Model):
        shares = np.asarray(own @ matched.summing[:, model.inputs.used], np.float32)
        scores = model.probabilities(shares, params.classifier)
        unlike, coordinates = model.reference.locate(shares)
        notes += model.cautions
    else:
        shares = own @ matched.summing
        elsewhere = np.square(own[:, matched.targets < 0]).sum(axis=1)
        scores = yue_clayton(shares, model.values, elsewhere)
        unlike = scores.max(axis=1) == 0
    return Classification(
        model,
        dataset.noting(*notes, *matched.notes),
        params,
        matched.mapping,
        matched.share,
        scores,
        matched.refusals.mask(unlike & (matched.refusals == ""), UNLIKE),
        shares,
        coordinates,
    )
