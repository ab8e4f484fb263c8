"""Figures of a study's depth, prevalence, composition, diversity and similarity."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.analyses.overview.ordination import Ordination
from core.analyses.overview.overview import OTHER_TAXA, Overview
from core.base.arrays import Floats, Ints
from core.numerics.diversity import INDICES
from core.reporting.theme import (
    ACCENT,
    GRID,
    INK,
    LEGEND_ABOVE,
    MUTED,
    axis,
    class_colours,
    figure,
    plain,
)
from core.study.conditions import is_measurement

_MOST_BARS = 300
_MOST_LABELLED_BARS = 40
_BINS = 40
_MOST_GROUPS = 24


def depth_figure(overview: Overview) -> go.Figure:
    """Draw how many samples have each depth, stacked by group."""
    depth = overview.alpha["depth"]
    edges = np.histogram_bin_edges(depth.round(6), _BINS)
    traces = [
        _histogram(part.round(6).to_numpy(), edges, name, colour)
        for name, colour, part in _by_group(overview, depth)
    ]
    counts = overview.dataset.scale == "counts"
    return figure(
        traces,
        barmode="stack",
        bargap=0.05,
        legend=_legend(overview),
        xaxis=axis("Reads in the sample" if counts else "Sum of the sample's values"),
        yaxis=axis("Samples"),
    )


def prevalence_figure(overview: Overview) -> go.Figure:
    """Draw how many taxa are found in how many samples, on either side of the filter."""
    prevalence, least = overview.dataset.prevalence, overview.min_prevalence
    width = overview.dataset.n_samples // _BINS + 1
    edges = np.arange(least % width - width, overview.dataset.n_samples + width + 1, width) - 0.5
    common = prevalence >= least
    return figure(
        [
            _histogram(prevalence[~common], edges, "Too rare for networks", MUTED),
            _histogram(prevalence[common], edges, "Kept", ACCENT),
        ],
        barmode="stack",
        bargap=0.05,
        legend=LEGEND_ABOVE | {"traceorder": "normal"},
        xaxis=axis("Samples in which the taxon is found"),
        yaxis=axis("Taxa"),
    )


def composition_figure(overview: Overview) -> go.Figure:
    """Stack each sample's most abundant taxa, with samples sorted by group."""
    shares = overview.composition.sort_values(overview.composition.columns[0], ascending=False)
    parts = [(name, part) for name, _, part in _by_group(overview, shares)]
    per_bar = -(-len(shares) // _MOST_BARS)
    bars, ticks, start = [], {}, 0
    x: list[int] = []
    for name, part in parts:
        if per_bar > 1:
            part = (
                part.groupby(np.arange(len(part)) // per_bar).mean().set_axis(part.index[::per_bar])
            )
        bars.append(part)
        x += range(start, start + len(part))
        ticks[start + (len(part) - 1) / 2] = name
        start += len(part) + max(1, len(shares) // per_bar // 60)
    table = pd.concat(bars)
    samples = [plain(name) + (" and similar" if per_bar > 1 else "") for name in table.index]
    if len(parts) == 1:
        ticks = dict(zip(x, samples, strict=True)) if len(x) <= _MOST_LABELLED_BARS else {}
    colours = class_colours(table.columns)
    if OTHER_TAXA in colours:
        colours[OTHER_TAXA] = GRID
    traces = [
        {"type": "bar", "x": x, "y": table[taxon].round(4).tolist(), "name": plain(taxon)}
        | {"marker": {"color": colour, "line": {"width": 0}}, "hovertext": samples}
        | {"hoverinfo": "text+y+name"}
        for taxon, colour in colours.items()
    ]
    title = "Samples" if per_bar == 1 else f"Samples, about {per_bar} averaged in each bar"
    if overview.outcome:
        title += f", by {plain(overview.outcome)}"
    return figure(
        traces,
        barmode="stack",
        bargap=0.1 if len(x) <= 60 else 0,
        xaxis={"title": {"text": title}, "tickvals": list(ticks), "ticktext": list(ticks.values())}
        | {"showgrid": False},
        yaxis={"title": {"text": "Share of the sample"}, "tickformat": ".0%", "range": [0, 1]},
    )


def diversity_figure(overview: Overview, index: str = "shannon") -> go.Figure:
    """Draw one index as a box for each group, and for each table if there are several."""
    several = len(overview.dataset.tables) > 1
    traces = [
        {
            "type": "box",
            "name": name,
            "y": part[index].tolist(),
            "marker": {"color": colour, "size": 4},
        }
        | {"x": [plain(table) if several else name for table in part["table"]]}
        | {"hovertext": [plain(sample) for sample in part.index], "hoverinfo": "text+y"}
        | {"boxpoints": "all" if len(overview.alpha) <= 2000 else "outliers"}
        | {"pointpos": 0, "jitter": 0.6, "line": {"width": 1.5}}
        for name, colour, part in _by_group(overview, overview.alpha)
    ]
    return figure(
        traces,
        boxmode="group" if several else "overlay",
        showlegend=several,
        legend=_legend(overview),
        xaxis={
            "title": {"text": "Table" if several else plain(overview.outcome or "")},
            "type": "category",
        },
        yaxis=axis(INDICES[index]),
    )


def ordination_figure(overview: Overview, ordination: Ordination) -> go.Figure:
    """Place the samples by similarity, coloured by the outcome."""

    def points(part: pd.DataFrame, name: str, **marker: Any) -> dict[str, Any]:
        return {
            "x": part["pcoa1"].round(5).tolist(),
            "y": part["pcoa2"].round(5).tolist(),
            "name": name,
            "mode": "markers",
            "marker": {
                "size": 8 if len(ordination.coordinates) < 500 else 5,
                "opacity": 0.8,
                **marker,
            },
            "hovertext": [plain(sample) for sample in part.index],
            "hoverinfo": "text",
        }

    coordinates = ordination.coordinates
    column = overview.dataset.metadata.get(overview.outcome)
    if column is not None and is_measurement(column):
        scale = {"colorscale": "Viridis", "colorbar": {"title": {"text": plain(column.name)}}}
        traces = [points(coordinates, "", color=column[coordinates.index].to_numpy(), **scale)]
    else:
        traces = [
            points(part, n, color=colour) for n, colour, part in _by_group(overview, coordinates)
        ]
    x_title, y_title = (
        f"PCoA {i + 1} ({share:.1%})" for i, share in enumerate(ordination.explained)
    )
    return figure(
        traces,
        legend={"title": {"text": plain(overview.outcome or "")}},
        xaxis=axis(x_title),
        yaxis={"title": {"text": y_title}, "scaleanchor": "x"},
    )


def _by_group(overview: Overview, rows: Any) -> list[tuple[str, str, Any]]:
    """Split a frame or series by the samples' groups, into safe names, colours and parts."""
    if overview.groups is None:
        return [("All samples", ACCENT, rows)]
    groups = overview.groups[rows.index]
    colours = class_colours(groups.cat.categories[:_MOST_GROUPS])
    masks = [(plain(name), colour, groups == name) for name, colour in colours.items()]
    masks.append(("Other groups", MUTED, groups.notna() & ~groups.isin(list(colours))))
    masks.append(("No value", INK, groups.isna()))
    return [(name, colour, rows[mask.to_numpy()]) for name, colour, mask in masks if mask.any()]


def _legend(overview: Overview) -> dict[str, Any]:
    return {"title": {"text": plain(overview.outcome or "")}, "traceorder": "normal"}


def _histogram(values: Floats | Ints, edges: Floats, name: str, colour: str) -> dict[str, Any]:
    counts = np.histogram(values, edges)[0]
    middles = (edges[1:] + edges[:-1]) / 2
    return {"type": "bar", "x": middles, "y": counts, "name": name, "marker": {"color": colour}}
