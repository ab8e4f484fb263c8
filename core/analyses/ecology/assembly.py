"""Sort pairs of communities by the process that their turnover suggests (Stegen et al. 2013)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.analyses.ecology.settings import AssemblyParams
from core.analyses.ecology.strata import (
    Caution,
    Strata,
    at_most,
    each_table,
    split,
    with_cautions,
    with_factors,
)
from core.base.analysis import Analysis, Context
from core.base.arrays import Flags, Floats, Ints
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote, taxa_count
from core.numerics.turnover import NearestTaxa, SpeciesPool, beta_nti, bray_curtis_pairs
from core.study.conditions import column_named
from core.study.design.depth import at_even_depth
from core.study.filters import drop_samples, most_abundant
from core.study.groups import groups_of
from core.study.phylogeny import on_tree
from core.study.ranks import one_rank

PROCESSES = (
    "variable selection",
    "homogeneous selection",
    "dispersal limitation",
    "homogenising dispersal",
    "drift",
)
ALL, BETWEEN, SAME_SUBJECT = "All pairs", "Between groups", "Within subjects"
NTI_LIMIT, RAUP_CRICK_LIMIT = 2, 0.95
MOST_SAMPLES, MOST_TAXA = 500, 10_000
_FEWEST_TAXA, _MOST_GROUPS, _FEWEST_FOR_INTERVAL, _BATCHES = 10, 12, 5, 20


@dataclass(frozen=True)
class Assembly:
    """Each pair of samples, and the processes' shares in each `kind` of pair, `ALL` first."""

    pairs: pd.DataFrame
    shares: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"processes": self.shares, "pairs": self.pairs}

    @property
    def summary(self) -> str:
        whole = self.shares[self.shares["kind"] == ALL]
        variable, homogeneous, limited, homogenising, drift = whole["share"]
        apart = " from different subjects" * bool((self.pairs["kind"] == SAME_SUBJECT).any())
        return (
            f"Of {counted(whole['pairs'].iloc[0], 'pair')} of samples{apart}, "
            f"{variable + homogeneous:.0%} point to selection ({variable:.0%} variable, "
            f"{homogeneous:.0%} homogeneous), {limited + homogenising:.0%} to dispersal "
            f"({limited:.0%} limited, {homogenising:.0%} homogenising), and {drift:.0%} to drift "
            "or to no one process."
        )


def plan_assembly(study: Dataset, params: AssemblyParams) -> Strata:
    if study.phylogeny is None:
        on_tree(study, "βNTI")
    if study.scale != "counts":
        raise InputError(
            "Raup–Crick needs read counts, since it deals each sample's reads out again. Load "
            "the counts."
        )
    study = one_rank(study, params.rank)[0]
    ways = each_table(study, partial(_prepared, params))
    compare = [params.compare] if params.compare else []
    return split(study, params, ways, treatments=compare, compared=True)


def _prepared(params: AssemblyParams, samples: Dataset) -> Dataset:
    samples = samples.with_taxa(samples.prevalence > 0)
    samples = with_cautions(samples, lambda own: on_tree(own, "βNTI")[0])
    samples = at_most(samples, MOST_SAMPLES)
    groups = [_groups(samples, params.compare)] if params.compare else []
    if factors := with_factors(samples, params, *groups).design.factors:
        samples = samples.noting(
            f"The null models cannot allow for {listing(factors)}, so turnover that is due to "
            f"{'it' if len(factors) == 1 else 'them'} counts like any other. Compare or split by "
            "a column to keep its groups apart."
        )
    metadata = pd.DataFrame({own.name: own for own in groups}, samples.metadata.index)
    samples = at_even_depth(replace(samples, metadata=metadata), *groups)
    samples = samples.with_taxa(samples.prevalence > 0)
    samples = with_cautions(samples, partial(most_abundant, most=MOST_TAXA))
    samples = drop_samples(samples, samples.values.sum(axis=1) == 0, "with no taxon on the tree")
    if (missing := int((samples.prevalence < samples.n_samples).sum())) < _FEWEST_TAXA:
        raise InputError(
            f"βNTI follows the taxa that two samples do not share, but only {missing:,} of the "
            f"{taxa_count(samples.n_taxa)} are ever absent, and {_FEWEST_TAXA} are needed. Use "
            "the table with its rare taxa."
        )
    for column in groups:
        subjects = pd.Series(samples.design.subjects).groupby(
            samples.metadata[column.name].to_numpy()
        )
        samples = samples.noting(
            *(
                Caution(
                    f"{quote(level)} has {counted(len(own), 'sample')} of only one subject, so "
                    "it has no shares of its own."
                )
                for level, own in subjects
                if own.nunique() == 1
            )
        )
    return samples


def _groups(samples: Dataset, name: str) -> pd.Series:
    groups = groups_of(column_named(samples.metadata, name))
    if (count := groups.nunique()) > _MOST_GROUPS:
        raise InputError(
            f"{quote(groups.name)} has {count:,} groups, and up to {_MOST_GROUPS} can be "
            "compared. Choose another column."
        )
    return groups.astype(object)


def _summed(
    draw: Callable[[int, np.random.Generator], Floats],
    count: int,
    context: Context,
    progress: Callable[[float], None],
) -> Floats:
    """Add up a fixed number of batches in a fixed order, whatever the number of cores."""
    sizes, done = [len(own) for own in np.array_split(np.arange(count), _BATCHES)], []

    def batch(job: tuple[int, np.random.Generator]) -> Floats:
        found = draw(*job)
        done.append(job[0])
        progress(sum(done) / count)
        return found

    return np.sum(context.map(batch, zip(sizes, context.rng.spawn(_BATCHES), strict=True)), axis=0)


def phylogenetic_turnover(samples: Dataset, count: int, context: Context) -> tuple[Floats, Floats]:
    """Return βMNTD and βNTI, in the order of `np.triu_indices(n, 1)`."""
    tree = on_tree(samples, "βNTI")[1]
    tips = np.array([tree.tips[name] for name in samples.taxa])
    nearest = NearestTaxa.of(samples.values, tree.parents, tree.lengths, tips)
    observed = nearest.beta_mntd()
    sums = _summed(
        partial(nearest.null_sums, observed),
        count,
        context,
        lambda done: context.progress(0.3 * done, "Shuffling the tree's tips"),
    )
    return observed, beta_nti(sums, count)


def _assembly(samples: Dataset, params: AssemblyParams, context: Context) -> Assembly:
    count, subjects = params.randomisations, samples.design.subjects
    mntd, nti = phylogenetic_turnover(samples, count, context)
    bray_curtis = bray_curtis_pairs(samples.values)
    signs = _summed(
        partial(SpeciesPool.of(samples.values).null_signs, bray_curtis),
        count,
        context,
        lambda done: context.progress(0.3 + 0.7 * done, "Drawing null communities"),
    )
    index = signs / count
    rules = [nti > NTI_LIMIT, nti < -NTI_LIMIT, index > RAUP_CRICK_LIMIT, index < -RAUP_CRICK_LIMIT]
    process = np.select(rules, range(4), 4)
    a, b = np.triu_indices(samples.n_samples, 1)
    is_apart = subjects[a] != subjects[b]
    kinds = {ALL: is_apart}
    for _, column in samples.metadata.items():
        codes, levels = pd.factorize(column, sort=True)
        for code, level in enumerate(levels):
            kinds[f"{column.name}: {level}"] = is_apart & (codes[a] == code) & (codes[b] == code)
        kinds[BETWEEN] = is_apart & (codes[a] != codes[b]) & (codes[a] >= 0) & (codes[b] >= 0)
    kinds = {name: own for name, own in (kinds | {SAME_SUBJECT: ~is_apart}).items() if own.any()}
    pairs = {
        "first": samples.metadata.index[a],
        "second": samples.metadata.index[b],
        "kind": np.select([*kinds.values()][::-1], [*kinds][::-1], ALL),
        "beta_mntd": mntd,
        "beta_nti": nti,
        "bray_curtis": bray_curtis,
        "raup_crick": index,
        "process": np.array(PROCESSES)[process],
    }
    shares = [
        _shares(name, process[own, None] == np.arange(5), subjects[a[own]], subjects[b[own]])
        for name, own in kinds.items()
    ]
    return Assembly(pd.DataFrame(pairs), pd.concat(shares, ignore_index=True))


def _shares(kind: str, marks: Flags, first: Ints, second: Ints) -> pd.DataFrame:
    """Pairs that share a subject are not independent, so the jackknife leaves subjects out."""
    is_apart, shares, margin = first != second, marks.mean(axis=0), np.nan
    own = pd.DataFrame(np.vstack([marks, marks[is_apart]]))
    left = marks.sum(axis=0) - own.groupby(np.append(first, second[is_apart])).sum().to_numpy()
    if (count := len(left)) >= _FEWEST_FOR_INTERVAL and left.sum(axis=1).all():
        errors = (left / left.sum(axis=1, keepdims=True)).std(axis=0) * np.sqrt(count - 1)
        margin = stdtrit(count - 1, 0.975) * errors
    columns = {
        "kind": kind,
        "pairs": len(marks),
        "subjects": count,
        "process": PROCESSES,
        "share": shares,
        "low": (shares - margin).clip(0),
        "high": (shares + margin).clip(max=1),
    }
    return pd.DataFrame(columns)


ASSEMBLY = Analysis("assembly", _assembly, AssemblyParams)
