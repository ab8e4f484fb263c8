"""The paper's seven voters as a plain scikit-learn loop: the baseline for speed and agreement."""

import warnings
from functools import partial

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE, SelectKBest, f_classif, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from core.base.arrays import Flags, Floats


def plain_votes(values: Floats, labels: Flags, seed: int) -> Flags:
    """Return voters × taxa, in the order of `core.analyses.key_taxa.voters.VOTERS`."""
    keep = round(0.3 * values.shape[1])
    selectors = [
        SelectKBest(lambda x, _: x.max(axis=0), k=keep),
        SelectKBest(f_classif, k=keep),
        SelectKBest(partial(mutual_info_classif, random_state=seed), k=keep),
        RFE(LogisticRegression(), n_features_to_select=keep),
        RFE(DecisionTreeClassifier(random_state=seed), n_features_to_select=keep),
        RFE(GradientBoostingClassifier(random_state=seed), n_features_to_select=keep),
        RFE(RandomForestClassifier(random_state=seed), n_features_to_select=keep),
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.array([selector.fit(values, labels).get_support() for selector in selectors])
