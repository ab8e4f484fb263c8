"""Find the reads that are not the sample's microbes: host organelles and reagent contaminants."""

import numpy as np
import pandas as pd

from core.base.arrays import Flags
from core.base.dataset import Dataset

_ORGANELLE = r"(?<![a-z])(?:chloroplasts?|mitochondria|mitochondrion)(?![a-z])"
CONTAMINANT_SCORE = 0.1


def organelles(dataset: Dataset) -> Flags:
    """Mark the taxa whose name or lineage says chloroplast or mitochondria."""
    taxonomy = dataset.taxonomy
    found = np.zeros(dataset.n_taxa, bool)
    for _, names in taxonomy.reset_index().items():
        codes, distinct = pd.factorize(names)
        found |= np.asarray(distinct.str.contains(_ORGANELLE, case=False), bool)[codes]
    return found


def contaminant_scores(dataset: Dataset, is_control: Flags) -> pd.DataFrame:
    """Test whether each taxon is more often present in negative controls than in real samples.

    The score is the one-sided mid-p value of Fisher's exact test, after the prevalence method of
    decontam (Davis et al. 2018, Microbiome 6:226), whose threshold of 0.1 is kept.
    """
    from scipy.stats import hypergeom  # slow to import, and seldom needed

    in_controls = np.count_nonzero(dataset.values[is_control], axis=0)
    cases, case_of = np.unique([in_controls, dataset.prevalence], axis=1, return_inverse=True)
    test = (cases[0], dataset.n_samples, cases[1], int(is_control.sum()))
    score = (hypergeom.sf(*test) + hypergeom.pmf(*test) / 2)[case_of]
    return pd.DataFrame(
        {
            "in_controls": in_controls,
            "in_samples": dataset.prevalence - in_controls,
            "score": score,
            "contaminant": score < CONTAMINANT_SCORE,
        },
        index=dataset.taxonomy.index,
    )
