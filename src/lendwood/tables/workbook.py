"""A workbook's sheets as grids of cells, each as the sheet shows it."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum
from python_calamine import SheetVisibleEnum as Visibility

from lendwood.tables import limits
from lendwood.tables.sheet_details import Details, details_of
from lendwood.wording.messages import LendwoodError

Cells = list[list[Any]]


class Workbook:
    def __init__(self, path: Path, book: CalamineWorkbook) -> None:
        self.path, self._book = path, book
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == Visibility.Visible]

    def named(self, wanted: str) -> str | None:
        """The sheet with this name or number."""
        choices = {str(number): name for number, name in enumerate(self.names, 1)}
        choices |= {name.strip().casefold(): name for name in self.names}
        return choices.get(wanted.strip().casefold())

    def is_empty(self, name: str) -> bool:
        try:
            return self._book.get_sheet_by_name(name, load_merged_cells=False).end is None
        except CalamineError:
            return False

    def cells(self, name: str) -> Cells:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        area = (last_row + 1) * (last_column + 1)
        limits.check(self.path, area, limits.LOOSE_CELLS, "sheet_cells")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        return [[_plain(cell) for cell in row] for row in rows]

    def details(self, name: str) -> Details:
        return details_of(self.path, name)


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield Workbook(path, book)
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            limits.check(path, limits.LOOSE_CELLS + 1, limits.LOOSE_CELLS, "sheet_cells")
        raise LendwoodError("tables.bad_workbook", path=path, error=str(error)) from None


def show_as_formatted(cells: Cells, details: Details, start: int, first_column: int) -> None:
    """From row `start` on, pad the ids that a format pads, and fill merged cells downward.

    A merged amount stays on its first row alone, or a sum would count it again on each.
    """
    for (row, column), width in details.padded.items():
        cell = _at(cells, row, column)
        if row >= start and type(cell) in (int, float) and cell >= 0 and cell % 1 == 0:
            cells[row][column] = f"{int(cell):0{width}}"
    room = len(cells) * len(cells[0])  # merges that overlap are no reason to take longer
    for top, bottom, column in details.merged:
        cell = _at(cells, top, column)
        if top >= start and (isinstance(cell, str | date) or (column == first_column and cell)):
            for below in cells[top + 1 : min(bottom, top + room) + 1]:
                room -= 1
                if any(other is not None for other in below):
                    below[column] = cell


def _at(cells: Cells, row: int, column: int) -> Any:
    return cells[row][column] if 0 <= row < len(cells) and column < len(cells[row]) else None


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(path, unpacked, path.stat().st_size)


def _plain(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    return None if cell == "" else cell
