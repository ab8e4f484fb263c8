"""Figures of biomarkers."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.analyses.ecology.biomarkers import Biomarkers
from core.reporting.scene import named_groups
from core.reporting.theme import INK, MOST_ROWS, MUTED, PALETTE, axis, figure, plain, points


def shap_figure(part: Biomarkers) -> go.Figure:
    """Draw a row of samples for each leading biomarker, coloured by how abundant it is in them."""
    taxa, size = part.taxa.head(MOST_ROWS), len(part.shap)
    rows = np.arange(len(taxa)) + np.random.default_rng(0).uniform(-0.28, 0.28, (size, len(taxa)))
    ranks = pd.DataFrame(part.shares[:, : len(taxa)]).rank(pct=True).to_numpy().round(2)
    scale = {
        "colorscale": [[0, PALETTE[0]], [1, PALETTE[5]]],
        "cmin": 0,
        "cmax": 1,
        "colorbar": {"tickvals": [0, 1], "ticktext": ["rare", "abundant"], "thickness": 12},
    }
    labels = [
        plain(f"{label} → {name}")
        for label, name in zip(taxa["label"], taxa["highest_in"], strict=True)
    ]
    return figure(
        [
            points(
                part.shap[:, : len(taxa)].ravel(),
                rows.ravel(),
                marker={"color": ranks.ravel().tolist(), "size": 4} | scale,
            )
        ],
        xaxis=axis("SHAP value for that class", zeroline=True, zerolinecolor=INK),
        yaxis={
            "tickvals": list(range(len(taxa))),
            "ticktext": labels,
            "range": [len(taxa) - 0.4, -0.6],
        },
    )


def _by_phylum(part: Biomarkers) -> list[tuple[pd.DataFrame, dict[str, Any]]]:
    groups, colours = named_groups(part.taxa["phylum"].tolist(), "Other or unnamed")
    sizes = 6 + 16 * np.sqrt(part.taxa["shap"] / max(part.taxa["shap"].max(), 1e-300))
    return [
        (
            part.taxa[rows],
            {
                "name": plain(name),
                "marker": {"color": colour, "size": sizes[rows].tolist(), "opacity": 0.75},
            },
        )
        for name, colour in colours.items()
        if (rows := np.array(groups) == name).any()
    ]


def ternary_figure(part: Biomarkers) -> go.Figure:
    corners = dict(zip("abc", part.classes, strict=True))
    traces = [
        {
            "type": "scatterternary",
            "mode": "markers",
            "hovertext": [plain(label) for label in own["label"]],
            "hoverinfo": "text",
            "cliponaxis": False,
        }
        | {corner: own[f"mean_{name}"].tolist() for corner, name in corners.items()}
        | style
        for own, style in _by_phylum(part)
    ]
    axes = {
        f"{corner}axis": axis(plain(name), tickformat=".0%", linecolor=MUTED)
        for corner, name in corners.items()
    }
    return figure(
        traces,
        ternary=axes,
        margin={"t": 50, "b": 50, "l": 60, "r": 60},
        legend={"itemsizing": "constant"},
    )


def fold_figure(part: Biomarkers) -> go.Figure:
    """Of two classes, draw the second over the first. Of more, each marker's own over the rest."""
    first, *rest = part.classes
    traces = [
        points(
            own["log2_fold"] * np.where((own["highest_in"] == first) & (len(rest) == 1), -1, 1),
            own["shap"],
            own["label"] + ", " + own["highest_in"],
            **style,
        )
        for own, style in _by_phylum(part)
    ]
    compared = (
        plain(f"{rest[0]} over {first}") if len(rest) == 1 else "its highest class over the others"
    )
    return figure(
        traces,
        legend={"itemsizing": "constant"},
        xaxis=axis(f"log2 fold change, {compared}", zeroline=True, zerolinecolor=INK),
        yaxis=axis("Mean SHAP value", rangemode="tozero"),
    )
