"""Files that hold one sample each: those of Kraken, Bracken, MetaPhlAn, mOTUs, Kaiju and Emu."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sys import intern

import numpy as np

from core.base.arrays import Floats
from core.base.errors import InputError, quote
from core.io import lineage, names
from core.io.limits import check_shape
from core.io.sheet import Sheet

_KRAKEN_LINE = re.compile(
    r'^[" ]*\d+(?:[.,]\d+)?%?"?([\t,;])(?:"?\d+"?\1){2}(?:(?:"?\d+"?\1){2})?'
    r'"?[A-Z-]\d*"?\1"?\d+"?\1',
    re.MULTILINE,
)
_KRAKEN_RANKS = {letter: f"{letter.lower()}__" for letter in "DKPCOFGS"}
_DOMAINS = frozenset({"Bacteria", "Archaea", "Eukaryota", "Viruses"})
_BRACKEN_RANKS = dict(zip("DKPCOFGS", ("Domain", *lineage.RANKS), strict=False))
_KAIJU_REST = re.compile(r"(?:cannot be assigned|belong) to a (?:\(non-viral\) )?(\w+).*")
_UNCLASSIFIED = "unclassified"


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


def kraken_profile(name: str, text: str) -> Profile | None:
    """Read a Kraken report, in which a taxon's parent is the last line that is indented less."""
    if not (first := _KRAKEN_LINE.search(text, 0, 2000)):
        return None
    lines = text[first.start() :].splitlines()
    check_shape(len(lines), 1)
    clades: defaultdict[str, int] = defaultdict(int)
    indents, paths = [-1], [""]
    whole, assigned, has_root = 0, 0, False
    rows = csv.reader(lines, delimiter=first[1])
    try:
        for row in filter(any, rows):
            code, taxon, reads = row[-3], row[-1].lstrip(), int(row[1])
            indent = len(row[-1]) - len(taxon)
            while indents[-1] >= indent:
                del indents[-1], paths[-1]
            assigned += int(row[2])
            whole += reads if not indent else 0
            has_root |= taxon == "root"
            if code == "U":
                clades[_UNCLASSIFIED] += reads
            elif prefix := _KRAKEN_RANKS.get(code) or (taxon in _DOMAINS and "d__"):
                path = intern(f"{paths[-1]}|{prefix}{lineage.plain_name(taxon)}".lstrip("|"))
                clades[path] += reads
                indents.append(indent)
                paths.append(path)
    except (ValueError, IndexError, csv.Error) as error:
        line = text.count("\n", 0, first.start()) + rows.line_num
        raise InputError(f"Line {line:,} is not as in a Kraken report. Copy it again.") from error
    is_brackens = "bracken" in name.rpartition("/")[2].lower()
    rounding = 0 if _UNCLASSIFIED in clades and not is_brackens else len(lines)
    if assigned < whole - rounding and has_root:
        raise InputError(
            f"Its lines hold {assigned:,} of its {whole:,} reads, so the report was cut short or "
            "filtered. Give it as Kraken wrote it."
        )
    kind = "Bracken reports" if is_brackens else "Kraken reports"
    return Profile(name, kind, list(clades), np.array(list(clades.values()), float), name)


def profiles_of(sheet: Sheet, text: str) -> Iterator[Profile]:
    """Read a sheet that one of the other tools wrote. Any other sheet gives nothing."""
    header = [title.lstrip("# ").lower() for title in sheet.header[:30]]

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
        return Profile(sheet.name, kind, [*map(intern, taxa)], amounts, sheet.name)

    if {"name", "taxonomy_lvl", "new_est_reads"} <= {*header}:
        level = texts("taxonomy_lvl")[0]
        kind = f"Bracken tables by {_BRACKEN_RANKS.get(level, level).lower()}"
        yield profile(kind, texts("name"), "new_est_reads")
    elif header[0] == "clade_name" and "relative_abundance" in header:
        yield profile(_stacked_kind("MetaPhlAn", sheet), sheet.column(0), "relative_abundance")
    elif len(header) == 2 and header[0] == "sampleid" and _are_clades(sheet.column(0)):
        yield profile(_stacked_kind("MetaPhlAn", sheet), sheet.column(0), header[1])
    elif len(header) == 2 and _are_clades(sheet.header[:1]):
        yield profile(
            _stacked_kind("MetaPhlAn-style", sheet), sheet.cells[:, 0].text(), header[1], 0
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
        amount = "estimated counts" if "estimated counts" in header else "abundance"
        kind = f"Emu {amount} by {(ranks or ['lineage'])[-1]}"
        kind += " above a threshold" * ("-threshold-" in sheet.name)
        yield profile(kind, [taxon or _UNCLASSIFIED for taxon in taxa], amount)
    elif len(header) == 2 and header[0] in ("pathway", "gene family"):
        unit = "coverage" if header[1].endswith("coverage") else "abundance"
        yield profile(f"HUMAnN {header[0]} {unit}", sheet.column(0), header[1])


_MOTUS_COLUMNS = frozenset({"consensus_taxonomy", "motu", "taxonomy", "ncbi_tax_id"})
_EMU_COLUMNS = frozenset(
    {*map(str.lower, lineage.RANKS), "superkingdom", "domain", "clade", "subspecies", "lineage"}
    | {"species subgroup", "species group", "tax_id", "abundance", "estimated counts"}
)


def _are_clades(taxa: list[str]) -> bool:
    return any(re.match("[dk]__", taxon) for taxon in taxa[:3])


def _stacked_kind(tool: str, sheet: Sheet) -> str:
    """A profile may have been cut down to one rank, with --tax_lev or grep."""
    letters = {taxon.rpartition("|")[2][0] for taxon in sheet.column(0) if "__" in taxon}
    rank = _BRACKEN_RANKS.get(letters.pop().upper(), "") if len(letters) == 1 else ""
    return f"{tool} profiles" + f" by {rank.lower()}" * (rank not in ("", "Domain", "Kingdom"))


def _motu(taxonomy: str, motu: str) -> str:
    return f"{taxonomy} [{motu}]" if not names.NOT_A_TAXON.search(motu) else _UNCLASSIFIED


def _by_file(whole: Profile, files: list[str]) -> Iterator[Profile]:
    """Kaiju's table may hold several samples, each under its own file's name."""
    rests = [_KAIJU_REST.fullmatch(taxon) for taxon in whole.taxa]
    rank = next((rest[1] for rest in rests if rest), "species")
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, file in enumerate(files):
        rows[file].append(row)
    for file, own in rows.items():
        taxa = [_UNCLASSIFIED if rests[row] else whole.taxa[row] for row in own]
        sample = file if len(rows) > 1 else whole.name
        yield Profile(whole.name, f"Kaiju tables by {rank}", taxa, whole.amounts[own], sample)
