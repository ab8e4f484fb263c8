"""Predict an outcome, and say honestly how well."""

from core.analyses.prediction.inputs import common_taxa
from core.analyses.prediction.rows import Rows
from core.analyses.prediction.scoring import resampling_weights
from core.analyses.prediction.target import OUTCOME, find_target

__all__ = ["OUTCOME", "Rows", "common_taxa", "find_target", "resampling_weights"]
