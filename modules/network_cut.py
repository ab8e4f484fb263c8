"""The viewer's sliders, which decide the edges that are shown."""

from collections.abc import Callable
from dataclasses import asdict, replace

from htmltools import Tag
from shiny import Inputs, Outputs, reactive, render, ui

from core.networks.consensus import Consensus
from core.networks.cut import Cut
from modules.shared.elements import term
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


def _tops(result: Consensus) -> dict[str, int]:
    """Return the top of each slider that this result has a use for."""
    useful = ("probability" in result.pairs, result.voters > 1, result.stability)
    tops = zip(_LABELS, (1, result.voters, 1), useful, strict=True)
    return {name: top for name, top, is_useful in tops if is_useful}


def cut_sliders(
    inputs: Inputs, outputs: Outputs, result: Callable[[], Consensus]
) -> Callable[[], Consensus]:
    """Serve the output `threshold`, and return the result as the sliders cut it."""
    cut = reactive.Value(Cut())

    @reactive.effect(priority=5)
    def _reset() -> None:
        cut.set(result().cut)

    def follow(name: str) -> None:
        @reactive.effect
        @reactive.event(inputs[name])
        def _move() -> None:
            value = min(inputs[name](), _tops(result()).get(name, getattr(cut(), name)))
            if value != getattr(cut(), name):
                cut.set(replace(cut(), **{name: value}))

    for name in _LABELS:
        follow(name)

    @outputs(suspend_when_hidden=False)
    @render.ui
    def threshold() -> list[Tag]:
        start, sliders = asdict(result().cut), []
        for name, top in _tops(result()).items():
            low, step = (1, 1) if name == "min_votes" else (0, 0.01)
            slider = ui.input_slider(name, term(*_LABELS[name]), low, top, start[name], step=step)
            # Shiny waits 250 ms after each move, which suits only the sliders with many steps.
            sliders.append(with_attributes(slider, data_immediate="true") if step == 1 else slider)
        return sliders

    return reactive.calc(lambda: result().at(**asdict(cut())))
