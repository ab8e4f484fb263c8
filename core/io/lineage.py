"""Taxonomy in the spellings of SILVA, Greengenes, GTDB, UNITE, mothur, MetaPhlAn and Kraken."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from core.base.errors import InputError, quote
from core.io.limits import MAX_RANKS
from core.io.names import LINEAGE_COLUMN, RANK, lineage_share
from core.io.numbers import MISSING

RANKS = ("Kingdom", "Phylum", "Class", "Order", "Family", "Genus", "Species", "Strain")
_DEPTH_OF_LETTER = {"d": 0, "sk": 0, **{letter: depth for depth, letter in enumerate("kpcofgst")}}
_DEPTH_OF_RANK = {
    **{rank: float(depth) for depth, rank in enumerate(RANKS)},
    **{f"Sub{rank.lower()}": depth + 0.25 for depth, rank in enumerate(RANKS)},
    **{f"Super{rank.lower()}": depth - 0.25 for depth, rank in enumerate(RANKS)},
    "Domain": -0.5,
    "Supergroup": 0.5,
    "Division": 1.1,
    "Subdivision": 1.3,
}
_PREFIX = re.compile(r"(sk|[dkpcofgst])(?:__|:)|D_(\d+)__")
_SEPARATOR = re.compile(r"[;|]|,(?=\s*[dkpcofgs](?:__|:))")
_CONFIDENCE = re.compile(r"\(\d+(?:\.\d+)?\)$")
_NO_NAME = re.compile(
    r"_*|(?:unclassified|uncultured|unidentified|unassigned|unknown|ambiguous)(?:[_ ].*)?"
    r"|.*[_ ]unclassified|(?:.*[_ ])?metagenome|other|none",
    re.IGNORECASE,
)


@cache
def _part(text: str) -> tuple[int | None, str]:
    """Return the depth that a name's prefix gives, if any, and the name; "" if there is none."""
    name = _CONFIDENCE.sub("", text.replace('"', "").strip())
    depth = None
    if prefix := _PREFIX.match(name):
        depth = _DEPTH_OF_LETTER[prefix[1]] if prefix[1] else int(prefix[2])
        name = name[prefix.end() :].strip()
    return depth, "" if name.lower() in MISSING or _NO_NAME.fullmatch(name) else name


def split_lineage(lineage: str) -> list[str]:
    """Return a lineage's parts as written, without a root or a closing separator."""
    parts = _SEPARATOR.split(lineage.strip().rstrip(";|"))
    if len(parts) > MAX_RANKS:
        raise InputError(
            f"The lineage {quote(lineage)} has {len(parts)} ranks, and the limit is {MAX_RANKS}."
        )
    return parts[1:] if parts[0].strip().lower() in ("root", "r__root") else parts


def placed_names(lineage: str) -> dict[int, str]:
    """Return a lineage's names by depth, from their prefixes or else their places."""
    names: dict[int, str] = {}
    depth = -1
    for part in split_lineage(lineage):
        given, name = _part(part)
        depth = depth + 1 if given is None else given
        if depth < len(RANKS):
            # Kraken writes d__Eukaryota|k__Fungi, of which the kingdom says more.
            names[depth] = name or names.get(depth, "")
    return names


def from_lineages(ids: list[str], lineages: Iterable[str]) -> pd.DataFrame:
    """Build a taxonomy from one lineage per taxon."""
    codes, distinct = pd.factorize(np.array(list(lineages), object))
    rows = [placed_names(lineage) for lineage in distinct]
    names = np.array([[row.get(depth, "") for depth in range(len(RANKS))] for row in rows], object)
    return _tidy(pd.DataFrame(names[codes], index=ids, columns=list(RANKS)))


def from_columns(ids: list[str], columns: dict[str, list[str]]) -> pd.DataFrame:
    """Build a taxonomy from a column of lineages or from one column per rank, if there is any."""
    ranks = {name.lstrip("#").title(): v for name, v in columns.items() if RANK.fullmatch(name)}
    if len(ranks) < 2:
        for name, texts in columns.items():
            if LINEAGE_COLUMN.fullmatch(name) or lineage_share(texts) > 0.5:
                return from_lineages(ids, texts)
    order = sorted(ranks, key=lambda rank: _DEPTH_OF_RANK.get(rank, len(RANKS)))
    names = {rank: [_part(text)[1] for text in ranks[rank]] for rank in order}
    return _tidy(pd.DataFrame(names, index=ids))


def _tidy(taxonomy: pd.DataFrame) -> pd.DataFrame:
    """Drop ranks that name nothing, and give a bare epithet its genus."""
    _part.cache_clear()
    taxonomy = taxonomy.astype(str)
    if {"Genus", "Species"} <= set(taxonomy.columns):
        epithet = taxonomy["Species"].str.fullmatch(r"[a-z][a-z/-]+") & (taxonomy["Genus"] != "")
        taxonomy.loc[epithet, "Species"] = taxonomy["Genus"] + " " + taxonomy["Species"]
    return taxonomy[[rank for rank in taxonomy.columns if (taxonomy[rank] != "").any()]]


def combine(taxonomies: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack taxonomies that may have different ranks."""
    ranks = {rank for taxonomy in taxonomies for rank in taxonomy.columns}
    if {"Domain", "Kingdom"} <= ranks:
        taxonomies = [
            t if "Kingdom" in t else t.rename(columns={"Domain": "Kingdom"}) for t in taxonomies
        ]
    stacked = pd.concat(taxonomies).fillna("").rename_axis("taxon")
    return stacked[sorted(stacked.columns, key=lambda rank: _DEPTH_OF_RANK.get(rank, len(RANKS)))]
