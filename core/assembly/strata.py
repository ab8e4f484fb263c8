"""Split a study into strata, and give each only the metadata that an analysis reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from core.assembly.settings import StrataParams
from core.base.analysis import Analysis, Context, P, R, run_as_task
from core.base.arrays import Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote, taxa_count
from core.prediction.target import SUBJECT
from core.preprocess.columns import column_objection, usable_columns
from core.preprocess.conditions import column_named
from core.preprocess.filters import drop_samples, most_abundant
from core.preprocess.groups import groups_of, subject_codes, subject_column
from core.preprocess.prepare import clean

WHOLE = "All samples"
FEWEST_SAMPLES, FEWEST_SUBJECTS, FEWEST_TAXA, MOST_STRATA = 12, 5, 5, 20
S = TypeVar("S", bound=StrataParams)


@dataclass(frozen=True)
class Strata:
    """The cleaned study, and each of its parts that can be analysed, by name."""

    dataset: Dataset
    parts: dict[str, Dataset]
    warnings: tuple[str, ...]

    @property
    def description(self) -> str:
        if [*self.parts] == [WHOLE]:
            return f"Uses {counted(self.parts[WHOLE].n_samples, 'sample')}."
        sizes = (
            f"{name} ({counted(part.n_samples, 'sample')})" for name, part in self.parts.items()
        )
        return f"Analyses {', '.join(sizes)}."

    @property
    def notes(self) -> tuple[str, ...]:
        """The study's notes, then the parts' own, each once and with the parts that it is for."""
        owners: dict[str, list[str]] = {}
        for name, part in self.parts.items():
            for note in part.notes:
                owners.setdefault(note, []).append(name)
        own = [
            note if len(names) == len(self.parts) else f"{', '.join(names)}: {note}"
            for note, names in owners.items()
        ]
        return (*self.dataset.notes, self.description, *self.warnings, *own)

    def each(self, analysis: Analysis[P, R], params: P, context: Context) -> dict[str, R]:
        return {
            name: run_as_task(context, name, analysis, part, params)
            for name, part in self.parts.items()
        }


def split(
    study: Dataset,
    params: S,
    prepare: Mapping[str, Callable[[Dataset], Dataset]],
    *,
    whole_too: bool = False,
) -> Strata:
    """Prepare each stratum in some named ways. One that is refused is left out with a warning."""
    dataset = clean(study, params)
    subject = subject_column(dataset.metadata, params.group, other_than=params.by)
    codes = subject_codes(subject, dataset.n_samples)
    if subject is not None and codes.max() + 1 < len(codes):
        dataset = dataset.noting(
            f"Samples that share {quote(subject.name)} are held out, and shuffled, together."
        )
    taken = [] if subject is None else [subject.name]
    metadata = dataset.metadata.drop(columns=taken).assign(**{SUBJECT: codes})
    whole = replace(dataset, metadata=metadata, notes=())
    strata = {WHOLE: whole} if whole_too or not params.by else {}
    if params.by:
        column = column_named(dataset.metadata, params.by)
        levels = groups_of(column)
        if len(levels.cat.categories) > MOST_STRATA:
            raise InputError(
                f"{quote(column.name)} has {len(levels.cat.categories):,} groups, and up to "
                f"{MOST_STRATA} can be analysed apart. Split by another column."
            )
        if not whole_too:
            dataset = drop_samples(
                dataset, levels.isna().to_numpy(), f"with no {quote(column.name)}"
            )
        prefix = f"{column.name} " * pd.api.types.is_numeric_dtype(column)
        strata |= {
            prefix + level: whole.with_samples((levels == level).to_numpy())
            for level in levels.cat.categories
        }
    parts, refusals = {}, {}
    for stratum, samples in strata.items():
        for way, prepared in prepare.items():
            name = " in ".join(filter(None, [way, stratum if params.by or not way else ""]))
            try:
                parts[name] = prepared(_large_enough(samples))
            except InputError as error:
                refusals[name] = str(error)
    if not parts:
        name, reason = next(iter(refusals.items()))
        raise InputError(f"No stratum can be analysed. {name}: {reason}" if params.by else reason)
    return Strata(
        dataset, parts, tuple(f"{quote(name)} is left out. {why}" for name, why in refusals.items())
    )


def _large_enough(samples: Dataset) -> Dataset:
    subjects = samples.metadata[SUBJECT].nunique()
    if samples.n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"It has {counted(samples.n_samples, 'sample')}, and {FEWEST_SAMPLES} are needed. "
            "Use larger strata, or add samples."
        )
    if subjects < FEWEST_SUBJECTS:
        raise InputError(
            f"Its samples come from {counted(subjects, 'group')}, and {FEWEST_SUBJECTS} are "
            "needed. Choose a finer group, or “none” if the samples are independent."
        )
    return samples


def subjects_of(samples: Dataset) -> Ints:
    return samples.metadata[SUBJECT].to_numpy()


def with_properties(samples: Dataset, names: tuple[str, ...], *, needed: bool) -> Dataset:
    """Keep the named columns, or all that describe the samples, less any of no use here."""
    metadata = samples.metadata.drop(columns=SUBJECT)
    columns = [column_named(metadata, name) for name in names or metadata.columns]
    objections = {column.name: why for column in columns if (why := column_objection(column))}
    kept = usable_columns(
        metadata, [str(column.name) for column in columns if column.name not in objections]
    )
    notes = [f"{quote(name)} is left out: it {why}." for name, why in objections.items()]
    if needed and kept.columns.empty:
        raise InputError(
            " ".join(
                [
                    *notes[:3],
                    "There is no property to explain the community by. Add metadata, or choose "
                    "other columns.",
                ]
            )
        )
    if gaps := [name for name in kept if kept[name].isna().any()]:
        notes.append(f"Values missing from {listing(gaps)} count as the median, or as no level.")
    return replace(samples, metadata=kept.assign(**{SUBJECT: subjects_of(samples)})).noting(*notes)


def common(samples: Dataset, min_prevalence: int | None, most: int) -> Dataset:
    """Keep the most abundant of the taxa in half of the samples, or in `min_prevalence`."""
    least = (samples.n_samples + 1) // 2 if min_prevalence is None else min_prevalence
    kept = samples.with_taxa((samples.prevalence >= least) & (np.ptp(samples.shares(), axis=0) > 0))
    if kept.n_taxa < FEWEST_TAXA:
        raise InputError(
            f"It has {taxa_count(kept.n_taxa)} in at least {counted(least, 'sample')}, and "
            f"{FEWEST_TAXA} are needed. Lower the minimum prevalence."
        )
    return most_abundant(
        kept.noting(f"{taxa_count(kept.n_taxa)} occur in at least {counted(least, 'sample')}."),
        most,
    )
