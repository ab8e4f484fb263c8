"""What to draw of a consensus network."""

import numpy as np
import pandas as pd

from core.analyses.networks.consensus import Consensus
from core.base.arrays import Flags
from core.reporting.scene import MODULE, Scene, SizeBy, graph_scene, module_groups, named_groups


def network_scene(
    result: Consensus,
    size_by: SizeBy = "degree",
    colour_by: str = MODULE,
    unlinked: bool | Flags = False,
) -> Scene:
    """Describe the reported network, with nodes coloured by module or by a rank."""
    pairs, dataset, measures = result.reported_pairs, result.dataset, result.graph.nodes
    styles, lines = line_styles(result, pairs[support_column(result)])
    if colour_by == MODULE:
        groups = module_groups(measures["module"].tolist())
    else:
        groups = named_groups(dataset.taxonomy[colour_by].tolist(), "Other or unnamed")
    shares = None if size_by == "degree" else dataset.mean_shares
    edges = pairs[["source", "target", "sign"]].assign(line=styles)
    return graph_scene(
        dataset.labels, result.vote.positions, edges, groups, lines, shares, unlinked=unlinked
    )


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
