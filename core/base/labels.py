"""Readable names for taxa whose ids are sequences, hashes, serial numbers or whole lineages."""

import hashlib
import re
from collections import Counter

import pandas as pd

SEQUENCE = re.compile(r"[ACGTUN]{30,}", re.IGNORECASE)
HASH = re.compile(r"[0-9a-f]{32,}")
LINEAGE = re.compile(
    r"^\W*(?:[a-z]{1,2}|D_\d+)__.*[;|]"
    r"|^\W*(?:Bacteria|Archaea|Eukaryota|Fungi|Viruses)[;|]"
    r"|^\W*[A-Za-z][^;|]*(?:[;|][^;|]*){2,}$"
)
SERIAL = re.compile(r"[A-Za-z]{0,7}[_ .-]?\d+(?:\.\d+)?")
_LONGEST = 48


def taxon_labels(taxonomy: pd.DataFrame) -> list[str]:
    """Label each taxon, adding its deepest known name where its id says nothing."""
    rows = zip(taxonomy.index, taxonomy.to_numpy(dtype=object).tolist(), strict=True)
    labels = [_label(taxon, lineage) for taxon, lineage in rows]
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} {_short_hash(taxon)}"
        for label, taxon in zip(labels, taxonomy.index, strict=True)
    ]


def is_opaque(taxon: str) -> bool:
    """Say whether an id is a sequence, a hash or a serial number, and so names nothing."""
    return any(pattern.fullmatch(taxon) for pattern in (SEQUENCE, HASH, SERIAL))


def _label(taxon: str, lineage: list[str]) -> str:
    name = next(filter(None, reversed(lineage)), "")
    if SEQUENCE.fullmatch(taxon):
        label = f"{name or 'ASV'} {_short_hash(taxon)}"
    elif HASH.fullmatch(taxon):
        label = f"{name or 'ASV'} {taxon[:6]}"
    elif name and LINEAGE.search(taxon):
        label = name if lineage[-1] else f"Unclassified {name}"
        if SERIAL.fullmatch(name) and len(lineage) > 1:
            label = f"{lineage[-2]} {name}".strip()
    elif lineage and LINEAGE.search(taxon):
        label = "Unclassified"
    elif name and name != taxon and SERIAL.fullmatch(taxon):
        label = f"{name} {taxon}"
    else:
        label = taxon
    return label if len(label) <= _LONGEST else f"{label[: _LONGEST - 13]}…{label[-12:]}"


def _short_hash(text: str) -> str:
    """For a sequence, this is how its QIIME 2 feature id begins."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:6]
