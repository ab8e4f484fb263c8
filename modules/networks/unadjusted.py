"""The viewer's switch, which shows the network that ignoring the design would give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from htmltools import Tag
from shiny import Outputs, reactive, render

from core.analyses.networks.analysis import UNADJUSTED
from core.analyses.networks.consensus import Consensus
from core.analyses.networks.plan import ConsensusParams
from core.base.errors import counted
from core.runtime.runner import run
from modules.shared.elements import notice
from modules.shared.job import Job
from modules.shared.settings import Setting
from modules.shared.workspace import Workspace


def unadjusted_switch(
    outputs: Outputs,
    workspace: Workspace,
    result: Callable[[], Consensus],
    view: Callable[[], Consensus],
) -> Callable[[], Consensus | None]:
    """Serve the output `unadjusted_status`, and return that network while the switch is on."""
    job: Job[Consensus] = Job()
    is_on = Setting("unadjusted", False)

    @reactive.effect(priority=6)
    def _forget() -> None:
        result()
        job.forget()

    @reactive.effect
    @reactive.event(is_on, result)
    def _infer() -> None:
        own = result()
        if is_on() and own.is_adjusted and job.result() is None:
            params = ConsensusParams.part_of(own.params)
            work = partial(run, UNADJUSTED, own.dataset, params, seed=own.seed)
            job.in_worker(workspace.project, work, [])

    @reactive.calc
    def shown() -> Consensus | None:
        blind = job.result() if is_on() else None
        return blind and replace(blind, cut=replace(view().cut, min_frequency=0))

    @outputs
    @render.ui
    def unadjusted_status() -> Tag | None:
        if (blind := shown()) is None:
            return job.progress_or_error() if is_on() else None
        extra = np.setdiff1d(blind.network.codes, view().network.codes)
        return notice(
            "warning",
            f"This picture ignores the study's design, which adds {counted(len(extra), 'edge')}. "
            "Click an edge to see what explains it. The report, and every download but the edges "
            "shown, still allow for the design.",
        )

    return shown
