"""The ids of samples and taxa, each of which must name one thing."""

from collections import Counter
from collections.abc import Sequence

from core.base.arrays import Floats
from core.base.errors import InputError, counted, listing, quote
from core.base.labels import is_opaque
from core.io.metadata import distinct_names


def check_ids(ids: Sequence[str], kind: str) -> None:
    """Refuse blank and repeated ids."""
    if "" in ids:
        position = ids.index("")
        after = f", after {quote(ids[position - 1])}," if position else ""
        raise InputError(f"The {kind} in place {position + 1:,}{after} has no id. Give it one.")
    if repeated := [name for name, uses in Counter(ids).items() if uses > 1]:
        raise InputError(
            f"It repeats {counted(len(repeated), f'{kind} id')}: {listing(repeated)}. "
            "Give each its own id, or add the repeats together."
        )


def told_apart(taxa: list[str], values: Floats) -> tuple[list[str], list[str]]:
    """Number different taxa that share a name. A repeated serial number or row is a mistake."""
    repeated = [name for name, uses in Counter(taxa).items() if uses > 1]
    rows: set[tuple[str, bytes]] = set()
    is_mistake = "" in taxa or any(is_opaque(name) and " " not in name for name in repeated)
    wanted = set(repeated)
    for column, name in enumerate(taxa):
        if name in wanted and values[:, column].sum() > len(values):
            is_mistake |= (row := (name, values[:, column].tobytes())) in rows
            rows.add(row)
    check_ids(named := taxa if is_mistake else distinct_names(taxa), "taxon")
    note = f"different taxa under one name are numbered, and kept apart: {listing(repeated)}."
    return named, [note] * bool(repeated)
