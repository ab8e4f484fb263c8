"""The viewer's sliders, which decide the edges that are shown."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from htmltools import Tag
from shiny import Outputs, reactive, render, ui

from core.analyses.networks.consensus import Consensus
from core.analyses.networks.cut import Cut
from modules.shared.elements import term
from modules.shared.settings import Setting
from modules.shared.settings_form import with_attributes

_LABELS = {
    "min_probability": (
        "Least probability",
        "The chance that an edge is a direct link, as measured on simulated studies. "
        "It starts where missed and false edges balance best, and never under 0.5.",
    ),
    "min_votes": (
        "Methods that must agree",
        "Higher keeps fewer edges, which are more reliable. Near-copies of a method count as one.",
    ),
    "min_frequency": ("Least frequency", "The share of the subsamples that must have an edge."),
}
_LOWEST = asdict(Cut())


def _tops(result: Consensus) -> dict[str, int]:
    """Return the top of each slider that this result has a use for."""
    useful = ("probability" in result.pairs, result.voters > 1, result.stability)
    tops = zip(_LABELS, (1, result.voters, 1), useful, strict=True)
    return {name: top for name, top, is_useful in tops if is_useful}


def cut_sliders(outputs: Outputs, result: Callable[[], Consensus]) -> Callable[[], Consensus]:
    """Serve the output `threshold`, and return the result as the sliders cut it."""
    sliders = {name: Setting(name, default) for name, default in asdict(Cut()).items()}

    @reactive.effect(priority=4)
    def _start_at_the_results_cut() -> None:
        for name, default in asdict(result().cut).items():
            sliders[name].default_to(default)

    def cut() -> dict[str, Any]:
        own = asdict(result().cut)
        for name, top in _tops(result()).items():
            own[name] = min(max(sliders[name]() or 0, _LOWEST[name]), top)
        return own | {"min_votes": int(own["min_votes"])}

    @outputs(suspend_when_hidden=False)
    @render.ui
    def threshold() -> list[Tag]:
        tops, made = _tops(result()), []
        with reactive.isolate():
            start = cut()
        for name, top in tops.items():
            step = _LOWEST[name] or 0.01
            slider = ui.input_slider(
                name, term(*_LABELS[name]), _LOWEST[name], top, start[name], step=step
            )
            # A move is sent after a pause, which suits only the sliders with many steps.
            made.append(with_attributes(slider, data_immediate="true") if step == 1 else slider)
        return made

    return reactive.calc(lambda: result().at(**cut()))
