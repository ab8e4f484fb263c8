"""Simulated communities: on a tree, and beside properties that they may or may not follow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.base.tree import Tree
from tests.helpers import dataset_of
from tests.traps import trap


def random_tree(names, rng):
    """Split the tips at random, at ever later times, until each is alone at time 1."""
    parents, lengths, tips, pending = [], [], {}, [(-1, 0.0, list(names))]
    while pending:
        parent, start, clade = pending.pop()
        end = 1.0 if len(clade) == 1 else start + (1 - start) * rng.beta(1, np.log2(len(clade)))
        parents.append(parent)
        lengths.append(end - start)
        if len(clade) == 1:
            tips[clade[0]] = len(parents) - 1
        else:
            cut = rng.integers(1, len(clade))
            pending += [(len(parents) - 1, end, own) for own in (clade[cut:], clade[:cut])]
    return Tree(np.array(parents), np.array(lengths), tips)


def inherited(tree, rng):
    """Return each tip's rank, from 0 to 1, in a trait that changed mostly on the early branches."""
    trait, time = np.zeros((2, len(tree.parents)))
    for node, parent in enumerate(tree.parents[1:], start=1):
        time[node] = time[parent] + tree.lengths[node]
        spread = np.sqrt(tree.lengths[node]) * np.exp(-4 * time[parent])
        trait[node] = trait[parent] + rng.normal(0, spread)
    return pd.Series(trait[[*tree.tips.values()]]).rank(pct=True).to_numpy()


def assembled(seed, habitats, *, signal=True, taxa=400, subjects=None, depths=2000, migrants=60):
    """Draw a sample for each habitat, from 0 to 1, which favours the taxa whose niche is near it.

    NaN favours none. Few `migrants` found each subject's community, so that communities drift.
    """
    rng, habitats = np.random.default_rng(seed), np.asarray(habitats, float)
    tree = random_tree([f"Taxon{n}" for n in range(taxa)], rng)
    niches = inherited(tree, rng) if signal else rng.random(taxa)
    fitness = np.nan_to_num(np.exp(-np.square((niches - habitats[:, None]) / 0.12)), nan=1)
    source = fitness * rng.lognormal(0, 1, taxa)
    source /= source.sum(axis=1, keepdims=True)
    owners = np.arange(len(habitats)) if subjects is None else np.asarray(subjects)
    shares = np.array([rng.dirichlet(migrants * own + 1e-9) for own in source])
    shares = shares[np.unique(owners, return_index=True)[1][owners]]
    shares *= rng.lognormal(0, 0.5, shares.shape)
    counts = rng.multinomial(depths, shares / shares.sum(axis=1, keepdims=True))
    table = pd.DataFrame(counts, columns=[*tree.tips]).rename(index="s{}".format)
    metadata = pd.DataFrame({"habitat": [f"at {own:g}" for own in habitats]}, table.index)
    if subjects is not None:
        metadata["subject"] = [f"K{own}" for own in owners]
    return replace(dataset_of(table, metadata), phylogeny=tree)


def measured_trap(kind, counts, seed, planted=0):
    """Add to a trap three measurements, and a tree. None says more of the taxa than `status` does.

    `pH` follows the status, `salt` the subject or the batch, and `moisture` is noise.
    """
    study, rng = trap(kind, counts, seed, planted).dataset, np.random.default_rng([7, seed])
    metadata, size = study.metadata, study.n_samples
    unit = pd.factorize(metadata.get("Code", metadata.get("Shelf", metadata.index)))[0]
    owner = pd.factorize(metadata.get("Code", metadata.index))[0]
    follows = metadata["Shelf"] == "upper" if kind == "batch" else 0
    metadata = metadata.drop(columns="age").assign(
        pH=2 * (metadata["status"] == "case") + rng.normal(0, 1, size)[owner],
        salt=2 * follows + rng.normal(0, 1, size)[unit] + rng.normal(0, 0.5, size),
        moisture=rng.lognormal(0, 0.7, size),
    )
    return replace(study, metadata=metadata, phylogeny=random_tree(study.taxa, rng))
