"""What a user may say about a study's design, in place of what is found."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from core.study.prepare import DataParams

NONE = "none"


def _listed(names: object) -> object:
    return [names] if isinstance(names, str) else names


class SubjectParams(DataParams):
    subject: str | None = Field(
        None,
        title="Subject",
        description="The column that links repeated samples of one person, animal, plant or "
        "cage, or “none”. Empty: a column whose repeats are alike, or that is named so.",
    )


class DesignParams(SubjectParams):
    """`adjust` names the columns to allow for, or is “none”. If it is empty, they are found."""

    adjust: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    cohort: str | None = Field(
        None,
        title="Cohort",
        description="The column that tells separate studies in one table apart. It is always "
        "allowed for.",
    )
    thinning: Literal["auto", "none"] = Field(
        "auto",
        title="Uneven depth",
        description="Where sequencing depth goes with the outcome, “auto” thins the deeper samples "
        "at random, so that depth cannot pass for an effect.",
    )


class GroupParams(DesignParams):
    group: str | None = Field(
        None,
        title="Hold out by",
        description="A column, such as field or site, whose groups of samples are held out whole, "
        "or “none”. Empty: the subject.",
    )

    @property
    def design(self) -> DesignParams:
        """Where no subject is named, a group stands for it."""
        return DesignParams.part_of(self).model_copy(update={"subject": self.subject or self.group})


def says_none(*names: str | None) -> bool:
    return any(name and name.strip().lower() == NONE for name in names)
