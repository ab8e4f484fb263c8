"""Split the samples into cases and controls, and say exactly how."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import Field

from core.base.arrays import Flags
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote
from core.base.params import Params
from core.numerics.two_groups import Comparison
from core.study.conditions import as_text, column_named, is_measurement, samples_where
from core.study.design.finding import with_design
from core.study.design.settings import DesignParams
from core.study.filters import drop_unusable
from core.study.groups import likely_control

CASE = "(case)"
MIN_CLASS, MIN_SUBJECTS, MIN_PAIRED = 10, 4, 6


class ClassParams(Params):
    outcome: str = Field(title="Outcome")
    """The metadata column that tells cases from controls."""
    case: str | None = Field(None, title="Cases")
    """The class that counts as cases. Separate several by commas."""
    control: str | None = Field(None, title="Controls")
    """The class or classes that the cases are compared with. By default it is all the others."""
    cut: str | None = Field(None, title="Cut")
    """If the outcome is a number, cases are the samples above “zero”, the “median” or a value. By
    default it is zero if a fifth of the samples are 0, and otherwise the median."""
    within: str | None = Field(None, title="Median within")
    """A column, such as site, in each of whose groups the median is taken separately."""


class OutcomeParams(DesignParams, ClassParams):
    pass


@dataclass(frozen=True)
class Outcome:
    """Labelled samples.

    Attributes:
        dataset: The samples with a class, and their design. Their metadata is only `CASE` and
            the factors, so that no other column affects a cache key.
        names: What to call the controls and the cases.
        column: The outcome's name.
        remarks: Sentences on who was left out.
    """

    dataset: Dataset
    names: tuple[str, str]
    column: str
    remarks: tuple[str, ...]

    @property
    def classes(self) -> pd.Series:
        """Each sample's class by name."""
        case = self.dataset.metadata[CASE]
        return pd.Series(np.take(self.names, case.astype(int)), case.index, name=self.column)

    @property
    def description(self) -> str:
        """The comparison in words, with counts."""
        cases = int(self.dataset.metadata[CASE].sum())
        compared = (
            f"Compares {counted(cases, 'sample')} of {quote(self.names[1])} with "
            f"{self.dataset.n_samples - cases:,} of {quote(self.names[0])}."
        )
        design, remarks = self.dataset.design, list(self.remarks)
        if design.has_repeats:
            by = f", by {quote(design.subject)}" * bool(design.subject)
            remarks.append(f"The test treats them as {counted(design.n_subjects, 'subject')}{by}.")
        if design.factors:
            remarks.append(f"The test allows for {listing(design.factors, 12)}.")
        return " ".join([compared, *remarks])

    def check(self) -> None:
        """Refuse classes that no test could tell apart."""
        case, design = self.dataset.metadata[CASE].to_numpy(), self.dataset.design
        if min(case.sum(), (~case).sum()) < MIN_CLASS:
            raise InputError(
                f"{self.description} Each class of {quote(self.column)} needs at least {MIN_CLASS} "
                "samples: choose other classes, or loosen the filters."
            )
        controls, cases = (set(design.subjects[rows]) for rows in (~case, case))
        apart = min(len(cases - controls), len(controls - cases))
        if apart < MIN_SUBJECTS and len(cases & controls) < MIN_PAIRED:
            raise InputError(
                f"{self.description} {quote(self.names[1])} has {counted(len(cases), 'subject')} "
                f"and {quote(self.names[0])} has {len(controls):,}, with {len(cases & controls):,} "
                f"in both. A test needs {MIN_SUBJECTS} in each class alone, or {MIN_PAIRED} in "
                "both: add subjects or, if the samples are independent, set the subject to “none”."
            )
        if (
            Comparison(np.zeros((len(case), 1)), case, design.subjects, design.terms).information
            < 1
        ):
            raise InputError(
                f"{self.description} That leaves too little to test: the subjects are too few, or "
                f"those columns give {quote(self.column)} away. Allow for fewer columns, or choose "
                "another subject column."
            )


def label_samples(samples: Dataset, params: OutcomeParams) -> Outcome:
    """Keep the samples of the two classes and find their design, or explain why not."""
    column = column_named(samples.metadata, params.outcome)
    case, control, names = two_classes(samples.metadata, column, params)
    unusable = {
        f"with no {quote(column.name)}": column.isna().to_numpy(),
        "in neither class": ~(case | control),
    }
    samples, kept, remarks = drop_unusable(samples, unusable)
    labels = pd.Series(case[kept], samples.metadata.index, name=CASE)

    def checked(dataset: Dataset) -> Outcome:
        metadata = dataset.metadata[list(dataset.design.factors)].assign(**{CASE: labels})
        found = Outcome(
            replace(dataset, metadata=metadata), names, str(column.name), tuple(remarks)
        )
        found.check()
        return found

    return checked(with_design(samples, params, checked(samples).classes, rank=params.rank))


def two_classes(
    metadata: pd.DataFrame, column: pd.Series, params: ClassParams
) -> tuple[Flags, Flags, tuple[str, str]]:
    """Mark the cases and the controls, and name the controls and the cases."""
    is_cut = params.cut or params.within or (is_measurement(column) and not params.case)
    return (_cut if is_cut else _classes)(metadata, column, params)


def _classes(
    metadata: pd.DataFrame, column: pd.Series, params: ClassParams
) -> tuple[Flags, Flags, tuple[str, str]]:
    text = as_text(column)
    sizes = text[column.sort_values().index].value_counts(sort=False)
    found = ", ".join(f"{quote(name)} ({size:,})" for name, size in sizes.head(12).items())
    if len(sizes) < 2:
        raise InputError(
            f"{quote(column.name)} has only {found or 'missing values'} among these samples, and "
            "two classes are needed. Choose another outcome, or loosen the filters."
        )
    if len(sizes) > 2 and not (params.case or params.control):
        raise InputError(
            f"{quote(column.name)} has {len(sizes)} classes: {found}. Choose which are the cases "
            "(--case) and, unless all the rest are, which are the controls (--control)."
        )
    known = text.notna().to_numpy()
    case, control = (
        samples_where(metadata, f"{column.name}={names}") if names else None
        for names in (params.case, params.control)
    )
    if case is None and control is None:
        control = (text == likely_control(sizes.index.tolist())).to_numpy()
    case = known & ~np.asarray(control) if case is None else case
    control = known & ~case if control is None else control
    if (case & control).any():
        raise InputError("A class is among both the cases and the controls. Remove it from one.")

    def name(rows: Flags) -> str:
        classes = text[rows].unique()
        joined = (
            " + ".join(classes) if len(classes) <= 2 else "the rest" if rows is control else "cases"
        )
        return f"{column.name} {joined}" if pd.api.types.is_numeric_dtype(column) else joined

    return case, control, (name(control), name(case))


def _cut(
    metadata: pd.DataFrame, column: pd.Series, params: ClassParams
) -> tuple[Flags, Flags, tuple[str, str]]:
    if not pd.api.types.is_numeric_dtype(column) or params.case or params.control:
        raise InputError(
            f"A cut needs a column of numbers, and no named classes. For {quote(column.name)}, "
            "give either a cut or the classes."
        )
    cut = (params.cut or ("median" if params.within else likely_cut(column))).lower()
    bound: float | pd.Series
    if params.within:
        if cut != "median":
            raise InputError("Only the median can be taken within groups. Cut at the median.")
        groups = column_named(metadata, params.within)
        bound, shown = column.groupby(groups).transform("median"), f"its {groups.name} median"
    else:
        bound = {"zero": 0.0, "median": column.median()}.get(
            cut, pd.to_numeric(cut, errors="coerce")
        )
        if not np.isfinite(bound):
            raise InputError(f"The cut is {quote(cut)}, but should be zero, median or a number.")
        shown = f"{bound:.4g}"
    names = (f"{column.name} ≤ {shown}", f"{column.name} > {shown}")
    return (column > bound).to_numpy(), (column <= bound).to_numpy(), names


def likely_cut(column: pd.Series) -> str:
    """Cut at zero a score that is often 0, such as severity, and any other at the median."""
    return "zero" if column.min() == 0 and (column == 0).sum() >= column.count() / 5 else "median"
