"""Files that hold one sample each: those of Kraken, Bracken, MetaPhlAn, mOTUs, Kaiju and Emu."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from sys import intern

import numpy as np

from core.base.arrays import Floats
from core.base.errors import InputError, quote
from core.io import lineage, names
from core.io.sheet import Sheet

_BRACKEN_RANKS = dict(zip("DKPCOFGS", ("Domain", *lineage.RANKS), strict=False))
_KAIJU_REST = re.compile(r"(?:cannot be assigned|belong) to a (?:\(non-viral\) )?(\w+).*")
UNCLASSIFIED = "unclassified"


@dataclass(frozen=True, eq=False)
class Profile:
    """One sample's abundances. A taxon that holds others is named by its whole lineage.

    Attributes:
        kind: The tool, and the rank or unit, which a study's profiles must share.
        sample: What the sample's name is taken from, which is usually the file's.
    """

    name: str
    kind: str
    taxa: list[str]
    amounts: Floats
    sample: str


def profiles_of(sheet: Sheet, text: str) -> Iterator[Profile]:
    """Read a sheet that one of the other tools wrote. Any other sheet gives nothing."""
    sheet = _below_metaphlans_comments(sheet)
    header = [_plain(title) for title in sheet.header[:30]]

    def texts(title: str) -> list[str]:
        return sheet.column(header.index(title))

    def profile(kind: str, taxa: Iterable[str], amount: str, first_row: int = 1) -> Profile:
        cells = sheet.cells[first_row:, header.index(amount)]
        amounts = np.where(cells.filled(), cells.numbers(counts_expected=False), np.nan)
        if not (good := amounts >= 0).all():
            raise InputError(
                f"Line {sheet.lines[first_row + good.argmin()]:,} has no number under "
                f"{quote(amount)}. The file may have been cut short: copy it again."
            )
        listed = [*map(intern, taxa)]
        if not listed[-1] or names.TOTAL.fullmatch(listed[-1]):
            listed, amounts = listed[:-1], amounts[:-1]
        return Profile(sheet.name, kind, listed, amounts, sheet.name)

    if {"name", "taxonomy_lvl", "new_est_reads"} <= {*header}:
        level = texts("taxonomy_lvl")[0]
        kind = f"Bracken tables by {_BRACKEN_RANKS.get(level, level).lower()}"
        yield profile(kind, texts("name"), "new_est_reads")
    elif "new_est_reads" in header:
        raise InputError("It is Bracken's, but lacks some columns. Give it as Bracken wrote it.")
    elif {"clade_name", "relative_abundance"} <= {*header}:
        clades = texts("clade_name")
        yield profile(_stacked_kind("MetaPhlAn", clades), clades, "relative_abundance")
    elif (
        len(header) == 2
        and header[0] == "sampleid"
        and ("metaphlan" in header[1] or _are_clades(sheet.column(0)))
    ):
        yield profile(_stacked_kind("MetaPhlAn", sheet.column(0)), sheet.column(0), header[1])
    elif len(header) == 2 and _are_clades(sheet.header[:1]):
        yield profile(
            _stacked_kind("MetaPhlAn-style", sheet.column(0)),
            sheet.cells[:, 0].text(),
            header[1],
            0,
        )
    elif {"file", "reads", "taxon_name"} <= {*header}:
        yield from _by_file(profile("", texts("taxon_name"), "reads"), texts("file"))
    elif header[0] in ("consensus_taxonomy", "motu") and len({*header} - _MOTUS_COLUMNS) == 1:
        flag = re.search(r" -k (\w+)", text[:2000])
        unit = "counts" if all(map(str.isdecimal, sheet.column(-1))) else "shares"
        kind = f"mOTUs {unit} by {flag[1] if flag else 'mOTU'}"
        taxa = texts("consensus_taxonomy" if "consensus_taxonomy" in header else "motu")
        if header[0] == "motu" and header[1] in _MOTUS_COLUMNS:
            taxa = [_motu(*pair) for pair in zip(sheet.column(1), sheet.column(0), strict=True)]
        yield profile(kind, taxa, header[-1])
    elif "abundance" in header and {*header} <= _EMU_COLUMNS and len(header) > 2:
        ranks = lineage.by_depth(t for t in header if t != "subspecies" and names.RANK.fullmatch(t))
        rows = zip(*map(texts, ranks), strict=True)
        taxa = [lineage.prefixed(ranks, row) for row in rows] if ranks else texts("lineage")
        amount = "estimated_counts" if "estimated_counts" in header else "abundance"
        kind = f"Emu {amount.removeprefix('estimated_')} by {(ranks or ['lineage'])[-1]}"
        kind += " above a threshold" * ("-threshold-" in sheet.name)
        yield profile(kind, [taxon or UNCLASSIFIED for taxon in taxa], amount)
    elif len(header) == 2 and header[0] in ("pathway", "gene_family"):
        unit = "coverage" if header[1].endswith("coverage") else "abundance"
        yield profile(f"HUMAnN {header[0]} {unit}".replace("_", " "), sheet.column(0), header[1])


_MOTUS_COLUMNS = frozenset({"consensus_taxonomy", "motu", "taxonomy", "ncbi_tax_id"})
_EMU_COLUMNS = frozenset(
    {*map(str.lower, lineage.RANKS), "superkingdom", "domain", "clade", "subspecies", "lineage"}
    | {"species_subgroup", "species_group", "tax_id", "abundance", "estimated_counts"}
)


def _plain(title: str) -> str:
    return "_".join(title.lstrip("#").lower().split())


def _below_metaphlans_comments(sheet: Sheet) -> Sheet:
    for row in range(1, min(len(sheet.cells) - 1, 8)):
        if "clade_name" in map(_plain, sheet.cells[row, :6].text()):
            return replace(sheet, cells=sheet.cells[row:], lines=sheet.lines[row:])
    return sheet


def _are_clades(taxa: list[str]) -> bool:
    return any(re.match("[dk]__", taxon) for taxon in taxa[:3])


def _stacked_kind(tool: str, clades: list[str]) -> str:
    """A profile may have been cut down to one rank, with --tax_lev or grep."""
    letters = {taxon.rpartition("|")[2][0] for taxon in clades if "__" in taxon}
    rank = _BRACKEN_RANKS.get(letters.pop().upper(), "") if len(letters) == 1 else ""
    return f"{tool} profiles" + f" by {rank.lower()}" * (rank not in ("", "Domain", "Kingdom"))


def _motu(taxonomy: str, motu: str) -> str:
    return f"{taxonomy} [{motu}]" if not names.NOT_A_TAXON.search(motu) else UNCLASSIFIED


def _by_file(whole: Profile, files: list[str]) -> Iterator[Profile]:
    """Kaiju's table may hold several samples, each under its own file's name."""
    rests = [_KAIJU_REST.fullmatch(taxon) for taxon in whole.taxa]
    rank = next((rest[1] for rest in rests if rest), "species")
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, file in enumerate(files[: len(rests)]):
        rows[file].append(row)
    for file, own in rows.items():
        taxa = [UNCLASSIFIED if rests[row] else whole.taxa[row] for row in own]
        sample = file if len(rows) > 1 else whole.name
        yield Profile(whole.name, f"Kaiju tables by {rank}", taxa, whole.amounts[own], sample)
