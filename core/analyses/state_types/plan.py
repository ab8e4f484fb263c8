"""Check a request to train, and say what it would use, before any work is done."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analyses.state_types.settings import MOST_TYPES, TrainParams
from core.analyses.state_types.split import PARTS, SPLITS
from core.base.arrays import Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote
from core.study.conditions import as_text, column_named
from core.study.design.finding import distinct_samples, with_design
from core.study.design.settings import SubjectParams
from core.study.filters import drop_samples
from core.study.groups import grouping_columns

FEWEST_SAMPLES, SMALLEST_TYPE = 30, 5
_SMALL_STUDY = 500
_TYPE_COLUMN = re.compile(r"cst|(?:state|community|entero|stomato).?type", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    """The samples to use, in the order of their ids so that a file's order decides nothing.

    Attributes:
        labels: Each sample's type, or None if k-means is to define them.
        split: One of `SPLITS`, or each sample's part.
    """

    dataset: Dataset
    labels: pd.Series | None
    subjects: Ints
    split: str | Ints
    description: str


def plan_training(dataset: Dataset, params: TrainParams) -> Plan:
    """Pick the samples, or explain why no model can be trained on them."""
    dataset = distinct_samples(dataset, params)
    metadata, before = dataset.metadata, dataset.n_samples
    label = column_named(metadata, params.label) if params.label else None
    if label is not None and params.types:
        raise InputError("Give either a column of types or a number for k-means, not both.")
    split = _split(metadata, params.split)
    for column in (label, split):
        if isinstance(column, pd.Series):
            missing = dataset.metadata[column.name].isna().to_numpy()
            dataset = drop_samples(dataset, missing, f"with no {quote(column.name)}")
    dataset = dataset.with_samples(dataset.metadata.index.argsort())
    metadata = dataset.metadata
    if dataset.n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"Training needs {FEWEST_SAMPLES} samples, and there are {dataset.n_samples}. "
            "Add samples, or classify these with a ready model."
        )
    studied = [] if label is None else [metadata[label.name]]
    dataset = with_design(dataset, SubjectParams.part_of(params), *studied, rank=params.rank)
    subject, subjects = dataset.design.subject, dataset.design.subjects
    labels = None if label is None else as_text(metadata[label.name])
    sentences = [f"Uses {counted(dataset.n_samples, 'sample')}"]
    if labels is None:
        sentences[0] += ", and defines their types by k-means."
    else:
        sentences[0] += f" of {labels.nunique()} types."
        check_types(labels, subjects if isinstance(split, str) else None)
    if lost := before - dataset.n_samples:
        sentences.append(f"Leaves out {lost:,} with no label.")
    parts = split if isinstance(split, str) else _given_parts(metadata[split.name])
    if isinstance(parts, str):
        apart = "" if subject is None else f", keeping each {quote(subject)} in one part"
        sentences.append(f"Splits them {parts}{apart}.")
    else:
        sizes = zip(np.bincount(parts), ("train", "tune", "are held out"), strict=False)
        sentences.append(f"As given, {', '.join(f'{n:,} {verb}' for n, verb in sizes)}.")
        if len(set(zip(subjects, parts, strict=True))) > len(set(subjects)):
            sentences.append("Some subjects are in several parts, which flatters the scores.")
    return Plan(dataset, labels, subjects, parts, " ".join(sentences))


def check_types(labels: pd.Series, subjects: Ints | None) -> None:
    """Refuse types that cannot be learned, or with `subjects`, cannot be split three ways."""
    sizes, title = labels.value_counts(), quote(labels.name)
    if not 2 <= len(sizes) <= MOST_TYPES:
        raise InputError(
            f"{title} has {counted(len(sizes), 'value')}, and a model takes 2 to {MOST_TYPES} "
            "types. Choose another column, or let k-means define the types."
        )
    if subjects is None:
        return
    if len(small := sizes[sizes < SMALLEST_TYPE]):
        raise InputError(
            f"A type needs {SMALLEST_TYPE} samples to be split, and {title} has fewer of "
            f"{listing(f'{name} ({size})' for name, size in small.items())}. Merge them into "
            f"another type, or filter them out (--where '{labels.name}!={small.index[0]}')."
        )
    people = pd.Series(subjects).groupby(labels.to_numpy()).nunique()
    if len(few := people.index[people < len(PARTS)]):
        raise InputError(
            f"A type needs {len(PARTS)} subjects to be split, and {title} has fewer of "
            f"{listing(few)}. Filter them out, or set the subject to “none”."
        )


def part_columns(metadata: pd.DataFrame) -> list[str]:
    """List the columns that say train, tune or holdout."""
    return [
        name
        for name in metadata.columns
        if {*PARTS[:2]} <= {str(v).lower() for v in metadata[name].dropna().unique()} <= {*PARTS}
    ]


def type_columns(metadata: pd.DataFrame) -> list[str]:
    """List the columns that could hold types."""
    parts = part_columns(metadata)
    return [
        name
        for name in grouping_columns(metadata)
        if name not in parts
        and metadata[name].nunique() <= min(MOST_TYPES, metadata[name].count() / SMALLEST_TYPE)
    ]


def likely_types(metadata: pd.DataFrame) -> str | None:
    """Suggest a column that is named like a state type, if there is one."""
    return next(filter(_TYPE_COLUMN.search, type_columns(metadata)), None)


def usual_split(metadata: pd.DataFrame) -> str:
    """Follow a column of parts; without one, keep more samples for scoring in a small study."""
    return next(iter(part_columns(metadata)), list(SPLITS)[len(metadata) < _SMALL_STUDY])


def with_parts(train: Dataset, others: dict[str, Dataset]) -> tuple[Dataset, str]:
    """Stack studies that are the given `PARTS`; return the whole, and its column of parts."""
    studies = {PARTS[0]: train, **others}
    column = "part"
    while any(column in study.metadata for study in studies.values()):
        column += "_"
    for part, study in others.items():
        shared = study.taxonomy.index.isin(train.taxa)
        if len(study.tables) != len(train.tables) or study.mean_shares[shared].sum() < 0.5:
            raise InputError(
                f"Most reads of the {part} file are in taxa that the training table lacks. "
                "Give two parts of one table."
            )
        if study.fingerprint == train.fingerprint:
            raise InputError(f"The {part} file is the training table. Give other samples.")
    taxonomy = pd.concat([study.taxonomy for study in studies.values()]).fillna("")
    first = ~taxonomy.index.duplicated()
    metadata = pd.concat(study.metadata.assign(**{column: part}) for part, study in studies.items())
    ids = metadata.index
    metadata.index = ids.where(~ids.duplicated(), ids + " (" + metadata[column].to_numpy() + ")")
    frames = (study.to_frame() for study in studies.values())
    stacked = replace(
        train,
        values=np.vstack([f.reindex(columns=taxonomy.index[first], fill_value=0) for f in frames]),
        metadata=metadata,
        taxonomy=taxonomy[first],
        table_of=np.concatenate([study.table_of for study in studies.values()])[first],
        totals=np.vstack([study.totals for study in studies.values()]),
        unplaced=None,
        inputs={name: sha for study in studies.values() for name, sha in study.inputs.items()},
        read_settings=train.read_settings
        | {part: [*study.inputs] for part, study in studies.items()},
        notes=tuple(note for study in studies.values() for note in study.notes),
    )
    return stacked, column


def _split(metadata: pd.DataFrame, asked: str | None) -> str | pd.Series:
    columns, name = part_columns(metadata), asked or usual_split(metadata)
    if name not in (*SPLITS, *columns):
        raise InputError(
            f"The split is {quote(name)}, but should be {' or '.join(SPLITS)}, or a column whose "
            "values are train, tune and, if you wish, holdout."
        )
    return name if name in SPLITS else metadata[name]


def _given_parts(column: pd.Series) -> Ints:
    parts = column.str.lower().map(PARTS.index).to_numpy(int)
    if not {0, 1} <= set(parts):
        raise InputError(
            "No labelled sample is left to train on, or none to tune on. Check that both parts "
            "have the column of types."
        )
    return parts
