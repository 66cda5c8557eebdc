"""Writing xlsx, cell by cell and by type, so that no text becomes a formula."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from lendwood.tables import limits
from lendwood.wording.messages import Message

SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767
_LONG_ID = 10**15  # Excel shows only 15 digits, so a longer number stays text, as infinity does


def write_workbook(names: Sequence[str], rows: Iterable[Sequence[Any]], path: Path) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for column, name in enumerate(names):
            sheet.set_column(column, column, min(40, max(12, len(name) + 2)))
            sheet.write_string(0, column, _fitting(name, 0), bold)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if type(cell) is float and math.isfinite(cell):  # most cells, so it comes first
                    sheet.write_number(row, column, cell)
                elif cell is None or cell == "" or cell != cell:
                    continue
                elif isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, date) and cell.year >= 1900:
                    sheet.write_datetime(row, column, cell, day if type(cell) is date else moment)
                elif isinstance(cell, int | Decimal) and -_LONG_ID < cell < _LONG_ID:
                    sheet.write_number(row, column, cell)
                else:
                    sheet.write_string(row, column, _fitting(str(cell), row))


def _fitting(text: str, row: int) -> str:
    if len(text) > CELL_CHARACTERS:
        place = Message("tables.output_row", row=row + 1)
        limits.check(place, len(text), CELL_CHARACTERS, "excel_cell")
    return text
