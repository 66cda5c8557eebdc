"""Excel workbooks, xlsx and xls."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum
from python_calamine import SheetVisibleEnum as Visibility

from lendwood.requests.data import ReadOptions
from lendwood.tables import limits
from lendwood.tables.frames import build_frame, cell_text
from lendwood.tables.layout import MARGIN_ROWS, count_footer_rows, find_layout, passed_over
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Text

Sheet = list[list[Any]]


def read_excel(path: Path, options: ReadOptions) -> Table:
    sheet, grid, other_sheets = _load(path, options.sheet)
    name: Text = (
        Message("tables.named_sheet", path=path, sheet=sheet) if other_sheets else str(path)
    )
    # Only the top is read closely. Further down it matters only whether a cell is filled.
    texts = [
        [cell_text(cell) if type(cell) is not float or number < 500 else "0" for cell in row]
        for number, row in enumerate(grid)
    ]
    layout = find_layout(texts, name)
    numbers = [n for n in range(layout.start + 1, len(grid) + 1) if "".join(texts[n - 1]).strip()]

    last = numbers[-MARGIN_ROWS:]
    tail = [[cell_text(grid[number - 1][index]) for index in layout.columns] for number in last]
    footer = range(len(tail) - count_footer_rows(tail, last), len(tail))
    notes = [*layout.notes, *(passed_over(last[i], tail[i], "below") for i in footer)]
    if other_sheets and options.sheet is None:
        notes.append(Message("tables.other_sheets", sheets=other_sheets))
    numbers = numbers[: len(numbers) - len(footer)]

    columns = {
        column: [grid[number - 1][index] for number in numbers]
        for index, column in layout.columns.items()
    }
    frame, decimal = build_frame(columns, options.decimal, trust_points=False)
    return Table(
        pl.DataFrame([_whole_if_possible(column) for column in frame]),
        name=name,
        format="Excel",
        row_numbers=np.array(numbers),
        decimal=decimal,
        sheet=sheet,
        other_sheets=tuple(other_sheets),
        header_row=layout.header + 1,
        notes=tuple(notes),
    )


def _load(path: Path, wanted: str | int | None) -> tuple[str, Sheet, list[str]]:
    """The name and cells of the chosen sheet, and the names of the others."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets]
            if wanted is None:
                visible = [sheet.name for sheet in sheets if sheet.visible == Visibility.Visible]
                name, grid = _first_table(book, visible, path)
            else:
                name = _named_sheet(names, str(wanted), path)
                grid = _cells(book, name, path)
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            limits.check(path, limits.LOOSE_CELLS + 1, limits.LOOSE_CELLS, "sheet_cells")
        raise LendwoodError("tables.bad_workbook", path=path, error=str(error)) from None
    return name, grid, [other for other in names if other != name]


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(path, unpacked, path.stat().st_size)


def _named_sheet(names: list[str], wanted: str, path: Path) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name.strip().casefold(): name for name in names}
    if wanted.strip().casefold() not in choices:
        raise LendwoodError("tables.no_sheet", path=path, wanted=wanted, sheets=names)
    return choices[wanted.strip().casefold()]


def _first_table(book: CalamineWorkbook, names: list[str], path: Path) -> tuple[str, Sheet]:
    """The first sheet with two rows of three cells or more, else the one with the most rows."""
    best: tuple[str, Sheet] = ("", [])
    for name in names:
        grid = _cells(book, name, path)
        if sum(len(row) - row.count(None) >= 3 for row in grid[:500]) >= 2:
            return name, grid
        if len(grid) > len(best[1]):
            best = name, grid
    return best


def _cells(book: CalamineWorkbook, name: str, path: Path) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    limits.check(path, (last_row + 1) * (last_column + 1), limits.LOOSE_CELLS, "sheet_cells")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    return [[_plain(cell) for cell in row] for row in rows]


def _plain(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    return None if cell == "" else cell


def _whole_if_possible(column: pl.Series) -> pl.Series:
    """Excel stores 2415 as 2415.0, which is not how an id or a year should come out."""
    if column.dtype == pl.Float64 and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column
