"""Kraken's reports, read line by line since a study may have thousands."""

import csv
import re
from collections import defaultdict
from sys import intern

import numpy as np

from core.base.errors import InputError
from core.io import lineage
from core.io.limits import check_shape
from core.io.profiles import UNCLASSIFIED, Profile

_NUMBER = r'"?\d[\d.eE+-]*"?'
_KRAKEN_LINE = re.compile(
    rf'^[" ]*\d[\d.,eE+-]{{0,24}}%?"?([\t,;])(?:{_NUMBER}\1){{2}}((?:{_NUMBER}\1){{2}})?'
    rf'"?[A-Z-]\d*"?\1{_NUMBER}\1',
    re.MULTILINE,
)
_KRAKEN_RANKS = {letter: f"{letter.lower()}__" for letter in "DKPCOFGS"}
_DOMAINS = frozenset({"Bacteria", "Archaea", "Eukaryota", "Viruses"})


def kraken_profile(name: str, text: str) -> Profile | None:
    """Read a Kraken report, in which a taxon's parent is the last line that is indented less."""
    if not (first := _KRAKEN_LINE.search(text, 0, 2000)):
        return None
    lines = text[first.start() :].splitlines()
    check_shape(len(lines), 1)
    clades: defaultdict[str, float] = defaultdict(float)
    indents, paths = [-1], [""]
    whole, assigned, has_root = 0.0, 0.0, False
    rows = csv.reader(lines, delimiter=first[1])
    named = 7 if first[2] else 5  # two more columns may count minimizers
    try:
        for row in rows:
            if not (row and (row[0].strip() or "".join(row).strip())):
                continue
            code, taxon, reads = row[named - 2], row[named].strip(), float(row[1])
            indent = row[named].index(taxon[0])
            while indents[-1] >= indent:
                del indents[-1], paths[-1]
            assigned += float(row[2])
            whole += reads if not indent else 0
            has_root |= taxon == "root"
            if code == "U":
                clades[UNCLASSIFIED] += reads
            elif prefix := _KRAKEN_RANKS.get(code) or (taxon in _DOMAINS and "d__"):
                path = intern(f"{paths[-1]}|{prefix}{lineage.plain_name(taxon)}".lstrip("|"))
                clades[path] += reads
                indents.append(indent)
                paths.append(path)
    except (ValueError, IndexError, csv.Error) as error:
        line = text.count("\n", 0, first.start()) + rows.line_num
        raise InputError(f"Line {line:,} is not as in a Kraken report. Copy it again.") from error
    is_brackens = "bracken" in name.rpartition("/")[2].lower()
    rounding = 0 if UNCLASSIFIED in clades and not is_brackens else len(lines)
    if assigned < whole - rounding and has_root:
        raise InputError(
            f"Its lines hold {assigned:,.0f} of its {whole:,.0f} reads, so the report was cut "
            "short or filtered. Give it as Kraken wrote it."
        )
    kind = "Bracken reports" if is_brackens else "Kraken reports"
    return Profile(name, kind, list(clades), np.array(list(clades.values()), float), name)
