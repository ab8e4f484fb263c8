"""What is to be predicted: classes or a number, and which samples belong together."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote
from core.preprocess.conditions import column_named, is_measurement
from core.preprocess.filters import drop_unusable
from core.preprocess.groups import groups_of, subject_codes, subject_column
from core.selection.outcome import ClassParams, two_classes

OUTCOME, SUBJECT = "(outcome)", "(subject)"
FEWEST_IN_CLASS, FEWEST_SUBJECTS, FEWEST_NUMBERS, MOST_CLASSES = 5, 3, 20, 20


@dataclass(frozen=True)
class Target:
    """Samples with a known outcome.

    Attributes:
        dataset: Its metadata gains `OUTCOME`, a class's position or a number, and `SUBJECT`.
        classes: Their names, controls first; none for a number.
        group: The column that named the subjects, if any.
    """

    dataset: Dataset
    column: str
    classes: tuple[str, ...]
    group: str | None
    remarks: tuple[str, ...]

    @property
    def truth(self) -> Floats | Ints:
        return self.dataset.metadata[OUTCOME].to_numpy()

    @property
    def subjects(self) -> Ints:
        return self.dataset.metadata[SUBJECT].to_numpy()

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.truth.astype(int), minlength=len(self.classes))

    @property
    def fewest_subjects(self) -> int:
        """The subjects in the class that has fewest. No more folds than these can be filled."""
        classes = self.truth if self.classes else np.zeros(len(self.truth))
        return int(pd.Series(self.subjects).groupby(classes).nunique().min())

    @property
    def description(self) -> str:
        text = f"Predicts {quote(self.column)} in {counted(len(self.truth), 'sample')}"
        if self.classes:
            sizes = zip(self.classes, self.sizes, strict=True)
            text += ": " + ", ".join(f"{size:,} of {quote(name)}" for name, size in sizes)
        return " ".join([f"{text}.", *self.remarks])


def find_target(dataset: Dataset, params: ClassParams, group: str | None) -> Target:
    """Keep the samples that have an outcome, or explain why it cannot be predicted."""
    metadata = dataset.metadata
    column = column_named(metadata, params.outcome)
    classes: tuple[str, ...] = ()
    truth: Floats | Ints
    if params.case or params.control or params.cut or params.within or column.nunique() <= 2:
        case, control, classes = two_classes(metadata, column, params)
        truth, known = case * 1, case | control
    elif is_measurement(column):
        truth, known = column.to_numpy(float), np.isfinite(column.to_numpy(float))
    else:
        named = groups_of(column).cat
        truth = named.codes.to_numpy(int)
        known = column.notna().to_numpy()
        classes = tuple(named.categories)
    unusable = {
        f"with no {quote(column.name)}": column.isna().to_numpy(),
        "in neither class": ~known,
    }
    dataset, kept, remarks = drop_unusable(dataset, unusable)
    subject = subject_column(metadata, group, other_than=params.outcome)
    codes = subject_codes(None if subject is None else subject[kept], dataset.n_samples)
    if subject is not None and codes.max() + 1 < len(codes):
        remarks.append(
            f"Each of the {codes.max() + 1:,} groups in {quote(subject.name)} is held out whole."
        )
    labelled = dataset.metadata.assign(**{OUTCOME: truth[kept], SUBJECT: codes})
    target = Target(
        replace(dataset, metadata=labelled),
        str(column.name),
        classes,
        None if subject is None else str(subject.name),
        tuple(remarks),
    )
    _check(target)
    return target


def _check(target: Target) -> None:
    title = quote(target.column)
    if len(target.classes) > MOST_CLASSES:
        raise InputError(
            f"{title} has {len(target.classes):,} different texts, such as "
            f"{listing(target.classes, 3)}, and up to {MOST_CLASSES} classes can be predicted. "
            "Choose cases and controls or, if it should hold numbers, correct it."
        )
    if not target.classes and len(target.truth) < FEWEST_NUMBERS:
        raise InputError(
            f"{target.description} A number needs at least {FEWEST_NUMBERS}. Add samples, "
            "or loosen the filters."
        )
    if target.classes and target.sizes.min() < FEWEST_IN_CLASS:
        raise InputError(
            f"{target.description} Each class needs at least {FEWEST_IN_CLASS} samples: "
            "choose other cases and controls, or loosen the filters."
        )
    if target.fewest_subjects < FEWEST_SUBJECTS:
        where = f"A class of {title}" if target.classes else title
        raise InputError(
            f"{where} occurs in only {counted(target.fewest_subjects, 'group')} of "
            f"{quote(target.group)}, and at least {FEWEST_SUBJECTS} are needed to hold one out. "
            "Choose a finer group, or “none” if the samples are independent."
        )
