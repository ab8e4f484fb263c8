"""Simulated trees, for the analyses that need one."""

from dataclasses import replace

import numpy as np

from core.base.tree import Tree


def random_tree(names, rng):
    parents, tips, waiting = [], {}, [(-1, list(rng.permutation(names)))]
    while waiting:
        parent, own = waiting.pop()
        parents.append(parent)
        if len(own) == 1:
            tips[str(own[0])] = len(parents) - 1
        else:
            cut = rng.integers(1, len(own))
            waiting += [(len(parents) - 1, own[:cut]), (len(parents) - 1, own[cut:])]
    return Tree(np.array(parents), np.append(np.nan, rng.exponential(0.1, len(parents) - 1)), tips)


def with_random_tree(dataset, seed=0, without=()):
    names = [name for name in dataset.taxa if name not in without]
    return replace(dataset, phylogeny=random_tree(names, np.random.default_rng(seed)))
