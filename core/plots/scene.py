"""What to draw of a consensus network. The live viewer and the figure both draw this."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.base.arrays import Flags, Floats, Ints
from core.networks.consensus import Consensus
from core.networks.layout import NODE_GAP
from core.plots.theme import MUTED, NEGATIVE, PALETTE, POSITIVE, class_colours

SizeBy = Literal["degree", "abundance"]
MODULE = "module"
MAX_DRAWN_EDGES = 5000
LABEL_PIXELS = 11
SIGN_COLOURS = {"Positive: rise together": POSITIVE, "Negative: one rises, one falls": NEGATIVE}


@dataclass(frozen=True)
class Scene:
    """Nodes, edges and their legends.

    Attributes:
        nodes: Indexed by the taxon's position: `label`, `x`, `y`, `size`, `group`, `colour`, and
            `label_zoom`, the magnification from which its label overlaps no other.
        edges: `source`, `target`, `colour`, and `line` (solid, dashed or dotted).
        groups: The legend of node colours.
        lines: The legend of line styles.
        undrawn: How many of the weakest edges are left out, to keep the picture usable.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    groups: dict[str, str]
    lines: dict[str, str]
    size_by: SizeBy
    undrawn: int

    @property
    def caption(self) -> str:
        """What the legends do not say."""
        meaning = "more edges" if self.size_by == "degree" else "a larger share of the reads"
        caption = f"Larger circles have {meaning}."
        if self.undrawn:
            caption += (
                f" Only the {len(self.edges):,} best supported edges are drawn; "
                f"the tables hold {self.undrawn:,} more."
            )
        return caption


def network_scene(
    result: Consensus, size_by: SizeBy = "degree", colour_by: str = MODULE, unlinked: bool = False
) -> Scene:
    """Describe the reported network, with nodes coloured by module or by a rank."""
    measures = result.graph.nodes
    degree = measures["degree"].to_numpy()
    amount = degree if size_by == "degree" else result.dataset.mean_shares
    shown = (degree > 0) | unlinked
    groups, colours = _groups(result, measures["module"].tolist(), colour_by, shown.tolist())
    nodes = sized_nodes(result.dataset.labels, result.vote.positions, amount, shown)
    nodes["group"] = [groups[taxon] for taxon in nodes.index]
    nodes["colour"] = nodes["group"].map(colours)

    pairs = result.reported_pairs
    drawn = pairs.head(MAX_DRAWN_EDGES)
    styles, lines = line_styles(result, drawn[support_column(result)])
    edges = drawn[["source", "target"]].assign(
        colour=np.where(drawn["sign"] > 0, POSITIVE, NEGATIVE), line=styles
    )
    return Scene(nodes, edges, colours, lines, size_by, len(pairs) - len(drawn))


def sized_nodes(
    labels: list[str], positions: Floats, amount: Floats | Ints, shown: Flags
) -> pd.DataFrame:
    """Return the shown nodes, the largest first, without their groups and colours."""
    size = (NODE_GAP * (0.2 + 0.5 * np.sqrt(amount / (amount.max() or 1)))).round(1)
    nodes = pd.DataFrame(
        {"label": labels, "x": positions[:, 0], "y": positions[:, 1], "size": size}
    )
    nodes = nodes[shown].sort_values("size", ascending=False, kind="stable")
    return nodes.assign(label_zoom=_label_zooms(nodes))


def _groups(
    result: Consensus, modules: list[int], colour_by: str, shown: list[bool]
) -> tuple[list[str], dict[str, str]]:
    if colour_by == MODULE:
        rest = "Small modules, or none"
        names = [f"Module {number}" if number else rest for number in modules]
        largest = [f"Module {number}" for number in range(1, max(modules) + 1)][: len(PALETTE)]
    else:
        rest = "Other or unnamed"
        names = result.dataset.taxonomy[colour_by].tolist()
        # Counted over all taxa, so that a name keeps its colour as the threshold moves.
        largest = [name for name, _ in Counter(filter(None, names)).most_common(len(PALETTE))]
    colours = class_colours(largest) | {rest: MUTED}
    groups = [name if name in colours else rest for name in names]
    in_view = {group for group, visible in zip(groups, shown, strict=True) if visible}
    return groups, {name: colour for name, colour in colours.items() if name in in_view}


def line_styles(result: Consensus, support: pd.Series) -> tuple[list[str], dict[str, str]]:
    """Return each edge's line and their legend, from the column that `support_column` names."""
    if support_column(result) == "probability":
        legend = {"Probability 0.7 or more": "solid", "0.5 to 0.7": "dashed", "Under 0.5": "dotted"}
        lines = np.select([support >= 0.7, support >= 0.5], ["solid", "dashed"], "dotted").tolist()
        return lines, legend
    voters = result.voters

    def line_of(votes: int) -> str:
        return "solid" if votes == voters else "dashed" if 2 * votes > voters else "dotted"

    votes_by_line: dict[str, list[int]] = {}
    for votes in range(voters, result.cut.min_votes - 1, -1):
        votes_by_line.setdefault(line_of(votes), []).append(votes)
    return [*map(line_of, support)], {
        f"{votes[0] if len(votes) == 1 else f'{votes[-1]}–{votes[0]}'} of {voters} agree": line
        for line, votes in votes_by_line.items()
        if voters > 1
    }


def support_column(result: Consensus) -> str:
    """Lines show probability where that is what decides, and otherwise votes."""
    return "probability" if result.vote.cut.min_probability else "independent_votes"


def _label_zooms(nodes: pd.DataFrame) -> Floats:
    """Labels keep their size on screen, so magnifying parts them. Earlier nodes have priority."""
    x, y = nodes["x"].to_numpy(), (nodes["y"] - nodes["size"] / 2).to_numpy()
    half_width = (0.29 * LABEL_PIXELS * nodes["label"].str.len() + 6).to_numpy()
    zooms = np.zeros(len(nodes))
    for i in range(1, len(nodes)):
        apart_at = np.minimum(
            (half_width[:i] + half_width[i]) / (np.abs(x[:i] - x[i]) + 1e-3),
            2 * LABEL_PIXELS / (np.abs(y[:i] - y[i]) + 1e-3),
        )
        zooms[i] = apart_at.max(initial=0, where=apart_at > zooms[:i])
    return zooms.round(3)
