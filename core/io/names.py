"""What the names in a header say about their rows and columns."""

import re
from collections.abc import Sequence

import numpy as np

from core.base.arrays import Flags
from core.base.labels import HASH, LINEAGE, SEQUENCE


def _words(pattern: str) -> re.Pattern[str]:
    """Match a whole name in any case; a space stands for any one separator, or none."""
    return re.compile("#?(?:" + pattern.replace(" ", r"[\s_.-]?") + ")", re.IGNORECASE)


SAMPLE_ID = _words(r"(?:x\.)?samples?(?: (?:ids?|names?))?|index|run|specimen(?: id)?")
TAXON_ID = _words(
    r"(?:x\.)?(?:z?otus?|asvs?|features?|taxon|taxa|clade|sequences?|species|genus)"
    r"(?: (?:ids?|names?))?|taxonomy|lineage|classification|tax(?:onomy)? id|tax"
    r"| (?:pathway|gene family)"
)
ANY_ID = _words(rf"|ids?|names?|row names|x|unnamed: 0|{SAMPLE_ID.pattern}|{TAXON_ID.pattern}")
RANK = _words(
    "domain|(?:super|sub)?(?:kingdom|phylum|class|order|family|division)|supergroup|genus|species"
    r"|strain|rank \d+"
)
LINEAGE_COLUMN = _words("taxon|taxa|taxonomy|lineage|consensus lineage|classification|clade name")
TAXON_DETAIL = _words(
    rf"{RANK.pattern}|{LINEAGE_COLUMN.pattern}|(?:ncbi |clade )?tax(?:onomy)? (?:id|lvl)"
    r"|(?:\w+ )?confidence|consensus|size|sequence|length|additional species|species exact|database"
    "|subspecies|species (?:sub)?group|clade|name|rank|(?:id|rank) lineage"
)
TOTAL = _words(
    "(?:grand |group |reads? |row |col(?:umn)? |sample )?(?:totals?|sums?)(?: (?:reads?|counts?))?"
    "|(?:n |num )?reads|read counts?|(?:seq(?:uencing)? |read )?depth|lib(?:rary)? size|num otus"
)
SAMPLE_DETAIL = _words(
    "response|outcome|label|class|target|y|group|status|disease|diagnosis|case|condition|treatment"
    "|(?:subject|patient|host|plot|field|mouse|cage|family)(?: id)?|site|batch|block|rep(?:licate)?"
    "|age|sex|gender|bmi|weight|height|ph|temperature|yield|score|latitude|longitude"
    "|time(?: point)?|visit|day|week|month|year|(?:hc |sub )*cst"
)
NOT_A_TAXON = _words(
    "unmapped|unclassified(?:;unknown)*|unknown|unintegrated|ungrouped|(?-i:unassigned)|-1"
)
LIKE_AN_ID = re.compile(
    r"(?<![a-z])(?:id|no|nr|number|code|sample|plot|subject|patient)(?![a-z])", re.I
)
_CATCH_ALL = re.compile(
    r"[;|]|__|^(?:unassigned|unclassified|others?|eukaryota|viruses)$", re.IGNORECASE
)

_NUMBERED_TAXON = re.compile(
    r"(?:z?otu|asv|esv|sv|denovo|gg|taxon|feature)[_ .-]?\d+", re.IGNORECASE
)
_LATIN = re.compile(
    r"^[kdpcofgs]__?[A-Z]|[Bb]acter|coccus|monas|myces|bacill|clostridi|vibrio|archae"
    r"|[a-z]{3}(?:ales|aceae|ota|etes|utes|ella|ium)(?![a-z])"
)
_SAMPLE = re.compile(r"sample|^[DES]R[RS]\d{5}|^SAM[NED]|^S[_.-]?\d+$", re.IGNORECASE)
_EXAMINED = 400


def matching(names: Sequence[str], pattern: re.Pattern[str]) -> Flags:
    """Mark the names that match a pattern whole."""
    return np.array([bool(pattern.fullmatch(name)) for name in names], bool)


def is_catch_all(name: str) -> bool:
    """Names such as "Unassigned;__", "k__Bacteria" or "Other" hold reads, of no one taxon."""
    return bool(_CATCH_ALL.search(name) or NOT_A_TAXON.fullmatch(name))


def looks_like_taxon(name: str) -> bool:
    whole = (_NUMBERED_TAXON, SEQUENCE, HASH)
    return any(p.fullmatch(name) for p in whole) or bool(_LATIN.search(name) or is_lineage(name))


def is_lineage(name: str) -> bool:
    return bool(LINEAGE.search(name))


def taxon_share(names: Sequence[str]) -> float:
    """Estimate the share of names that look like taxa."""
    some = spread_of(names)
    return sum(map(looks_like_taxon, some)) / max(len(some), 1)


def sample_share(names: Sequence[str]) -> float:
    """Estimate the share of names that look like samples."""
    some = spread_of(names)
    return sum(bool(_SAMPLE.search(name)) for name in some) / max(len(some), 1)


def lineage_share(names: Sequence[str]) -> float:
    """Estimate the share of names that are whole lineages."""
    some = spread_of(names)
    return sum(map(is_lineage, some)) / max(len(some), 1)


def spread_of(names: Sequence[str]) -> Sequence[str]:
    """Pick a few hundred names from all along a list."""
    return names[:: len(names) // _EXAMINED + 1]
