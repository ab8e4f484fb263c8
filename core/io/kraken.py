"""Kraken's reports. A study may have thousands, so each distinct line is interpreted only once."""

import io
import re
from collections.abc import Iterable
from sys import intern

import numpy as np
import pandas as pd

from core.base.arrays import Ints
from core.base.errors import InputError
from core.io.limits import MAX_RANKS, check_count, check_shape
from core.io.lineage import plain_name
from core.io.profiles import UNCLASSIFIED, Profile

KRAKEN, BRACKEN = "Kraken reports", "Bracken reports"
_NUMBER = r'"?(\d[\d.eE+]{0,24}+)"?'
_SHARE = r'^[" ]{0,9}+\d++(?:[.,][\deE+-]*)?%?"?'
_FIRST_LINE = re.compile(
    rf"{_SHARE}(?P<mark>[\t,;])(?:{_NUMBER}\1){{2}}(?P<minimizers>(?:{_NUMBER}\1){{2}})?"
    rf'"?[A-Z-]\d*"?\1{_NUMBER}\1',
    re.MULTILINE,
)
_PREFIXES = {letter: f"{letter.lower()}__" for letter in "DKPCOFGS"}
_DOMAINS = frozenset({"Bacteria", "Archaea", "Eukaryota", "Viruses"})


def kraken_profile(name: str, text: str) -> Profile | None:
    """Read each clade's reads. Its taxa are the lines' ends, for `clade_paths` to interpret."""
    if not (first := _FIRST_LINE.search(text[:2000].replace("\r", "\n"))):
        return None
    check_shape(text.count("\n"), 1)
    code = 5 if first["minimizers"] else 3
    kinds = {1: float, 2: float, code: object, code + 1: object, code + 2: object}
    try:
        lines = pd.read_csv(
            io.BytesIO(text[first.start() :].encode()),
            sep=first["mark"],
            header=None,
            usecols=list(kinds),
            dtype=kinds,
            na_values=[""],
            keep_default_na=False,
        )
        reads, assigned, *texts = (lines[column].to_numpy() for column in kinds)
        is_line = ~np.isnan(reads) | ~np.isnan(assigned)
        reads, assigned = reads[is_line], assigned[is_line].sum()
        ends = [*map(intern, map("\t".join, zip(*(own[is_line] for own in texts), strict=True)))]
        if not (reads >= 0).all() or np.isnan(assigned):
            raise ValueError("a line lacks its reads")
    except (ValueError, TypeError) as error:
        raise InputError(
            "It begins as a Kraken report, but some line is not as Kraken writes it. "
            "Copy the file again."
        ) from error
    is_brackens, has_unclassified = "bracken" in name.rpartition("/")[2].lower(), ends[0][0] == "U"
    whole = reads[: 1 + has_unclassified].sum()
    rounding = 0 if has_unclassified and not is_brackens else len(ends)
    if "root" in texts[2][:4] and assigned < whole - rounding:
        raise InputError(
            f"Its lines hold {assigned:,.0f} of its {whole:,.0f} reads, so the report was cut "
            "short or filtered. Give it as Kraken wrote it."
        )
    return Profile(name, BRACKEN if is_brackens else KRAKEN, ends, reads, name)


def clade_paths(ends: list[str], reports: Iterable[Ints]) -> list[str]:
    """Give each distinct line its lineage, or "" if it lies between the ranks.

    A line's parent is the last one above it that is indented less. `reports` list their lines by
    their places in `ends`.
    """
    paths, lineages = [""] * len(ends), [""] * (len(ends) + 1)
    indents, parents, is_new = [-1] * (len(ends) + 1), [-1] * len(ends), np.ones(len(ends), bool)
    for lines in reports:
        for place in np.flatnonzero(is_new[lines]).tolist():
            line, parent = lines[place], lines[place - 1] if place else -1
            if not is_new[line]:
                continue
            code, _, written = ends[line].split("\t", 2)
            taxon, is_new[line] = written.strip(), False
            indents[line] = len(written) - len(written.lstrip())
            while indents[parent] >= indents[line]:
                parent = parents[parent]
            parents[line], lineages[line] = parent, lineages[parent]
            if code == "U":
                paths[line] = UNCLASSIFIED
            elif prefix := _PREFIXES.get(code) or (taxon in _DOMAINS and "d__"):
                path = f"{lineages[parent]}|{prefix}{plain_name(taxon)}".lstrip("|")
                check_count(path.count("|"), MAX_RANKS, "ranks in a lineage")
                paths[line] = lineages[line] = path
    return paths
