"""A design in plain sentences."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from core.base.arrays import Ints
from core.base.design import Design
from core.base.errors import counted, listing, quote
from core.study.design.settings import DesignParams, SubjectParams, says_none


class Role(StrEnum):
    """What a metadata column was taken for."""

    SUBJECT = "subject"
    GROUPS = "groups"
    FACTOR = "factor"
    OUTCOME = "outcome"
    RESTATES = "restates the outcome"
    FOLLOWS = "follows from the outcome"
    COMPUTED = "computed from the table"
    DEPTH = "sequencing depth"
    AS_THE_SUBJECT = "cannot be told from the subject"
    TOO_MANY_CLASSES = "too many classes"
    IDLE = "no clear effect"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"


_LEFT_OUT = {
    Role.RESTATES: "{} cannot be told apart from {outcome}, so a difference could be due to "
    "either. Allowing for that would remove the effect under study, so it is not done.",
    Role.FOLLOWS: "{} may follow from {outcome}, as a stage or a drug given only to cases does, "
    "and {is} not allowed for.",
    Role.COMPUTED: "{} {seems} to be computed from the table, and {is} not allowed for.",
    Role.AS_THE_SUBJECT: "{} cannot be told from the subject, and {is} allowed for only as a part "
    "of how subjects differ.",
    Role.TOO_MANY_CLASSES: "{} would leave too few samples to compare, and {is} not allowed for.",
    Role.GROUPS: "{} has too many classes to be allowed for as a factor, so its groups are "
    "treated as subjects are.",
}


def design_sentences(
    design: Design,
    asked: SubjectParams,
    named: Ints,
    icc: float,
    outcomes: Sequence[pd.Series],
) -> tuple[str, ...]:
    """`named` holds the subjects as their column gives them, before any replicates join them."""
    sentences = [_subjects(design, asked, np.bincount(named), icc)]
    if replicates := int(named.max(initial=-1)) + 1 - design.n_subjects:
        sentences.append(
            f"{counted(replicates, 'sample matches', 'samples match')} one under another name to "
            "within counting error, so each such set counts as one subject."
        )
    if not isinstance(asked, DesignParams):
        return tuple(sentences)
    sentences.append(_factors(design, asked))
    outcome = listing(outcome.name for outcome in outcomes)
    for role, sentence in _LEFT_OUT.items():
        if columns := [name for name, own in design.roles.items() if own == role]:
            is_one = len(columns) == 1
            verbs = {"is": "is" if is_one else "are", "seems": "seems" if is_one else "seem"}
            sentences.append(sentence.format(listing(columns), outcome=outcome, **verbs))
    return tuple(filter(None, sentences))


def design_in_brief(design: Design) -> str:
    subjects = f"repeated samples of {counted(design.n_subjects, 'subject')}" * design.has_repeats
    parts = " and for ".join(filter(None, [subjects, listing(design.factors, 12)]))
    return f"Allows for {parts}." * bool(parts)


def factor_sentences(design: Design) -> tuple[str, ...]:
    """Leave out the first sentence, which is of the subjects."""
    return design.sentences[1:]


def _subjects(design: Design, asked: SubjectParams, sizes: Ints, icc: float) -> str:
    if design.subject is None and says_none(asked.subject):
        return "Samples are taken to be independent."
    if design.subject is None or sizes.max(initial=0) < 2:
        return "No column links repeated samples of one subject."
    alike = f"correlate at {icc:.2f}" if icc >= 0.01 else "are no more alike than others"
    return (
        f"The {sizes.sum():,} samples come from {counted(len(sizes), 'subject')}, by the column "
        f"{quote(design.subject)}, with up to {sizes.max():,} each. One subject's samples {alike}."
    )


def _factors(design: Design, asked: DesignParams) -> str:
    named = listing(design.factors, 12)
    if asked.adjust:
        return f"{named or 'No column'} {_is(design)} allowed for{', as you chose' * bool(named)}."
    if design.factors:
        moves = "moves" if len(design.factors) == 1 else "move"
        return f"{named} {moves} the community, and {_is(design)} allowed for."
    other = " other" * (Role.OUTCOME in design.roles.values())
    is_idle = Role.IDLE in design.roles.values()
    return f"No{other} column clearly moves the community." * is_idle


def _is(design: Design) -> str:
    return "are" if len(design.factors) > 1 else "is"
