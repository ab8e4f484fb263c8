"""Settings, declared once for the form, the flags, the cache key and the record."""

from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.base.errors import InputError, listing, quote


@dataclass(frozen=True)
class Option:
    """One setting, as a form or a flag needs to know it."""

    name: str
    title: str
    help: str
    kind: type
    choices: tuple[str, ...]
    optional: bool
    default: Any


class Params(BaseModel):
    """Frozen, validated settings. Give each field a title and a description."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, allow_inf_nan=False
    )

    @classmethod
    def checked(cls, values: dict[str, Any], owner: str = "") -> Self:
        """Build from users' values, or explain the first that is wrong."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise InputError(
                f"Give the setting {quote(name)}: {cls.model_fields[name].description}"
            )
        if name not in cls.model_fields:
            raise InputError(
                f"{owner or 'This analysis'} has no setting {quote(name)}. "
                f"Choose from {listing(cls.model_fields, most=20)}."
            )
        title = f"{owner} {quote(cls.model_fields[name].title or name)}".strip()
        rule = problem["msg"].removeprefix("Input ").removeprefix("Value error, ")
        given = "empty" if problem["input"] is None else quote(problem["input"])
        raise InputError(f"The setting {title} is {given}, but {rule}.")

    def idle(self) -> set[str]:
        """Name the settings that have no effect, given the others."""
        return set()

    @classmethod
    def part_of(cls, whole: "Params") -> Self:
        """Pick these out of wider settings, so that no other affects a cache key."""
        return cls(**whole.model_dump(include=set(cls.model_fields)))

    @classmethod
    def taken_from(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Remove these settings from a mixed lot of values, and return them."""
        return {name: values.pop(name) for name in cls.model_fields if name in values}

    @classmethod
    def options(cls) -> list[Option]:
        """Describe the titled fields; the others need a control of their own."""
        options = []
        for name, field in cls.model_fields.items():
            if field.title is None:
                continue
            kind: Any = field.annotation
            optional = get_origin(kind) in (Union, UnionType)
            if optional:
                (kind,) = (member for member in get_args(kind) if member is not NoneType)
            choices = get_args(kind) if get_origin(kind) is Literal else ()
            options.append(
                Option(
                    name=name,
                    title=field.title,
                    help=field.description or "",
                    kind=str if choices else kind,
                    choices=choices,
                    optional=optional,
                    default=None if field.is_required() else field.default,
                )
            )
        return options


Fdr = Annotated[
    float,
    Field(
        gt=0,
        lt=1,
        title="False discovery rate",
        description="The share of the edges that may be chance.",
    ),
]
