"""Apply a saved model to new samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analyses.prediction.inputs import DIVERSITY, with_diversity
from core.analyses.prediction.outcome_model import OutcomeModel, prediction_table
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote
from core.base.result import Result
from core.models.composition import composition
from core.models.matched_study import MatchedStudy
from core.study.design.depth import thinned
from core.study.preparations import needs_counts
from core.study.prepare import DataParams, clean
from core.study.ranks import at_rank, one_rank


class ApplyParams(DataParams):
    mapping: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)


@dataclass(frozen=True, eq=False, repr=False)
class NewPredictions(Result):
    """Each new sample's prediction, which is empty where the model cannot speak for it."""

    model: OutcomeModel
    dataset: Dataset
    params: ApplyParams
    mapping: pd.DataFrame
    predictions: pd.DataFrame
    seed: None = None
    main_table = "predictions"

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.dataset.notes, f"In training: {self.model.about.verdict}")

    @property
    def summary(self) -> str:
        table = self.predictions
        why = table["no_prediction_because"]
        text = (
            f"{quote(self.model.name)} was predicted for {(why == '').sum():,} of "
            f"{counted(len(table), 'sample')}. The median sample had "
            f"{table['matched_share'].median():.0%} of its reads matched."
        )
        return " ".join(
            [
                text,
                *(
                    f"No prediction for {n:,}: {reason}."
                    for reason, n in why[why != ""].value_counts().items()
                ),
            ]
        )


def apply_model(study: Dataset, model: OutcomeModel, params: ApplyParams) -> NewPredictions:
    """Clean the study as the training table was, match its taxa, and predict."""
    about, encoding = model.about, model.predictor.encoding
    pipeline = about.pipeline
    if study.tables_are_ranks:
        shared = study.taxonomy.index.isin(model.taxonomy.index)
        likeliest = study.tables[np.bincount(study.table_of, shared).argmax()] * shared.any().item()
        study = one_rank(study, params.rank or likeliest)[0]
    rank = about.rank if about.rank in study.taxonomy.columns else None
    as_trained: dict[str, str | None] = {"rank": None}
    if params.organelles == "auto" and about.keeps_organelles:
        as_trained["organelles"] = "keep"
    dataset = clean(study, params.model_copy(update=as_trained), keep_empty=True)
    dataset = _as_deep_as_in_training(dataset, about.depths)
    dataset = at_rank(dataset, rank) if (rank := params.rank or rank) else dataset
    by_reads = pipeline.zeros == "pseudo" or needs_counts(pipeline.normalisation, pipeline.zeros)
    if dataset.scale != "counts" and not encoding.depth and (by_reads or pipeline.diversity):
        raise InputError(
            "The model was trained on read counts and needs them, but this table holds "
            "none. Give the counts."
        )
    metadata = (with_diversity(dataset) if pipeline.diversity else dataset).metadata
    known = {name.casefold() for name in metadata.columns}
    if lacking := [name for name in about.levels if name.casefold() not in known]:
        remedy = (
            "Give as many tables as in training."
            if lacking[0].startswith(DIVERSITY)
            else "Add the metadata."
        )
        raise InputError(f"The model needs {listing(lacking)}, which these samples lack. {remedy}")
    matched = MatchedStudy.of(dataset, composition(dataset), model, params.mapping)
    found = model.predict(
        dataset.values @ matched.summing, _totals(dataset, model, matched), metadata
    )
    table = prediction_table(found, tuple(about.classes), metadata.index).mask(
        matched.refusals != "", axis=0
    )
    table = table.assign(matched_share=matched.share, no_prediction_because=matched.refusals)
    return NewPredictions(
        model,
        dataset.noting(*matched.notes, *_absences(model, matched)),
        params,
        matched.mapping,
        table,
    )


def _as_deep_as_in_training(dataset: Dataset, depths: tuple[float | None, ...]) -> Dataset:
    if not any(depths):
        return dataset
    caps = np.array([depth or np.inf for depth in depths])
    caps = caps if len(caps) == len(dataset.tables) else np.full(len(dataset.tables), caps.min())
    return thinned(dataset, caps).noting(
        f"As in training, deeper samples were thinned to about {caps.min():,.0f} reads."
    )


def _totals(dataset: Dataset, model: OutcomeModel, matched: MatchedStudy) -> np.ndarray:
    """For each of the model's tables, take the totals of the table that most of its taxa are in."""
    encoding, sources = model.predictor.encoding, []
    for taxa in np.split(encoding.common, encoding.table_sizes.cumsum()[:-1]):
        tables = dataset.table_of[np.isin(matched.targets, taxa)]
        if len(taxa) and not len(tables):
            raise InputError(
                f"These samples have none of {listing(model.taxonomy.index[taxa], 3)}, "
                "which the model needs. Give every table that it was trained on."
            )
        sources.append(np.bincount(tables, minlength=1).argmax())
    return dataset.totals[:, sources]


def _absences(model: OutcomeModel, matched: MatchedStudy) -> list[str]:
    encoding = model.predictor.encoding
    used = encoding.common[encoding.used]
    absent = ~np.isin(used, matched.targets)
    if not absent.any():
        return []
    weight = model.predictor.importance[: len(used)][absent].sum()
    return [
        f"The table lacks {absent.sum():,} of the {len(used):,} taxa that the model "
        f"reads, which count as absent. They carry {weight:.0%} of its importance."
    ]
