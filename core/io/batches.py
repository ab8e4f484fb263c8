"""Make one table of many samples' profiles."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, product, takewhile

import numpy as np
import pandas as pd

from core.base.errors import InputError, counted, listing
from core.io import limits
from core.io.fixed_tables import fixed_table
from core.io.kraken import BRACKEN, KRAKEN, clade_paths
from core.io.profiles import Profile
from core.io.table import Table

_PIECES = re.compile(r"([/_. -]+)")
_PACKED = re.compile(r"\.(?:gz|bz2|xz)$")
_MOST_PIECES = 12


def batch_table(profiles: Sequence[Profile], known_samples: Collection[str]) -> Table:
    """Join profiles of one kind. A taxon that a sample does not list is 0 there."""
    kind, column_of = profiles[0].kind, defaultdict[str, int](count().__next__)
    columns = [np.fromiter(map(column_of.__getitem__, own.taxa), np.int32) for own in profiles]
    listed = clade_paths([*column_of], columns) if kind in (KRAKEN, BRACKEN) else [*column_of]
    merged, names = pd.factorize(np.array(listed, object), sort=True)
    limits.check_shape(len(profiles), len(names))
    values = np.zeros((len(profiles), len(names)))
    for row, own, profile in zip(values, columns, profiles, strict=True):
        row[:] = np.bincount(merged[own], profile.amounts, len(row))
    kept = values.any(axis=0) & ((names != "") | (kind not in (KRAKEN, BRACKEN)))
    taxa = names[kept].tolist()
    if not taxa:
        raise InputError("None of them holds any reads. Check the pipeline's log.")
    samples = sample_names([own.sample for own in profiles], known_samples)
    table = fixed_table(kind, values[:, kept], samples, taxa, {}, {})
    named = f"{counted(len(samples), 'sample')}, named after their files: {listing(samples, 3)}"
    return replace(table, notes=(f"{kind}: {named}.", *table.notes))


def sample_names(files: Sequence[str], known: Collection[str] = ()) -> list[str]:
    """Take from the files' names what they all share, or as much of it as the metadata does."""
    files = [_PACKED.sub("", file) for file in files]
    bare = [file.rpartition("/")[2] for file in files]
    pieces = [_PIECES.split(name) for name in (bare if len(set(bare)) == len(bare) else files)]
    if len(files) == 1:
        head, tail = 0, len(pieces[0]) // 2
        usual = [bare[0].partition(".")[0] or bare[0]]
    else:
        spare = min(map(len, pieces)) // 2
        tail = min(_shared_words([own[::-1] for own in pieces]), spare)
        head = min(_shared_words(pieces), spare - tail)
        usual = _trimmed(pieces, head, tail)
        if head and all(map(str.isdecimal, usual)) and "/" not in pieces[0][2 * head - 1]:
            usual = _trimmed(pieces, head - 1, tail)
    ends = (range(most, max(most - _MOST_PIECES, -1), -1) for most in (head, tail))
    options = [usual, *(_trimmed(pieces, *cut) for cut in product(*ends) if known)]
    folders = [file.rpartition("/")[0].rpartition("/")[2] for file in files]
    distinct = [own for own in (*options, folders) if len(set(own)) == len(own)]
    return max(distinct or [usual], key=lambda own: sum(name in known for name in own))


def _shared_words(pieces: list[list[str]]) -> int:
    alike = takewhile(lambda own: len(set(own)) == 1, zip(*pieces, strict=False))
    return sum(1 for _ in alike) // 2


def _trimmed(pieces: list[list[str]], head: int, tail: int) -> list[str]:
    """Drop some words from each end, with the separators beside them."""
    return ["".join(own[2 * head : len(own) - 2 * tail]) for own in pieces]
