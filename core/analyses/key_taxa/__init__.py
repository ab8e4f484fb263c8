"""Which taxa mark an outcome, by machine learning, by network and by test."""

from core.analyses.key_taxa.association import compare_classes
from core.analyses.key_taxa.rules import SCORE_SHARE
from core.analyses.key_taxa.voters import VOTERS, voter_places

__all__ = ["SCORE_SHARE", "VOTERS", "compare_classes", "voter_places"]
