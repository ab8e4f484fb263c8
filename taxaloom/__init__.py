"""TaxaLoom's Python API. It runs the same analyses as the app and the `taxaloom` command.

Every analysis also takes `seed`, `cores` (default: all), `cache=False`, and `on_progress`, a
function that is given each step's task, fraction and text.
"""

from taxaloom import interrupts  # noqa: F401 (before anything slow)

# isort: split
from core import __version__
from core.analyses.ecology.analyses import Ecology
from core.analyses.key_taxa.result import KeyTaxa
from core.analyses.networks.consensus import Consensus
from core.analyses.overview.export import Export
from core.analyses.overview.overview import Overview
from core.analyses.prediction.applying import NewPredictions
from core.analyses.prediction.result import Prediction
from core.analyses.simulation.series_trial import SeriesTrial
from core.analyses.simulation.trial import Trial
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.model import Model
from core.analyses.state_types.training import Training
from core.analyses.time_series.analysis import Dynamics
from core.base.dataset import Dataset
from core.base.errors import InputError
from taxaloom.api import (
    explore,
    figures,
    network,
    replay,
    report,
    save,
    score,
    select,
    simulate,
    to_networkx,
)
from taxaloom.communities import ecology
from taxaloom.prediction import apply, predict
from taxaloom.reading import example, export, inspect, read
from taxaloom.state_types import classify, load_model, train_types
from taxaloom.time_series import dynamics, simulate_series

__all__ = [
    "Classification",
    "Consensus",
    "Dataset",
    "Dynamics",
    "Ecology",
    "Export",
    "InputError",
    "KeyTaxa",
    "Model",
    "NewPredictions",
    "Overview",
    "Prediction",
    "SeriesTrial",
    "Training",
    "Trial",
    "__version__",
    "apply",
    "classify",
    "dynamics",
    "ecology",
    "example",
    "explore",
    "export",
    "figures",
    "inspect",
    "load_model",
    "network",
    "predict",
    "read",
    "replay",
    "report",
    "save",
    "score",
    "select",
    "simulate",
    "simulate_series",
    "to_networkx",
    "train_types",
]
