"""Abundance tables that must not be combined, among which only the user can choose."""

from collections.abc import Collection

from core.base.errors import InputError, listing, quote
from core.io.gathering import Usable
from core.io.sheet import Sheet
from core.io.table import Table


def check_rivals(abundances: list[Usable], chosen: Collection[str]) -> None:
    """Those of one workbook or workspace are usually one study at several ranks or steps."""
    tables = [part for part in abundances if isinstance(part, Sheet | Table)]
    for workbook in sorted({table.workbook for table in tables if table.workbook}):
        rivals = [table.name for table in tables if table.workbook == workbook]
        if len(rivals) > 1 and not set(rivals) <= set(chosen):
            kind = "objects" if ".rd" in workbook.lower() else "sheets"
            raise InputError(
                f"{workbook}: Several {kind} could be the abundance table: "
                f"{listing(rivals, 10)}. Set the role of the others to “ignore” "
                '(--role "NAME=ignore").'
            )
    batches = sorted((part for part in abundances if isinstance(part, list)), key=len)
    if len(batches) > 1:
        odd, usual = batches[0][0], batches[-1][0]
        raise InputError(
            f"{odd.name}: It is one of the {odd.kind}, but {quote(usual.name)} is one of the "
            f"{usual.kind}. Different tools, ranks or units cannot be compared. Give one kind, or "
            f'set the role of the others to “ignore” (--role "{odd.kind}=ignore").'
        )
