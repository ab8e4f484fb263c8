"""A model as one safetensors file: named arrays, two of which are its description and checksum."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import Field, fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from core.base.errors import InputError

FILE_NAME = "model.taxaloom"
STATE_TYPE_MODEL, OUTCOME_MODEL = "taxaloom-state-types", "taxaloom-outcome"
_USES = {
    STATE_TYPE_MODEL: (
        "It is a model of state types. Use it on the State types page, or with `cst classify`."
    ),
    OUTCOME_MODEL: "It is a model of an outcome. Use it on the Predict page, or with `apply`.",
}
STORED_AS = "stored as"  # in a field's metadata: its name in files, where that differs
Arrays = dict[str, NDArray[Any]]
R = TypeVar("R")


def packed(kind: str, version: int, description: dict[str, Any], arrays: Arrays) -> bytes:
    text = json.dumps({"format": kind, "version": version, **description})
    arrays = {key: np.asarray(array, order="C") for key, array in arrays.items()}
    arrays["about"] = np.frombuffer(text.encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"sha256": _checksum(arrays)})


def is_model_file(content: bytes) -> bool:
    """A safetensors file starts with the length of its header, in eight bytes, and then a brace."""
    return content[4:9] == b"\0\0\0\0{"


def unpacked(
    content: bytes, kind: str, version: int, build: Callable[[dict[str, Any], Arrays], R]
) -> R:
    """Open what `packed` wrote. A file may come from anyone, so `build` must check every index."""
    if not is_model_file(content):
        raise InputError(f"It is not a model. Give a file that TaxaLoom saved as {FILE_NAME}.")
    try:
        arrays = safetensors.numpy.load(content)
        description = json.loads(arrays["about"].tobytes()) if "about" in arrays else {}
        if (found := description.get("format", "")) != kind:
            raise InputError(
                _USES.get(found, "It is another program's model. Give a file that TaxaLoom saved.")
            )
        if description["version"] > version:
            raise InputError("A later TaxaLoom saved this model. Upgrade TaxaLoom to open it.")
        if not np.array_equal(arrays.pop("sha256"), _checksum(arrays)):
            raise ValueError("the checksum differs")
        return build(description, arrays)
    except InputError:
        raise
    except (
        safetensors.SafetensorError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise InputError(
            "This model is damaged or cut short. Download or save it again."
        ) from error


def _checksum(arrays: Arrays) -> NDArray[np.uint8]:
    digest = hashlib.sha256()
    for key in sorted(arrays):
        digest.update(arrays[key].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def stored_name(field: Field[Any]) -> str:
    return field.metadata.get(STORED_AS, field.name)


def flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield each array in some dataclasses under its path, such as `parts.0.trees.left`."""
    if is_dataclass(value):
        for field in fields(value):
            yield from flattened(getattr(value, field.name), f"{path}.{stored_name(field)}")
    elif isinstance(value, tuple):
        for number, item in enumerate(value):
            yield from flattened(item, f"{path}.{number}")
    elif isinstance(value, np.ndarray | np.generic):
        yield path, value
