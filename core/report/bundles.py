"""The bundle of any result."""

from collections.abc import Callable
from typing import Any

from core.assembly.analyses import Ecology
from core.cst.classify import Classification
from core.cst.training import Training
from core.dynamics.analysis import Dynamics
from core.dynamics.trial import SeriesTrial
from core.ecology.overview import Overview
from core.networks.consensus import Consensus
from core.networks.trial import Trial
from core.prediction.applying import NewPredictions
from core.prediction.result import Prediction
from core.report.assembly.bundle import ecology_bundle
from core.report.bundle import Bundle
from core.report.classification import classification_bundle
from core.report.dynamics import dynamics_bundle, series_trial_bundle
from core.report.export import Export, export_bundle
from core.report.networks import network_bundle
from core.report.overview import overview_bundle
from core.report.prediction import new_predictions_bundle, prediction_bundle
from core.report.selection import selection_bundle
from core.report.simulation import simulation_bundle
from core.report.training import model_bundle
from core.selection.result import KeyTaxa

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
