"""Taxonomy in the spellings of SILVA, Greengenes, GTDB, UNITE, NCBI, PR2, mothur and SINTAX."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile

import numpy as np
import pandas as pd

from core.base.errors import InputError, quote
from core.io import placement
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
_LETTER_OF_RANK = dict(zip(map(str.lower, RANKS), "kpcofgst", strict=True))
_LETTER_OF_RANK |= {"domain": "d", "superkingdom": "d"}
_ROOTS = ("root", "r__root", "cellular organisms")
_GENUS = re.compile(r"^g_{1,2}([A-Z][a-z]+)$")
_PREFIX = re.compile(r"(sk|[dkpcofgst])(?:__|:)|D_\d+__")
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
        depth = _DEPTH_OF_LETTER.get(prefix[1])
        name = name[prefix.end() :].strip()
    return depth, "" if name.lower() in MISSING or _NO_NAME.fullmatch(name) else name


def split_lineage(lineage: str) -> list[str]:
    """Return a lineage's parts as written, without a root or a closing separator."""
    parts = _SEPARATOR.split(lineage.strip().rstrip(";|"))
    if len(parts) > MAX_RANKS:
        raise InputError(
            f"The lineage {quote(lineage)} has {len(parts)} ranks, and the limit is {MAX_RANKS}."
        )
    return list(dropwhile(lambda part: part.strip().lower() in _ROOTS, parts)) or [""]


def placed_names(lineages: Iterable[str]) -> list[placement.Placed]:
    """Return each lineage's names by depth, from their prefixes or else their places."""
    parsed = [[_part(part) for part in split_lineage(lineage)] for lineage in lineages]
    pr2 = placement.pr2_depths([[n for _, n in parts] for parts in parsed if parts[-1][0] is None])
    return [_placed(parts, pr2) for parts in parsed]


def _placed(parts: list[tuple[int | None, str]], pr2: tuple[int | None, ...]) -> placement.Placed:
    is_kingdom = placement.PROKARYOTE_KINGDOM.fullmatch
    if all(given is None for given, _ in parts) or any(d == 1 and is_kingdom(n) for d, n in parts):
        plain = [name for _, name in parts]
        if pr2:
            return {d: name for d, name in zip(pr2, plain, strict=False) if d is not None}
        return placement.placed(plain)
    names: placement.Placed = {}
    depth = -1
    for given, name in parts:
        depth = depth + 1 if given is None else given
        # Of d__Eukaryota|k__Fungi the kingdom says more, and of d__Bacteria|k__Bacillati less.
        if depth < len(RANKS) and not (depth == 0 and is_kingdom(name)):
            names[depth] = name or names.get(depth, "")
    return names


def prefixed(ranks: Iterable[str], names: Iterable[str], separator: str = "|") -> str:
    """Spell a lineage with prefixes, leaving out the levels that have none."""
    pairs = ((_LETTER_OF_RANK.get(r.lower()), name) for r, name in zip(ranks, names, strict=False))
    return separator.join(f"{letter}__{plain_name(n)}" for letter, n in pairs if letter and n)


def prefixed_names(taxonomy: pd.DataFrame) -> list[list[str]]:
    """Spell each taxon's lineage as QIIME 2 does. Ranks with no usual letter go without."""
    letters = [_LETTER_OF_RANK.get(rank.lower()) for rank in taxonomy.columns]
    kept = [
        (place, f"{own}__" if own else "")
        for place, own in enumerate(letters)
        if own or not any(letters)
    ]
    rows = taxonomy.to_numpy(object).tolist()
    return [[prefix + plain_name(row[place]) for place, prefix in kept] for row in rows]


def plain_name(name: str) -> str:
    """Take a lineage's separators out of a name."""
    return name.replace("|", " ").replace(";", " ")


def by_depth(ranks: Iterable[str]) -> list[str]:
    """Put the names of ranks in order, highest first."""
    return sorted(ranks, key=lambda rank: _DEPTH_OF_RANK.get(rank.title(), len(RANKS)))


def from_lineages(ids: list[str], lineages: Iterable[str]) -> pd.DataFrame:
    """Build a taxonomy from one lineage per taxon."""
    codes, distinct = pd.factorize(np.array(list(lineages), object))
    rows = placed_names(distinct)
    names = np.array([[row.get(depth, "") for depth in range(len(RANKS))] for row in rows], object)
    return _tidy(pd.DataFrame(names[codes], index=ids, columns=list(RANKS)))


def from_binomials(ids: list[str]) -> pd.DataFrame:
    """Build a taxonomy of genus and species if most names are binomials, or else an empty one."""
    genera = [placement.genus_of(name) for name in ids]
    if 2 * sum(map(bool, genera)) <= len(ids):
        return pd.DataFrame(index=ids)
    species = [_part(name)[1] if genus else "" for name, genus in zip(ids, genera, strict=True)]
    genera = [g or "".join(_GENUS.findall(name)) for name, g in zip(ids, genera, strict=True)]
    return _tidy(pd.DataFrame({"Genus": genera, "Species": species}, index=ids))


def from_columns(ids: list[str], columns: dict[str, list[str]]) -> pd.DataFrame:
    """Build a taxonomy from a column of lineages or from one column per rank, if there is any."""
    ranks = {name.lstrip("#").title(): v for name, v in columns.items() if RANK.fullmatch(name)}
    if len(ranks) < 2:
        for name, texts in columns.items():
            if LINEAGE_COLUMN.fullmatch(name) or lineage_share(texts) > 0.5:
                return from_lineages(ids, texts)
    names = {rank: [_part(text)[1] for text in ranks[rank]] for rank in by_depth(ranks)}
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
    return stacked[by_depth(stacked.columns)]
