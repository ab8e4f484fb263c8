"""The commands `simulate` and `simulate-series`."""

from core.analyses.command import Command
from core.analyses.networks import METHODS
from core.analyses.simulation.report import simulation_bundle
from core.analyses.simulation.series_report import series_trial_bundle
from core.analyses.simulation.series_trial import SERIES_TRIAL, SeriesTrial, SeriesTrialParams
from core.analyses.simulation.trial import TRIAL, Trial, TrialParams

COMMANDS = (
    Command(
        "simulate",
        function="simulate",
        about="Simulate a study whose network is known, and see how much of it can be found.",
        example='simulate(study, topology="band", samples=100).counts',
        study="like",
        params=TrialParams,
        methods=METHODS,
        analysis=TRIAL,
        result=Trial,
        bundle=simulation_bundle,
    ),
    Command(
        "simulate-series",
        function="simulate_series",
        about="Simulate Lotka–Volterra dynamics whose arrows are known.",
        example="simulate_series(taxa=8, evaluate=True).scores",
        study="none",
        params=SeriesTrialParams,
        analysis=SERIES_TRIAL,
        result=SeriesTrial,
        bundle=series_trial_bundle,
    ),
)
