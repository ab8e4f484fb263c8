"""What a column's name says of its role. Names only settle what the table itself cannot."""

import re

import pandas as pd

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")
_SUBJECT = re.compile(
    r"(host |study )?(subject|patient|participant|individual|volunteer|person|donor|infant|child"
    r"|woman|mouse|rat|animal|plant|field|plot|household|cage|litter|tank|pen)"
    r" ?(id|code|no|nr|num|number|name)?|family ?id|pid"
)
_TECHNICAL = re.compile(
    r"\b(\w*batch\w*|run|runid|plate|lane|flow ?cell|kit|lot|lab|laboratory|sequencer|sequencing"
    r"|seq|instrument|machine|platform|extraction|extracted|library|prep|protocol|primers?"
    r"|operator|technician|shipment|storage|freezer|box|cent(er|re)|hospital|clinic|cohort"
    r"|study|project|dataset|country)\b(?! (condition|group|arm|outcome|status|id))"
)
_BATCH_CODE = re.compile(r"(b|r|batch|run|plate|lane|seq|lot|kit)\W?_?\d+", re.IGNORECASE)
_OCCASION = re.compile(
    r"\b(site|location|region|date|time|timepoint|visit|day|days|week|month|year|season|age"
    r"|treatment|dose|diet|group|arm|well|replicate|rep)\b"
)
_TIME = re.compile(r"\b(date|time|timepoint|visit|days?|weeks?|months?|hours?)\b")
_CLINICAL = re.compile(
    r"\b(stage|grade|severity|symptoms?|calprotectin|crp|fobt|fit|hbi|sccai|cdai|mayo|activity)\b"
)
_INTERVENTION = re.compile(
    r"\b(treat\w*|fertili[sz]\w*|amendment|tillage|cropping|diet|dose|drug|arm|intervention"
    r"|inocul\w*|genotype|compartment)\b"
)
_COMPUTED = re.compile(
    r"\b(shannon|simpson|invsimpson|chao|ace|pielou|faith|richness|evenness|diversity|observed"
    r"|dysbios\w*|dysbiotic|\w*cst|(entero|stomato|pneumo|vagi) ?types?|(state|community) ?type"
    r"|dmm|dominant|(pc|pcoa|n?mds|axis|umap|tsne) \d)\b"
)
_COMPUTED_VALUE = re.compile(r"(non.?)?dysbio.*|(cst|entero ?type)\W?_?\w{1,4}", re.IGNORECASE)
_DEPTH = re.compile(r"\b(n?reads|read (counts?|totals?)|lib(rary)? ?size|(seq\w*|read) depth)\b")


def _words(name: object) -> str:
    return " ".join(_WORD.findall(str(name))).lower()


def named_subject(name: object) -> bool:
    return bool(_SUBJECT.fullmatch(_words(name)))


def named_identifier(name: object) -> bool:
    return bool(re.search(r"id$|\b(code|barcode)$", _words(name))) and "acid" not in _words(name)


def named_occasion(name: object) -> bool:
    """Say whether it names a time, place or treatment, which many subjects can share."""
    return bool(_OCCASION.search(_words(name)))


def named_time(name: object) -> bool:
    return bool(_TIME.search(_words(name))) and not _TECHNICAL.search(_words(name))


def named_clinical(name: object) -> bool:
    """Say whether it names a sign of a disease, rather than a cause."""
    return bool(_CLINICAL.search(_words(name)))


def named_intervention(name: object) -> bool:
    """Say whether it names something that an experimenter sets, before anything is measured."""
    return bool(_INTERVENTION.search(_words(name)))


def named_depth(name: object) -> bool:
    return bool(_DEPTH.search(_words(name)))


def is_technical(column: pd.Series) -> bool:
    """Say whether it records how or where samples were processed, which no outcome can cause."""
    return bool(_TECHNICAL.search(_words(column.name))) or _mostly(column, _BATCH_CODE)


def named_computed(column: pd.Series) -> bool:
    return bool(_COMPUTED.search(_words(column.name))) or _mostly(column, _COMPUTED_VALUE)


def _mostly(column: pd.Series, pattern: re.Pattern[str]) -> bool:
    levels = column.dropna().unique()[:50]
    return 2 * sum(bool(pattern.fullmatch(str(level))) for level in levels) > len(levels)
