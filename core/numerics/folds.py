"""Divide samples into parts without dividing a subject, and shuffle outcomes likewise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.base.arrays import Flags, Floats, Ints

_MOST_BANDS = 5


def deal_subjects(
    strata: Ints, subjects: Ints, shares: Sequence[float], rng: np.random.Generator
) -> Ints:
    """Give each subject, whole, to the part that is furthest behind in that subject's strata.

    Subjects in rare strata go first, while every part still has room for them.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    held = np.zeros((subjects.max() + 1, strata.max() + 1))
    np.add.at(held, (subjects, strata), 1)
    sizes = np.maximum(held.sum(axis=0), 1)
    rarest = np.where(held > 0, sizes, np.inf).min(axis=1)
    held /= sizes
    filled, part_of = np.zeros((len(shares), len(sizes))), np.zeros(len(held), int)
    for subject in np.lexsort((rng.random(len(held)), rarest)):
        part = part_of[subject] = (filled @ held[subject]).argmin()
        filled[part] += held[subject] / shares[part]
    return part_of[subjects]


def held_out_folds(
    strata: Ints, subjects: Ints, count: int, rng: np.random.Generator
) -> list[Flags]:
    """Mark the samples that each fold holds out. With few subjects, there may be fewer folds."""
    parts = deal_subjects(strata, subjects, [1 / count] * count, rng)
    return [parts == part for part in np.unique(parts)]


def bands(numbers: Floats, subjects: Ints, folds: int) -> Ints:
    """Cut numbers into strata from low to high, each with enough subjects for every fold."""
    count = int(np.clip(len(np.unique(subjects)) // (2 * folds), 1, _MOST_BANDS))
    return np.searchsorted(np.quantile(numbers, np.arange(1, count) / count), numbers)


def shuffles_within(blocks: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Return `count` orders of the rows, in which each row stays within its block."""
    drawn = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
    return drawn[:, np.argsort(np.argsort(blocks, kind="stable"))]


def shuffled_labels(labels: NDArray[Any], subjects: Ints, rng: np.random.Generator) -> NDArray[Any]:
    """Shuffle labels between the subjects that have only one, and within those that have more."""
    _, first, subjects = np.unique(subjects, return_index=True, return_inverse=True)
    label = labels[first]
    is_mixed = np.bincount(subjects, labels != label[subjects]) > 0
    label[~is_mixed] = rng.permutation(label[~is_mixed])
    shuffled, rows = label[subjects], np.flatnonzero(is_mixed[subjects])
    in_order = rows[np.argsort(subjects[rows], kind="stable")]
    shuffled[in_order] = labels[rows[np.lexsort((rng.random(len(rows)), subjects[rows]))]]
    return shuffled


def smallest_p_value(labels: Ints | Flags, shuffles: Ints | Flags) -> float:
    """Return the least p-value of a test by these shuffles, some of which may change nothing."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    same = (shuffles == shuffles[:, first][:, codes]).all(axis=1)
    return float(1 + same.sum()) / (1 + len(shuffles))
