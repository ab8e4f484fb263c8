"""Simulated studies whose true network is known."""

from core.analyses.simulation.example import example_tables
from core.analyses.simulation.series import series_tables
from core.analyses.simulation.state_types import state_type_tables
from core.analyses.simulation.trial import Trial, score_consensus

__all__ = [
    "Trial",
    "example_tables",
    "score_consensus",
    "series_tables",
    "state_type_tables",
]
