"""Settle which columns are the environment, which are set against it, and which are allowed for."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

import numpy as np
import pandas as pd

from core.analyses.ecology.property_factors import with_confounders
from core.analyses.ecology.settings import EnvironmentParams
from core.analyses.ecology.strata import LEFT_OUT, Caution, with_properties
from core.base.arrays import Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote
from core.numerics.linear_models import group_means, with_intercept
from core.study.columns import ColumnCoding, column_objection
from core.study.conditions import as_text, column_named, is_measurement
from core.study.design.depth import at_even_depth
from core.study.design.names import is_technical
from core.study.design.settings import says_none

MOST_COLUMNS = 30
_MOST_MISSING, _MOST_USED = 0.25, 2 / 3


class Side(StrEnum):
    """A column's set, as `Design.roles` records it."""

    PROPERTY = "property"
    AGAINST = "second set"


def members(samples: Dataset, side: Side) -> tuple[str, ...]:
    return tuple(name for name, role in samples.design.roles.items() if role == side)


def inputs_of(column: pd.Series) -> pd.DataFrame:
    """Code a number as itself, or each class as 0 or 1, so that the whole has variance 1."""
    coding = ColumnCoding.learned(column.to_frame(), "standard")
    values = coding.applied(column.to_frame(), "standard") * coding.spread
    levels = [level or "" for _, level in coding.inputs]
    return pd.DataFrame(values / (np.sqrt(values.var(axis=0).sum()) or 1), column.index, levels)


def side_by_side(blocks: Iterable[Floats], size: int) -> Floats:
    return np.hstack([np.empty((size, 0)), *blocks])


def with_sets(samples: Dataset, params: EnvironmentParams) -> Dataset:
    """Keep the columns of both sets and the factors, at a depth that goes with neither set."""
    wanted, remarks = _wanted(samples, params)
    sides, notes = _usable(samples, params, wanted)
    notes += remarks
    first, second = ([name for name, own in sides.items() if own == side] for side in Side)
    if not first:
        raise InputError(
            " ".join([*notes[:3], "No property is left. Add metadata, or choose other columns."])
        )
    notes.append(
        f"The properties are {listing(first, MOST_COLUMNS)}."
        + f" They are set against {listing(second, MOST_COLUMNS)}." * bool(second)
    )
    samples = with_confounders(samples.noting(*notes), params, first, second)
    design, columns = samples.design, [samples.metadata[name] for name in sides]
    metadata = pd.DataFrame(
        {
            name: _typed(samples.metadata[name], sides.get(name))
            for name in [*sides, *design.factors]
        }
    )
    terms = [inputs_of(metadata[name]).to_numpy() for name in sides]
    if lack := _lack_of_room([*terms, *design.factors.values()], design.subjects, 1):
        raise InputError(
            f"With {listing(design.factors)} allowed for, {lack}. Choose fewer columns, or allow "
            "for fewer."
        )
    samples = replace(samples, metadata=metadata, found_design=replace(design, roles=dict(sides)))
    return at_even_depth(samples, *columns)


def _typed(column: pd.Series, side: Side | None) -> pd.Series:
    """Outside the properties, a number with few values is a code for classes."""
    return column if side == Side.PROPERTY or is_measurement(column) else as_text(column)


def _named(samples: Dataset, names: Iterable[str | None]) -> list[str]:
    return [str(column_named(samples.metadata, n).name) for n in names if n and not says_none(n)]


def _wanted(samples: Dataset, params: EnvironmentParams) -> tuple[dict[str, Side], list[str]]:
    """List the named columns, then the others: measurements against classes."""
    first, second = _named(samples, params.properties), _named(samples, params.against)
    if both := [name for name in first if name in second]:
        raise InputError(f"Both sets hold {listing(both)}. Keep each column in one of them.")
    wanted = dict.fromkeys(first, Side.PROPERTY) | dict.fromkeys(second, Side.AGAINST)
    if first and params.against:
        return wanted, []
    taken = [*wanted, *_named(samples, (*params.adjust, params.cohort))]
    rest = replace(samples, metadata=samples.metadata.drop(columns=[*wanted]), notes=())
    rest = with_properties(rest, (), needed=not wanted)
    free = rest.metadata
    names = [str(name) for name in free if name not in taken and not is_technical(free[name])]
    measured = [name for name in names if is_measurement(free[name])]
    # A column that only combines others then comes after them, and is the one to be left out.
    classes = sorted((n for n in names if n not in measured), key=lambda n: free[n].nunique())
    if not first:
        wanted |= dict.fromkeys(measured or classes, Side.PROPERTY)
    if not params.against:
        wanted |= {name: Side.AGAINST for name in classes if name not in wanted}
    return wanted, [note for note in rest.notes if LEFT_OUT in note]


def _usable(
    samples: Dataset, params: EnvironmentParams, wanted: dict[str, Side]
) -> tuple[dict[str, Side], list[str]]:
    """Refuse a named column that cannot be used, and leave out any other with a note."""
    named, subjects = (
        _named(samples, (*params.properties, *params.against)),
        samples.design.subjects,
    )
    kept: dict[str, Floats] = {}
    notes: list[str] = []
    for name, side in wanted.items():
        column = _typed(samples.metadata[name], side)
        lone, missing = _lone_classes(column, subjects), int(column.isna().sum())
        gaps = f"has no value for {missing:,} of the {len(column):,} samples"
        alone = "has only one subject in " + ", ".join(
            [f"{quote(level)} ({counted(size, 'sample')})" for level, size in lone.items()][:4]
            + [f"and {len(lone) - 4:,} more"] * (len(lone) > 4)
        )
        if why := column_objection(column):
            pass
        elif lone and column.nunique() - len(lone) < 2:
            why = f"{alone}, so no two classes can be compared"
        elif name not in named and missing > _MOST_MISSING * len(column):
            why = gaps
        elif sum(wanted[other] == side for other in kept) == MOST_COLUMNS:
            why = f"is beyond the {MOST_COLUMNS} columns that a set can hold"
        else:
            more = kept | {name: inputs_of(column).to_numpy()}
            lack = _lack_of_room([*more.values()], subjects, _MOST_USED)
            why = f"is one too many: {lack}" if lack else _aliasing(more)
        if why and name in named:
            raise InputError(f"{quote(name)} {why}. Choose other columns.")
        if why:
            notes.append(f"{quote(name)} {LEFT_OUT} {why}.")
            continue
        kept = more
        if lone:
            notes.append(
                Caution(f"{quote(name)} {alone}, so that class's effect is its subject's.")
            )
        if missing:
            notes.append(
                Caution(f"{quote(name)} {gaps}. They count as the median, or as no level.")
            )
    return {name: wanted[name] for name in kept}, notes


def _lone_classes(column: pd.Series, subjects: Ints) -> dict[str, int]:
    """Count the samples of each class that only one subject is in."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2:
        return {}
    groups = pd.Series(subjects, column.index).groupby(as_text(column))
    return {str(level): len(own) for level, own in groups if own.nunique() == 1}


def _rank(blocks: Iterable[Floats], size: int) -> int:
    return int(with_intercept(side_by_side(blocks, size)).shape[1]) - 1


def _lack_of_room(blocks: list[Floats], subjects: Ints, most_used: float) -> str | None:
    """Terms that never vary within a subject have only as many observations as subjects."""
    size, count = len(subjects), int(subjects.max()) + 1
    steady = [own for own in blocks if np.allclose(own, group_means(own, subjects)[subjects])]
    for own, rows, unit in ((blocks, size, "samples"), (steady, count, "subjects")):
        if (terms := _rank(own, size)) > min(most_used * rows, rows - 3):
            return f"the columns take {counted(terms, 'term')}, which {rows:,} {unit} cannot bear"
    return None


def _aliasing(blocks: dict[str, Floats]) -> str | None:
    """Say so if, with the last column, some column has nothing of its own left to test."""
    *earlier, last = blocks
    size = len(blocks[last])

    def rank(*without: str) -> int:
        return _rank((own for name, own in blocks.items() if name not in without), size)

    whole, own = rank(), rank(*earlier)
    if (added := whole - rank(last)) == own or all(rank(name) < whole for name in blocks):
        return None
    rivals = [name for name in earlier if rank(name) - rank(name, last) > added] or earlier
    return (
        f"cannot be told apart from {listing(rivals)}: in these {size:,} samples it has "
        f"{counted(own, 'degree')} of freedom, and adds {added or 'none'}"
    )
