"""Excel workbooks."""

import datetime
import io
import re
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.base.errors import InputError
from core.io.cells import Cells
from core.io.limits import check_shape
from core.io.sheet import Sheet, find_table
from core.io.skipping import NoTableError

_CELL_COLUMN = re.compile(rb'\br=["\']([A-Z]+)\d')
_CELL_ROW = re.compile(rb'\br=["\'][A-Z]*(\d{1,12})')


def check_extent(member: str, xml: bytes) -> None:
    """Refuse a sheet with a far-off cell, since the reader fills in the rectangle up to it."""
    if member.endswith(".xml") and b"sheetData" in xml:
        columns = {match[1] for match in _CELL_COLUMN.finditer(xml)}
        width = 0
        for letter in max(columns, key=lambda name: (len(name), name), default=b"A")[:8]:
            width = 26 * width + letter - ord("A") + 1
        with_values = xml[: xml.rfind(b"</v>") if b"</is>" not in xml else None]
        height = max(map(int, {m[1] for m in _CELL_ROW.finditer(with_values)}), default=1)
        check_shape(height, width)


def read_workbook(name: str, content: bytes) -> list[Sheet]:
    """Read each visible sheet that holds a table. Formulas give the values saved with them."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        pages = {
            page.name: workbook.get_sheet_by_name(page.name, load_merged_cells=False)
            for page in workbook.sheets_metadata
            if page.typ == SheetTypeEnum.WorkSheet and page.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise InputError(
            "It is not a workbook that can be opened: it may be damaged or have a password. "
            "Save it again as .xlsx or CSV."
        ) from error
    sheets = []
    for title, page in pages.items():
        check_shape(page.total_height, page.total_width)
        rows = page.to_python(skip_empty_area=False, preserve_errors=True)
        cells = Cells.from_rows([_text(value) for value in row] for row in rows)
        # Workbooks often carry an empty sheet, or a page of notes.
        with suppress(InputError):
            sheets.append(find_table(name if len(pages) == 1 else f"{name} [{title}]", cells, name))
    if not sheets:
        raise NoTableError("None of its visible sheets holds a table with at least two columns.")
    return sheets


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(getattr(value, "value", value))
