"""A phylogenetic tree, as arrays."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from core.base.arrays import Floats, Ints

_PLAIN_NAME = re.compile(r"[A-Za-z0-9.-]+")


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in preorder, so that the root is first and each clade's nodes lie together.

    Attributes:
        parents: Each node's parent, and −1 for the root.
        lengths: The length of the branch above each node; NaN where none was given.
        tips: The node of each tip, by name.
    """

    parents: Ints
    lengths: Floats
    tips: dict[str, int]

    def __repr__(self) -> str:
        return f"<Tree: {len(self.tips)} tips>"

    @property
    def is_rooted(self) -> bool:
        """By convention, a tree with no root is written with three branches at its top."""
        return bool(np.count_nonzero(self.parents == 0) <= 2)

    def pruned(self, names: Collection[str]) -> "Tree":
        """Keep some tips, and their distances from each other and from the root."""
        tips = {name: self.tips[name] for name in names if name in self.tips}
        parents, lengths = self.parents.tolist(), self.lengths.tolist()
        branches = [0] * len(parents)
        for node in tips.values():
            branches[node] = 2
        for node in range(len(parents) - 1, 0, -1):
            branches[parents[node]] += branches[node] > 0
        place, new_parents, new_lengths = [0] * len(parents), [-1], lengths[:1]
        for node in range(1, len(parents)):
            parent = parents[node]
            if parent and branches[parent] == 1:
                lengths[node] += lengths[parent]
            place[node] = place[parent]
            if branches[node] > 1:
                place[node] = len(new_parents)
                new_parents.append(place[parent])
                new_lengths.append(lengths[node])
        kept = {name: place[node] for name, node in tips.items()}
        return Tree(np.array(new_parents), np.array(new_lengths), kept)

    def clade_sums(self, values: Floats, names: Sequence[str]) -> Floats:
        """Sum samples × tips, in the order of `names`, to samples × nodes."""
        sums = np.zeros((len(self.parents), len(values)))
        sums[[self.tips[name] for name in names]] = values.T
        for node, parent in reversed([*enumerate(self.parents.tolist())][1:]):
            sums[parent] += sums[node]
        return sums.T

    def newick(self) -> str:
        names = {
            node: name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
            for name, node in self.tips.items()
        }
        ends = ["" if np.isnan(length) else f":{length!r}" for length in self.lengths.tolist()]
        parts: list[str] = []
        unclosed = [-1]
        for node, parent in enumerate([*self.parents.tolist(), -1]):
            while unclosed[-1] != parent:
                parts.append(")" + ends[unclosed.pop()])
            if node == len(ends):
                break
            parts.append("," * (node > parent + 1))
            if node in names:
                parts.append(names[node] + ends[node])
            else:
                parts.append("(")
                unclosed.append(node)
        return "".join(parts) + ";\n"
