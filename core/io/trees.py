"""Read a tree in Newick, and match its tips to a study's taxa."""

import re
from dataclasses import dataclass, replace

import numpy as np

from core.base.dataset import Dataset
from core.base.errors import InputError, counted, listing, quote, taxa_count
from core.base.tree import Tree
from core.io import limits

_TOKEN = re.compile(r"\s+|\[[^\]]*\]|([(),;]|:[^(),;:\[]*|'[^']*(?:''[^']*)*'|[^(),;:\[']+)|(.)")
_START = re.compile(r"\s*(?:\[[^\]]{0,200}\]\s*)?\(")
_ENDINGS = (".nwk", ".newick", ".tre", ".tree", ".treefile")
_BROKEN = "It is not a whole Newick tree: {}. Export or copy it again."


@dataclass(frozen=True)
class NamedTree:
    name: str
    tree: Tree


def is_newick(name: str, text: str) -> bool:
    is_closed = text[-100:].rstrip().endswith(";")
    return bool(_START.match(text)) and (is_closed or name.lower().endswith(_ENDINGS))


def read_newick(text: str) -> Tree:
    """Read the first tree, to any depth. The labels of inner nodes are left out."""
    limits.check_tree_size(text.count(",") + text.count("(") + 1)
    parents, lengths, tips = [-1], [np.nan], list[tuple[str, int]]()
    node, is_tip = 0, True
    for match in _TOKEN.finditer(text):
        token = match[1]
        if token == ";" and node == 0:
            return tree_of(parents, lengths, tips)
        if match[2] or token == ";" or (token in (",", ")") and node == 0):
            raise InputError(_BROKEN.format(f"it breaks off at character {match.end():,}"))
        if token in ("(", ","):
            if token == "(" and not is_tip:
                raise InputError(_BROKEN.format(f"a comma is missing at character {match.end():,}"))
            parents.append(node if token == "(" else parents[node])
            lengths.append(np.nan)
            node, is_tip = len(parents) - 1, True
        elif token == ")":
            node, is_tip = parents[node], False
        elif token and token[0] == ":":
            lengths[node], is_tip = _length(token[1:]), False
        elif token and is_tip:
            tips.append(
                (token[1:-1].replace("''", "'") if token[0] == "'" else token.strip(), node)
            )
            is_tip = False
    raise InputError(_BROKEN.format("it does not end in a semicolon"))


def _length(text: str) -> float:
    try:
        return float(text.strip() or "nan")
    except ValueError:
        raise InputError(_BROKEN.format(f"{quote(text)} is no branch length")) from None


def tree_of(parents: list[int], lengths: list[float], tips: list[tuple[str, int]]) -> Tree:
    """Check nodes that are in preorder."""
    named: dict[str, int] = {}
    for name, node in tips:
        if named.setdefault(name, node) != node:
            raise InputError(f"Its tree has two tips called {quote(name)}. Give each its own name.")
    return Tree(np.array(parents), np.array(lengths, float), named)


def with_tree(dataset: Dataset, trees: list[NamedTree]) -> tuple[Dataset, list[str]]:
    """Attach the tree that holds most taxa, and a rooted one if it can. Name those not used."""
    matched = {own.name: _matched(own.tree, dataset.taxa) for own in trees}
    used = max(trees, key=lambda own: (len(matched[own.name].tips), own.tree.is_rooted))
    tree, unused = matched[used.name], [own.name for own in trees if own is not used]
    if not tree.tips:
        if len(used.tree.tips.keys() & set(dataset.samples)) > len(used.tree.tips) / 2:
            return dataset.noting(f"{used.name} is a tree of samples, not of taxa."), [*matched]
        raise InputError(
            f"{used.name}: Its tips ({listing(used.tree.tips, 2)}) match none of the taxa "
            f"({listing(dataset.taxa, 2)}). Give the tree of this table, or leave it out."
        )
    note = f"The tree of {used.name} holds {len(tree.tips):,} of the {taxa_count(dataset.n_taxa)}"
    if lacking := [name for name in dataset.taxa if name not in tree.tips]:
        note += f", and lacks {listing(lacking, 3)}"
    if others := len(used.tree.tips) - len(tree.tips):
        note += f"; {counted(others, 'other tip')} cut off"
    return replace(dataset, phylogeny=tree.pruned(tree.tips)).noting(f"{note}."), unused


def _matched(tree: Tree, taxa: list[str]) -> Tree:
    """Newick lets an underscore stand for a space, and ape keeps a name's quotes."""
    loose = {_loosely(name): node for name, node in tree.tips.items()}
    exact = {name: tree.tips[name] for name in taxa if name in tree.tips}
    taken = set(exact.values())
    alike = {loose.get(_loosely(name)): name for name in taxa if name not in exact}
    near = {name: node for node, name in alike.items() if node is not None and node not in taken}
    return replace(tree, tips=exact | near)


def _loosely(name: str) -> str:
    return name.strip("'\"").partition(";size=")[0].replace("_", " ")
