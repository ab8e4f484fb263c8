"""The function that scripts call to learn what shapes a community."""

from typing import Any

from core.analyses.ecology.analyses import ECOLOGY, Ecology
from core.base.dataset import Dataset
from core.base.errors import InputError, listing, quote
from core.runtime.runner import run
from taxaloom.reading import File, dataset_from
from taxaloom.running import as_lists, running_keywords


def ecology(*data: Dataset | File, analysis: str, **settings: Any) -> Ecology[Any]:
    """Run one ecological analysis, on the whole study or on each of its strata.

    Args:
        data: A dataset, or files for `read`.
        analysis: drivers, neutral, predictability, modules, hubs or biomarkers.
        settings: `by`; `subject`, `adjust`, `cohort` and `group`; `properties`; `treatment` or, for
            biomarkers, `treatments`; the rest that `taxaloom ecology ANALYSIS --help` lists; and
            the filters.
    """
    if analysis not in ECOLOGY:
        raise InputError(
            f"There is no analysis {quote(analysis)}. Choose from {listing(ECOLOGY, 9)}."
        )
    method, running = ECOLOGY[analysis], running_keywords(settings)
    params = method.params.checked(as_lists(settings, "properties", "treatments"))
    return run(method.analysis, dataset_from(data), params, **running)
