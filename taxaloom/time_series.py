"""The functions that scripts call for time series."""

from typing import Any

from core.analyses.simulation.series_trial import SERIES_TRIAL, SeriesTrial, SeriesTrialParams
from core.analyses.state_types.classify import Classification
from core.analyses.time_series.analysis import DYNAMICS, Dynamics
from core.analyses.time_series.settings import DynamicsParams
from core.base.dataset import NO_STUDY, Dataset
from core.runtime.runner import run
from taxaloom.reading import File, dataset_from
from taxaloom.running import as_lists, method_names, running_keywords


def dynamics(*data: Dataset | File, min_votes: int | None = None, **settings: Any) -> Dynamics:
    """Find which taxa affect which over time, and whether that predicts held-out subjects.

    Args:
        data: A dataset, or files for `read`.
        min_votes: The methods that must agree on an arrow. By default, more than half.
        settings: `time` and `subject`; `perturbations` and `biomass`, which are columns; `methods`;
            `states`, a column or a result of `classify`; the rest that `taxaloom dynamics --help`
            lists; and the filters.
    """
    running = running_keywords(settings)
    classified = (
        settings.pop("states") if isinstance(settings.get("states"), Classification) else None
    )
    params = DynamicsParams.checked(_listed(as_lists(settings, "perturbations", "biomass")))
    result = run(DYNAMICS, dataset_from(data), params, **running).at(min_votes)
    return result.with_states(classified.assignments["cst"]) if classified else result


def simulate_series(**settings: Any) -> SeriesTrial:
    """Simulate Lotka–Volterra dynamics whose arrows are known.

    Args:
        settings: `taxa`, `subjects`, `times`, `topology`, `degree`, `noise` and `error`. With
            `evaluate=True`, the `methods` are run and scored.
    """
    running = running_keywords(settings)
    return run(SERIES_TRIAL, NO_STUDY, SeriesTrialParams.checked(_listed(settings)), **running)


def _listed(settings: dict[str, Any]) -> dict[str, Any]:
    return (
        settings | {"methods": method_names(settings["methods"])}
        if "methods" in settings
        else settings
    )
