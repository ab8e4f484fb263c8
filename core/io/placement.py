"""Give ranks to the names of a lineage that does not state them.

Most databases have one name for each rank, in order. NCBI's, RDP's and SILVA's eukaryotes have
levels between the ranks, or lack some, so names whose endings fix a rank anchor the rest.
"""

import re
from collections.abc import Sequence

KINGDOM, PHYLUM, CLASS, ORDER, FAMILY, GENUS, SPECIES, STRAIN = range(8)
Placed = dict[int, str]

PROKARYOTE_KINGDOM = re.compile(r"[A-Z][a-z]+ati")  # Bacillati, above the phyla since 2024
_ABOVE_PHYLA = re.compile(rf"{PROKARYOTE_KINGDOM.pattern}|.* group")
_BETWEEN_RANKS = re.compile(r"[A-Z][a-z]+(?:idae|ineae)|.* subdivisions")
_ENDINGS = {PHYLUM: "ota", ORDER: "ales", FAMILY: "aceae"}
_OTHER_ENDINGS = {
    PHYLUM: "mycota|(?<!mbryo|rmato|nolio|acheo|hyllo)phyta|viricota",
    CLASS: "mycetes|phyceae|opsida|viricetes",
    ORDER: "ales|iformes",
    FAMILY: "aceae|viridae",
}
_KINGDOMS = frozenset(
    {"Fungi", "Metazoa", "Animalia", "Viridiplantae", "Chloroplastida", "Plantae"}
)
_PHYLA = re.compile(
    "Annelida|Apicomplexa|Arthropoda|Bryozoa|Cercozoa|Chordata|Ciliophora|Cnidaria|Dinoflagellata"
    "|Echinodermata|Euglenozoa|Foraminifera|Mollusca|Nematoda|Platyhelminthes|Porifera|Rotifera"
    "|Tardigrada"
)
_SUPERGROUPS = re.compile(
    "Alveolata|Amoebozoa|Amorphea|Apusozoa|Archaeplastida|Cryptista|Discoba|Excavata|Hacrobia"
    "|Haptista|Obazoa|Opisthokonta|Rhizaria|Stramenopiles|T?SAR|Sar|Viridiplantae|Metamonada"
)
_ONLY_IN_PR2 = re.compile("TSAR|Obazoa|Hacrobia|Alveolata|Stramenopiles|Rhizaria")
_PR2_FILLER = re.compile(r".*_X+")
_WORD = re.compile(r"(?:Candidatus[ _])?[A-Z][a-z]+(?:-[A-Z][a-z]+)?")
_ABOVE_GENUS = re.compile(r".*(?:ales|aceae|idae|inae|ineae|oideae|eae|ota|etes)")
_BINOMIAL = re.compile(
    r"(?:s_{1,2})?((?:Candidatus[ _.])?\[?(?!Candidatus)[A-Z][a-z]+\]?)[\s_.]"
    r"(?!(?:bacterium|archaeon|group|clade|unclassified|uncultured|incertae|phage|virus)(?![a-z]))"
    r"(?:[a-z]{3,}|sp(?![a-z])).*"
)


def genus_of(species: str) -> str:
    """Return the genus of a binomial, or "" if it is none."""
    match = _BINOMIAL.fullmatch(species)
    return match[1] if match and not _ABOVE_GENUS.fullmatch(match[1]) else ""


def pr2_depths(lineages: Sequence[Sequence[str]]) -> tuple[int | None, ...]:
    """Return the rank of each of PR2's eight or nine levels, if these are its lineages."""
    longest = max(map(len, lineages), default=0)
    is_pr2 = longest in (8, 9) and any(
        (names[0] == "Eukaryota" and _ONLY_IN_PR2.fullmatch(names[1]))
        or any(map(_PR2_FILLER.fullmatch, names))
        for names in lineages
        if len(names) > 1
    )
    if not is_pr2:
        return ()
    has_subdivisions = longest == 9 or any({"TSAR", "Obazoa"} & {*n[1:2]} for n in lineages)
    return (KINGDOM, None, PHYLUM, *[None] * has_subdivisions, *range(CLASS, STRAIN))


def placed(names: Sequence[str]) -> Placed:
    """Return the names by rank. "" stands for a level with no name."""
    is_ragged = len(names) > SPECIES + 1 or any(
        _SUPERGROUPS.fullmatch(name) or name.endswith("viria") for name in names[1:2]
    )
    if is_ragged and names[0] in ("Eukaryota", "Viruses"):
        return _by_endings(names)
    anchors = _anchors(names, _ENDINGS)
    found: Placed = {}
    depth = KINGDOM
    if anchors and not re.match("(?i)bacteria|archaea|eukary|fungi|virus", names[0]):
        depth = max(KINGDOM, anchors[min(anchors)] - min(anchors))
    for position, name in enumerate(names):
        ahead = [rank for place, rank in anchors.items() if place > position]
        if position in anchors:
            depth = anchors[position]
        elif depth >= min(ahead, default=STRAIN + 1) or (
            position < len(names) - 1
            and (
                (depth == PHYLUM and _ABOVE_PHYLA.fullmatch(name))
                or (depth in (CLASS, ORDER) and ahead and _BETWEEN_RANKS.fullmatch(name))
            )
        ):
            continue
        if depth != PHYLUM or not PROKARYOTE_KINGDOM.fullmatch(name):
            found[depth] = name
        depth += 1
    return found


def _anchors(names: Sequence[str], endings: dict[int, str]) -> dict[int, int]:
    """Return, by position, the ranks that the names themselves fix, in order."""
    anchors: dict[int, int] = {}
    for position, name in enumerate(names):
        if name != "Eukaryota" and _WORD.fullmatch(name):
            rank = next((r for r, end in endings.items() if re.search(f"(?:{end})$", name)), -1)
            is_too_deep = endings is _ENDINGS and rank == PHYLUM and position > FAMILY
            if rank > max(anchors.values(), default=KINGDOM) and not is_too_deep:
                anchors[position] = rank
    for position, name in enumerate(names):
        earlier = [p for p in range(max(anchors, default=0) + 1, position) if names[p]]
        if genera := [p for p in earlier if names[p] == genus_of(name)]:
            is_group = re.search(r"(?:group|complex)$", name) and position < len(names) - 1
            if not is_group:
                return anchors | {genera[-1]: GENUS, position: SPECIES}
    return anchors


def _by_endings(names: Sequence[str]) -> Placed:
    """Where a name's place says nothing, one that fixes no rank is left out."""
    found = {KINGDOM: next((name for name in names if name in _KINGDOMS), names[0])}
    anchors = _anchors(names, _OTHER_ENDINGS)
    found |= {rank: names[position] for position, rank in anchors.items()}
    if phylum := next(filter(_PHYLA.fullmatch, names), None):
        found[PHYLUM] = phylum
    last = [name for name in names if name][-1]
    if GENUS not in found and genus_of(last):
        found |= {GENUS: genus_of(last), SPECIES: last}
    elif FAMILY in found and _WORD.fullmatch(last) and not _ABOVE_GENUS.fullmatch(last):
        found.setdefault(GENUS, last)
    return found
