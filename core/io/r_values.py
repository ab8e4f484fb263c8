"""R's saved values, as `rdata` parses them. They are only looked at, so nothing in them is run."""

import struct
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

from core.base.arrays import Floats
from core.base.errors import InputError
from core.io import limits
from core.io.numbers import Texts
from core.io.text import decoded

_INTEGER = struct.Struct(">i")
_TEXT, _RAW, _NIL, _BASE_NAMESPACE, _UNBOUND = 9, 24, 254, 250, 252
_READ_HERE = (_TEXT, _RAW, _BASE_NAMESPACE, _UNBOUND)
_info = lru_cache(64)(parse_r_object_info)
_DECLARED = int(CharFlags.ASCII | CharFlags.UTF8)
_NUMERIC = (RObjectType.REAL, RObjectType.INT, RObjectType.LGL)


class _Parser(ParserXDR):
    """Believes no stated length beyond the limit, and passes over sequences and C pointers."""

    def __init__(self, data: memoryview) -> None:
        makers = {name: self._counted(make) for name, make in DEFAULT_ALTREP_MAP.items()}
        makers[b"wrap_list"] = makers[b"wrap_real"]
        super().__init__(data, expand_altrep=True, altrep_constructor_dict=makers)
        self._items = 0

    def parse_int(self) -> int:
        return int(_INTEGER.unpack(self.file.read(4))[0])

    def parse_R_object(  # noqa: N802
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        self._spend(1)
        if info_int is not None or self._next() & 0xFF not in _READ_HERE:
            return super().parse_R_object(reference_list, bytecode_rep_list, info_int)
        if (flags := self.parse_int()) & 0x7FF == _TEXT:  # most objects are, so this is quick
            return RObject(_info(flags), self.file.read(max(self.parse_int(), 0)), None)
        if flags & 0xFF == _RAW:
            self.file.seek(max(self.parse_int(), 0), 1)
            if parse_r_object_info(flags).attributes:
                self.parse_R_object(reference_list, bytecode_rep_list)
        return RObject(parse_r_object_info(_NIL), None, None)

    def _parse_vector_value(self, *lists: Any) -> list[RObject]:
        self._check(self._next())
        return super()._parse_vector_value(*lists)

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        if bytecode_rep_list is None:
            self._spend(self._next())
        return super()._parse_bytecode(reference_list, bytecode_rep_list)

    def _next(self) -> int:
        number = self.parse_int()
        self.file.seek(-4, 1)
        return number

    def _check(self, more: int) -> None:
        if self._items + more > limits.MAX_R_ITEMS:
            raise InputError(
                f"It is damaged, or holds over {limits.MAX_R_ITEMS:,} texts and objects, which is "
                "the limit. Save the study alone, with saveRDS()."
            )

    def _spend(self, items: int) -> None:
        self._check(items)
        self._items += max(items, 0)

    def _counted(self, make: Callable[[RObject], Any]) -> Callable[[RObject], Any]:
        """1:n is saved as three numbers, however long it is."""

        def counted(state: RObject) -> Any:
            if make.__name__.startswith("compact"):
                limits.check_shape(int(state.value[0]), 1)
                self._spend(int(state.value[0]) // 50)
            elif make.__name__.startswith("deferred"):
                self._spend(len(state.value[0].value))
            return make(state)

        return counted


def parse(content: bytes) -> "RValue":
    """Parse what follows the header of a binary R file."""
    with warnings.catch_warnings(action="ignore"):
        return RValue.of(_Parser(memoryview(content)).parse_all().object)


@dataclass(frozen=True)
class RValue:
    """One value. What is absent is a value too, which is false and holds nothing."""

    saved: RObject | None

    @classmethod
    def of(cls, saved: RObject | None) -> "RValue":
        return cls(saved and (saved.referenced_object or saved))

    def __bool__(self) -> bool:
        """An S4 slot holds NULL as a symbol."""
        return self.type not in (RObjectType.NILVALUE, RObjectType.SYM)

    def __getitem__(self, name: str) -> "RValue":
        """Return an attribute, or the slot of an S4 object."""
        return dict(RValue.of(self.saved and self.saved.attributes).items()).get(name, RValue(None))

    @property
    def type(self) -> RObjectType:
        return self.saved.info.type if self.saved else RObjectType.NILVALUE

    @property
    def value(self) -> Any:
        return self.saved and self.saved.value

    @property
    def classes(self) -> list[str]:
        return [*self["class"].texts(), *self[".S3Class"].texts()]

    @property
    def is_numeric(self) -> bool:
        return self.type in _NUMERIC

    @property
    def is_vector(self) -> bool:
        return self.is_numeric or self.type == RObjectType.STR

    def items(self) -> Iterator[tuple[str, "RValue"]]:
        """Go through a list, a pairlist or an environment, with the names."""
        if self.type == RObjectType.VEC:
            names = [*self["names"].texts()] or [""] * len(self.value)
            yield from zip(names, map(RValue.of, self.value), strict=True)
        elif self.type == RObjectType.ENV:
            buckets = RValue.of(self.value.hash_table)
            for bucket in (self.value.frame, *(buckets.value or ())):
                yield from RValue(bucket).items()
        rest = self
        while rest.type == RObjectType.LIST:
            symbol = RValue.of(rest.saved and rest.saved.tag)
            yield _text(symbol.value) if symbol.value else "", RValue.of(rest.value[0])
            rest = RValue(rest.value[1])

    def numbers(self) -> Floats:
        if not self.is_numeric:
            raise TypeError("not numbers")
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            return np.ma.filled(self.value.astype(float), np.nan) + 0.0

    def texts(self) -> Texts:
        """Write a vector as R would, with NA as ""."""
        if self.type == RObjectType.STR:
            return np.array([_text(item) for item in self.value], object)
        if not self.is_numeric:
            return np.array([], object)
        codes, distinct = pd.factorize(self.numbers())
        if self["levels"]:
            texts = list(self["levels"].texts()[distinct.astype(int) - 1])
        elif self.type == RObjectType.LGL:
            texts = ["TRUE" if number else "FALSE" for number in distinct]
        elif unit := next((_TIME_UNITS[name] for name in self.classes if name in _TIME_UNITS), ""):
            texts = np.datetime_as_string(distinct.astype(int).astype(unit)).tolist()
        else:
            texts = [repr(number).removesuffix(".0") for number in distinct.tolist()]
        return np.array([*texts, ""], object)[codes]


_TIME_UNITS = {"Date": "datetime64[D]", "POSIXct": "datetime64[s]"}


def _text(item: RObject) -> str:
    if item.info.gp & _DECLARED or not item.value:
        return str((item.value or b"").decode(errors="replace").strip())
    return decoded(item.value).strip()
