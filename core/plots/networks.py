"""Figures of a consensus network."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.networks.consensus import Consensus
from core.networks.methods import METHODS
from core.plots.scene import LABEL_PIXELS, SIGN_COLOURS, Scene
from core.plots.theme import ACCENT, GRID, INK, MUTED, figure, plain
from core.preprocess.transforms import clr

_DASHES = {"solid": "solid", "dashed": "5px,3px", "dotted": "1.5px,3px"}
_WIDTH, _HEIGHT, _LEGEND_WIDTH, _PADDING = 860, 680, 260, 70
_MOST_COMBINATIONS = 20


def network_figure(scene: Scene) -> go.Figure:
    """Draw a scene as vectors, with its legend, for reports and downloads."""
    nodes = scene.nodes
    low, high = (nodes[["x", "y"]].agg(end).fillna(0).to_numpy() for end in ("min", "max"))
    frame = np.array([_WIDTH, _HEIGHT])
    zoom = float(min(1.5, *((frame - [2 * _PADDING, _PADDING]) / np.maximum(high - low, 1))))
    ranges = (low + high) / 2 + np.outer([-0.5, 0.5], frame / zoom)
    labelled = nodes[nodes["label_zoom"] <= zoom]
    traces = [
        *_edge_traces(scene),
        *(
            {
                "x": members["x"].tolist(),
                "y": members["y"].tolist(),
                "mode": "markers",
                "marker": {
                    "size": (members["size"] * zoom).tolist(),
                    "color": scene.groups[str(group)],
                    "opacity": 1,
                },
                "hovertext": [plain(label) for label in members["label"]],
                "hoverinfo": "text",
                "showlegend": False,
            }
            for group, members in nodes.groupby("group")
        ),
        {
            "x": labelled["x"].tolist(),
            "y": (labelled["y"] - labelled["size"] / 2 - 0.7 * LABEL_PIXELS / zoom).tolist(),
            "mode": "text",
            "text": [plain(label) for label in labelled["label"]],
            "textfont": {
                "size": LABEL_PIXELS,
                "shadow": "0 0 2px white, 0 0 2px white, 0 0 2px white",
            },
            "hoverinfo": "skip",
            "showlegend": False,
        },
        *(_key(name, "lines", line={"color": colour}) for name, colour in SIGN_COLOURS.items()),
        *(
            _key(n, "lines", line={"color": INK, "dash": _DASHES[s]})
            for n, s in scene.lines.items()
        ),
        *(_key(n, "markers", marker={"color": c, "size": 11}) for n, c in scene.groups.items()),
    ]
    return figure(
        traces,
        width=_WIDTH + _LEGEND_WIDTH,
        height=_HEIGHT + 30,
        margin={"l": 0, "r": _LEGEND_WIDTH, "t": 0, "b": 30},
        xaxis={"visible": False, "range": ranges[:, 0]},
        yaxis={"visible": False, "range": ranges[::-1, 1]},
        legend={"y": 0.5, "itemclick": False, "itemdoubleclick": False},
        annotations=[
            {"text": scene.caption, "showarrow": False, "xref": "paper", "yref": "paper"}
            | {"x": 0.02, "y": 0, "yanchor": "top", "font": {"size": 12}}
        ],
    )


def _edge_traces(scene: Scene) -> list[dict[str, Any]]:
    traces = []
    for (colour, line), edges in scene.edges.groupby(["colour", "line"]):
        ends = [scene.nodes.loc[edges[end], ["x", "y"]].to_numpy() for end in ("source", "target")]
        x, y = np.stack([*ends, np.full_like(ends[0], np.nan)], axis=1).reshape(-1, 2).T
        style = {
            "color": colour,
            "dash": _DASHES[str(line)],
            "width": 1.4 if line == "solid" else 1,
        }
        traces.append(
            {"x": x, "y": y, "mode": "lines", "line": style, "opacity": 0.7}
            | {"hoverinfo": "skip", "showlegend": False}
        )
    return traces


def _key(name: str, mode: str, **style: Any) -> dict[str, Any]:
    return {"x": [None], "y": [None], "mode": mode, "name": plain(name), **style}


def overlap_figure(result: Consensus) -> go.Figure:
    """Draw an UpSet plot: a bar for each combination of methods, above the methods in it."""
    overlap = result.overlap.head(_MOST_COMBINATIONS)
    found = overlap[list(result.networks)].to_numpy(dtype=bool)
    titles = [f"{METHODS[name].title} ({len(net):,})" for name, net in result.networks.items()]
    column, row = np.indices(found.shape)
    dots = {"mode": "markers", "yaxis": "y2", "hoverinfo": "skip"}
    bars = {
        "type": "bar",
        "x": list(range(len(overlap))),
        "y": overlap["edges"].tolist(),
        "texttemplate": "%{y:,}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": np.where(found.sum(axis=1) >= result.min_votes, ACCENT, MUTED)},
    }
    traces = [
        bars,
        {"x": column.ravel(), "y": row.ravel(), "marker": {"color": GRID, "size": 11}, **dots},
        *(
            dots
            | {"x": column[i][members], "y": row[i][members], "mode": "lines+markers"}
            | {"marker": {"color": INK, "size": 11}, "line": {"color": INK}}
            for i, members in enumerate(found)
        ),
    ]
    return figure(
        traces,
        showlegend=False,
        xaxis={"visible": False, "anchor": "y2", "fixedrange": True},
        yaxis={"domain": [0.38, 1], "title": {"text": "Edges"}, "fixedrange": True},
        yaxis2={"domain": [0, 0.34], "range": [len(titles) - 0.5, -0.5], "fixedrange": True}
        | {"tickvals": list(range(len(titles))), "ticktext": titles, "showgrid": False},
    )


def pair_figure(result: Consensus, first: int, second: int) -> go.Figure:
    """Plot two taxa, given by position, against each other with one point per sample."""
    dataset = result.dataset
    values = dataset.transformed(clr)
    both = (dataset.values[:, [first, second]] > 0).all(axis=1)
    samples = np.array([plain(name) for name in dataset.samples])
    kinds = (("Both seen", both, ACCENT), ("One or both unseen", ~both, MUTED))
    traces = [
        {"x": values[rows, first], "y": values[rows, second], "name": name, "mode": "markers"}
        | {"marker": {"color": colour, "size": 6, "opacity": 0.7}}
        | {"hovertext": samples[rows], "hoverinfo": "text"}
        for name, rows, colour in kinds
        if rows.any()
    ]
    x_title, y_title = (f"{plain(dataset.labels[taxon])} (clr)" for taxon in (first, second))
    return figure(
        traces,
        font={"size": 11},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"title": {"text": x_title}},
        yaxis={"title": {"text": y_title}},
    )
