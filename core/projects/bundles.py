"""The bundle of any result."""

from collections.abc import Callable
from typing import Any

from core.analyses.ecology.analyses import Ecology
from core.analyses.ecology.report.bundle import ecology_bundle
from core.analyses.key_taxa.report import selection_bundle
from core.analyses.key_taxa.result import KeyTaxa
from core.analyses.networks.consensus import Consensus
from core.analyses.networks.report import network_bundle
from core.analyses.overview.export import Export, export_bundle
from core.analyses.overview.overview import Overview
from core.analyses.overview.report import overview_bundle
from core.analyses.prediction.applying import NewPredictions
from core.analyses.prediction.report import new_predictions_bundle, prediction_bundle
from core.analyses.prediction.result import Prediction
from core.analyses.simulation.report import simulation_bundle
from core.analyses.simulation.series_report import series_trial_bundle
from core.analyses.simulation.series_trial import SeriesTrial
from core.analyses.simulation.trial import Trial
from core.analyses.state_types.classification_report import classification_bundle
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.training import Training
from core.analyses.state_types.training_report import model_bundle
from core.analyses.time_series.analysis import Dynamics
from core.analyses.time_series.report import dynamics_bundle
from core.reporting.bundle import Bundle

_BUNDLES: dict[type, Callable[[Any], Bundle]] = {
    Classification: classification_bundle,
    Consensus: network_bundle,
    Dynamics: dynamics_bundle,
    SeriesTrial: series_trial_bundle,
    Ecology: ecology_bundle,
    Export: export_bundle,
    KeyTaxa: selection_bundle,
    NewPredictions: new_predictions_bundle,
    Overview: overview_bundle,
    Prediction: prediction_bundle,
    Training: lambda training: model_bundle(training.model, training),
    Trial: simulation_bundle,
}


def bundle_of(result: object) -> Bundle:
    return _BUNDLES[type(result)](result)
