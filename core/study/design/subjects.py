"""Find the column that says whose samples are whose."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.base.arrays import Floats, Ints
from core.numerics.linear_models import group_means, intraclass_correlation, with_intercept
from core.numerics.multivariate_test import MultivariateTest, z_needed
from core.study.design import names

FEWEST_UNITS = 8
_LEVEL, _LEAST_LIKENESS = 1e-4, 0.03


def subject_codes(subject: pd.Series | None, n_samples: int) -> Ints:
    """Number the subjects from 0. A sample with no subject stands alone."""
    alone = np.arange(n_samples)
    codes = alone if subject is None else subject.factorize()[0]
    return pd.factorize(np.where(codes < 0, -1 - alone, codes))[0]


def joined(subjects: Ints, first: Ints, second: Ints) -> Ints:
    """Make one subject of the two of each pair of samples."""
    size = subjects.max() + 1
    links = coo_array((np.ones(len(first)), (subjects[first], subjects[second])), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][subjects])[0]


def has_repeats(column: pd.Series) -> bool:
    return bool(column.dropna().duplicated().any())


def named_subjects(metadata: pd.DataFrame) -> list[str]:
    """List the columns that are named like a subject and have repeats, the finest first."""
    named = [n for n in metadata.columns if names.named_subject(n) and has_repeats(metadata[n])]
    return sorted(named, key=lambda name: -metadata[name].nunique())


def could_be_subject(column: pd.Series) -> bool:
    """Subjects are many and small, where batches and treatments are few and large."""
    levels, known = column.nunique(), column.dropna()
    if not has_repeats(column) or levels < 2:
        return False
    if names.named_subject(column.name):
        return True
    if names.is_technical(column) or names.named_occasion(column.name):
        return False
    if pd.api.types.is_numeric_dtype(column) and (known % 1 != 0).any():
        return False
    are_words = not any(character.isdigit() for character in "".join(map(str, known.unique())))
    fewest = FEWEST_UNITS * (2 if are_words else 1)
    return levels >= fewest and len(known) <= 2 * levels**2 and 2 * len(known) > len(column)


def alike_subject(candidates: pd.DataFrame, scores: Floats, terms: Floats) -> str | None:
    """Return the column whose repeats are most alike, once some factors are allowed for.

    If those subjects fall into larger groups that are alike too, such as cages, it is the groups.
    """
    subjects: Ints = np.arange(len(scores))
    found = None
    while len(candidates.columns):
        rows = np.unique(subjects, return_index=True)[1]
        test = MultivariateTest.of(group_means(scores, subjects), np.arange(len(rows)))
        stratum = test.beyond(group_means(terms, subjects)).strata[0]
        evidence = {}
        for name in candidates.columns:
            groups = subject_codes(candidates[name].iloc[rows], len(rows))
            sizes = np.bincount(groups)
            taken, between = (
                sizes @ np.square(group_means(part, groups)).sum(axis=1)
                for part in (stratum.basis, stratum.left)
            )
            freedom = len(sizes) - taken
            if intraclass_correlation(stratum.left, groups, stratum.basis) >= _LEAST_LIKENESS:
                # The spread of a share narrows as the groups take up more of the freedom.
                narrowing = np.sqrt(1 - freedom / stratum.freedom)
                # Small groups of unusual samples differ from each other without being alike.
                norms = np.square(stratum.left).sum(axis=1)
                inflation = np.average(norms, weights=1 / sizes[groups]) / norms.mean()
                share = between / norms.sum() / max(inflation, 1)
                evidence[name] = stratum.share_z_score(share, freedom) / narrowing
        best = max(evidence, key=evidence.__getitem__, default=None)
        if best is None or evidence[best] < z_needed(_LEVEL, len(candidates.columns)):
            break
        found, subjects = best, subject_codes(candidates[best], len(scores))
        candidates = candidates[[n for n in candidates.columns if _holds(candidates[n], subjects)]]
    return found


def icc_of(scores: Floats, subjects: Ints, terms: Floats) -> float:
    """Return the intraclass correlation of a subject's samples, once factors are allowed for."""
    basis = with_intercept(terms)
    return intraclass_correlation(scores - basis @ (basis.T @ scores), subjects, basis)


def _holds(column: pd.Series, subjects: Ints) -> bool:
    """Say whether a column puts whole subjects into fewer groups, but still enough of them."""
    is_coarser = FEWEST_UNITS <= column.nunique() <= subjects.max()
    return is_coarser and column.groupby(subjects).nunique().max() == 1
