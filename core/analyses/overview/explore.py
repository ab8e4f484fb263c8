"""From a study to its overview."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analyses.overview.ordination import ORDINATION
from core.analyses.overview.overview import Overview
from core.analyses.overview.settings import OverviewParams
from core.analyses.overview.terms import UntestableError, find_terms, term_parts
from core.base.analysis import Analysis, Context
from core.base.dataset import Dataset
from core.base.errors import InputError, quote
from core.numerics.diversity import alpha_diversity
from core.numerics.linear_models import standardised
from core.study.conditions import is_measurement, samples_where
from core.study.contaminants import contaminant_scores
from core.study.design.batches import with_batches
from core.study.design.confounding import confounders
from core.study.design.depth import at_even_depth
from core.study.design.finding import distinct_samples, with_design
from core.study.design.outcomes import InseparableError
from core.study.design.settings import SubjectParams
from core.study.groups import grouping_columns, groups_of
from core.study.phylogeny import branch_shares, on_tree


def overview(study: Dataset, params: OverviewParams) -> Overview:
    """Compute everything that is quick: all but the ordination."""
    dataset = distinct_samples(study, params)
    names = [name for name, own in term_parts(dataset.metadata, params).items() if len(own) == 1]
    if useless := [name for name in names if not grouping_columns(study.metadata[[name]])]:
        raise InputError(
            f"The column {quote(useless[0])} is the same for all samples, or different for nearly "
            "all, so it makes no groups. Choose another."
        )
    studied = [dataset.metadata[name] for name in names]
    outcome = groups = terms = confounded = contaminants = refusal = None
    if names:
        outcome, column = names[0], studied[0]
        # Classes come from the whole study, so that each keeps its colour under any filter.
        groups = groups_of(column if is_measurement(column) else study.metadata[outcome])[
            column.index
        ]
        depth = pd.Series(dataset.totals.sum(axis=1), dataset.metadata.index)
        confounded = confounders(
            dataset.metadata, outcome, depth if dataset.scale == "counts" else None
        )
    try:
        designed = with_design(dataset, params, *studied, rank=params.rank)
        if names:
            designed = designed if params.adjust else with_batches(designed, studied[0])
            terms = find_terms(designed, params)
    except (InseparableError, UntestableError) as error:
        refusal = str(error)
        designed = with_design(dataset, SubjectParams.part_of(params), *studied, rank=params.rank)
    compared = _beyond_depth(designed, at_even_depth(designed, *studied))
    terms = terms and replace(terms, design=compared.design[terms.rows])
    if params.controls:
        contaminants = contaminant_scores(study, samples_where(study.metadata, params.controls))
    alpha = alpha_diversity(compared)
    if compared.phylogeny:
        alpha, compared = _with_faith_pd(alpha, compared)
    if compared.values is not designed.values:
        alpha = alpha.assign(compared_at_depth=alpha["depth"], depth=designed.totals.T.ravel())
    found = (outcome, groups, alpha, terms, confounded, contaminants)
    return Overview(designed, compared, refusal, params, *found)


def _beyond_depth(whole: Dataset, thinned: Dataset) -> Dataset:
    """Thinning leaves the shallowest samples as they were, so the tests allow for what remains."""
    if thinned.values is whole.values or whole.scale != "counts":
        return thinned
    shortfall = np.log(np.maximum(thinned.totals, 1) / thinned.totals.max(axis=0)).clip(max=-0.1)
    if not np.ptp(shortfall, axis=0).any():
        return thinned
    factors = whole.design.factors | {"depth after thinning": standardised(shortfall)}
    return replace(thinned, found_design=replace(whole.design, factors=factors))


def _with_faith_pd(alpha: pd.DataFrame, dataset: Dataset) -> tuple[pd.DataFrame, Dataset]:
    """Add the length of the branches from each sample's taxa to the root, or a note of why not."""
    try:
        covered, tree = on_tree(dataset, "Faith's PD")
    except InputError as error:
        return alpha, dataset.noting(str(error))
    lengths = np.full((len(dataset.tables), dataset.n_samples), np.nan)
    for table in np.unique(covered.table_of):
        shares, branches = branch_shares(covered.with_taxa(covered.table_of == table), tree)
        lengths[table] = (shares > 0) @ branches
    return alpha.assign(faith_pd=lengths.ravel()), replace(dataset, notes=covered.notes)


def _explore(dataset: Dataset, params: OverviewParams, context: Context) -> Overview:
    quick = overview(dataset, params)
    ordination = context.run(ORDINATION, quick.compared, quick.tested)
    return replace(quick, ordination=ordination, seed=context.seed)


EXPLORE = Analysis("explore", _explore, OverviewParams, cached=False)
