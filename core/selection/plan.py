"""Check a search for key taxa before any work is done."""

from dataclasses import replace

from pydantic import Field

from core.base.dataset import Dataset
from core.networks.plan import NetworkParams, Plan, plan_network
from core.preprocess.filters import filter_taxa
from core.preprocess.prepare import clean
from core.selection.group_networks import NETWORK_TASKS
from core.selection.outcome import Outcome, OutcomeParams, label_samples

TEST_TASK, VOTERS_TASK = "Statistical test", "Machine learning"
DIFFERENCE_TASK, STABILITY_TASK = "Network difference", "Resamples"


class SelectParams(NetworkParams, OutcomeParams):
    permutations: int = Field(
        0,
        ge=0,
        le=9999,
        title="Network shuffles",
        description="Test whether the two networks differ, with this many shuffles of the labels. "
        "99 is usual, and 0 skips the test.",
    )
    resamples: int = Field(
        0,
        ge=0,
        le=1000,
        title="Resamples",
        description="Count how often each taxon is key in this many random 80% parts of the study.",
    )

    @property
    def tasks(self) -> list[str]:
        """The names under which progress is reported."""
        asked = {DIFFERENCE_TASK: self.permutations, STABILITY_TASK: self.resamples}
        return [TEST_TASK, VOTERS_TASK, *NETWORK_TASKS, *(task for task in asked if asked[task])]


def plan_selection(dataset: Dataset, params: SelectParams) -> tuple[Outcome, Plan]:
    """Label the samples, then filter the taxa on those samples alone."""
    cleaned = clean(dataset, params, published=params.preset == "published")
    outcome = label_samples(cleaned, params)
    plan = plan_network(filter_taxa(outcome.dataset, params.min_prevalence), params)
    return replace(outcome, dataset=plan.dataset), plan
