"""What LinDA and ANCOM-BC make of the same samples, contrasts and design."""

import numpy as np

from core.analyses.key_taxa.outcome import contrasts_of
from core.base.analysis import Analysis, Context
from core.base.arrays import Floats
from core.base.dataset import Dataset
from core.base.params import Params
from core.numerics.ancom_bc import ancom_bc
from core.numerics.false_discovery import q_values
from core.numerics.linda import linda
from core.numerics.normal_scores import in_reads

OPINIONS = {"linda": "LinDA", "ancombc": "ANCOM-BC"}
_FEWEST_TAXA = 3


def _opinions(dataset: Dataset, _params: Params, _context: Context) -> Floats:
    """Return methods × (effect, p-value, q-value) × contrasts × taxa; NaN where not tested."""
    contrasts = contrasts_of(dataset)
    found = np.full((len(OPINIONS), 3, len(contrasts), dataset.n_taxa), np.nan)
    for number, contrast in enumerate(contrasts):
        part = dataset.with_samples(contrast.rows)
        model = (contrast.values, part.design.terms, part.design.subjects)
        reads = part.transformed(in_reads)
        for table in np.unique(part.table_of):
            taxa = (part.table_of == table) & (part.prevalence > 0)
            if taxa.sum() >= _FEWEST_TAXA:
                found[:, :2, number, taxa] = (
                    linda(part.values[:, taxa], *model, are_counts=part.scale == "counts"),
                    ancom_bc(reads[:, taxa], *model),
                )
    for _, p_values, corrected in found:
        is_tested = np.isfinite(p_values)
        corrected[is_tested] = q_values(p_values[is_tested])
    return found


SECOND_OPINIONS = Analysis("second opinions", _opinions, Params)


def opinion_notes(dataset: Dataset) -> list[str]:
    """Say how far the two methods follow this study's design."""
    design, notes = dataset.design, []
    if design.factors:
        notes.append("Both allow for the same columns as the test.")
    if design.has_repeats:
        notes.append(
            "LinDA gives each subject a random intercept. ANCOM-BC has no term for subjects: its "
            "effects count every sample alike, and only its standard errors go by subject."
        )
    if dataset.scale != "counts":
        notes.append(
            "ANCOM-BC is meant for counts, so each sample's smallest value stands in for one read."
        )
    return notes
