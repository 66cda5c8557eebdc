"""Excel workbooks, xlsx and xls: the chosen sheets as one table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import listed
from lendwood.tables.body import sift
from lendwood.tables.frames import build_frame, cell_text, whole_if_possible
from lendwood.tables.layout import MISFIT, ROW, Layout, find_layout
from lendwood.tables.omissions import Omissions
from lendwood.tables.table import Table, row_error
from lendwood.tables.workbook import Cells, Workbook, open_workbook, show_as_formatted
from lendwood.wording.messages import LendwoodError, Message, Text

_ALL = "all"


class _Sheet(NamedTuple):
    name: str
    title: Text  # the file and the sheet
    cells: Cells
    layout: Layout
    numbers: list[int]  # of the filled rows below the header


def read_excel(path: Path, options: ReadOptions) -> Table:
    with open_workbook(path) as book:
        sheets = _chosen(book, [str(wanted) for wanted in listed(options.sheet)])
        sheets = [_as_shown(book, sheet) for sheet in sheets]
        others = [name for name in book.names if all(name != sheet.name for sheet in sheets)]
        left = tuple(name for name in others if not book.is_empty(name))
    tables = [_table(sheet, options) for sheet in sheets]
    table = tables[0] if len(tables) == 1 else _joined(path, sheets, tables, options)
    omitted = replace(table.omitted, sheets_left=left)
    return replace(table, other_sheets=tuple(others), omitted=omitted)


def _chosen(book: Workbook, wanted: list[str]) -> list[_Sheet]:
    if wanted and (wanted != [_ALL] or book.named(_ALL)):
        names = {book.named(each): each for each in wanted}
        if None in names:
            raise LendwoodError(
                "tables.no_sheet", path=book.path, wanted=names[None], sheets=book.names
            )
        return [_laid_out(book, name, book.cells(name)) for name in names if name]
    first = _laid_out(book, *_first_table(book))
    sheets, columns = [], set(first.layout.columns.values())
    for name in book.visible if wanted else ():
        with suppress(LendwoodError):  # it holds no table, and will be named as left
            sheet = first if name == first.name else _laid_out(book, name, book.cells(name))
            if 2 * len(columns & set(sheet.layout.columns.values())) > len(columns):
                sheets.append(sheet)
    return sheets or [first]


def _first_table(book: Workbook) -> tuple[str, Cells]:
    """The first sheet with two rows of three cells or more, else the one with the most rows."""
    best: tuple[str, Cells] = ("", [])
    for name in book.visible:
        cells = book.cells(name)
        if sum(len(row) - row.count(None) >= 3 for row in cells[:500]) >= 2:
            return name, cells
        if len(cells) > len(best[1]):
            best = name, cells
    return best


def _laid_out(book: Workbook, name: str, cells: Cells) -> _Sheet:
    title: Text = str(book.path)
    if len(book.names) > 1:
        title = Message("tables.named_sheet", path=book.path, sheet=name)
    # Only the top is read closely. Further down it matters only whether a cell is filled.
    texts = [
        [cell_text(cell) if type(cell) is not float or number < 500 else "0" for cell in row]
        for number, row in enumerate(cells)
    ]
    layout = find_layout(texts, title)
    numbers = [n for n in range(layout.start + 1, len(cells) + 1) if "".join(texts[n - 1]).strip()]
    return _Sheet(name, title, cells, layout, numbers)


def _as_shown(book: Workbook, sheet: _Sheet) -> _Sheet:
    details, layout = book.details(sheet.name), sheet.layout
    for row, column in details.uncalculated:
        if row >= layout.header and column in layout.columns:
            problem = Message("tables.uncalculated", column=layout.columns[column])
            raise row_error(sheet.title, row + 1, problem)
    show_as_formatted(sheet.cells, details, layout.start, min(layout.columns))
    for column, name in layout.columns.items():
        if number := _rounded_id(sheet, column):
            raise row_error(sheet.title, number, Message("tables.rounded_id", column=name))
    return sheet


def _rounded_id(sheet: _Sheet, column: int) -> int | None:
    """The first row of a column whose numbers all have more digits than Excel keeps."""
    first = None
    for number in sheet.numbers:
        if type(cell := sheet.cells[number - 1][column]) in (int, float):
            if not 1e15 <= cell < 1e21:
                return None
            first = first or number
    return first


def _columns(sheet: _Sheet, numbers: Sequence[int]) -> dict[str, list[Any]]:
    rows = [sheet.cells[number - 1] for number in numbers]
    return {name: [row[index] for row in rows] for index, name in sheet.layout.columns.items()}


def _framed(columns: dict[str, list[Any]], options: ReadOptions) -> tuple[pl.DataFrame, str | None]:
    frame, decimal = build_frame(columns, options.decimal, trust_points=False)
    return pl.DataFrame([whole_if_possible(column) for column in frame]), decimal


def _table(sheet: _Sheet, options: ReadOptions) -> Table:
    numbers, omitted = sheet.numbers, Omissions()
    frame, decimal = _framed(_columns(sheet, numbers), options)
    block = pl.DataFrame([cells.alias(str(place)) for place, cells in enumerate(frame)])
    block = block.with_columns(
        pl.Series(ROW, numbers, pl.Int64), pl.lit(None, pl.Int64).alias(MISFIT)
    )
    for kept, omitted in sift([block], lambda: [block], sheet.layout, decimal):  # noqa: B007
        if kept.height < len(numbers):  # without their words, more columns are of one type
            numbers = kept[ROW].to_list()
            frame, decimal = _framed(_columns(sheet, numbers), options)
    return Table(
        frame,
        name=sheet.title,
        format="Excel",
        row_numbers=np.array(numbers, np.int64),
        decimal=decimal,
        sheet=sheet.name,
        header_row=sheet.layout.header + 1,
        omitted=omitted,
    )


def _joined(path: Path, sheets: list[_Sheet], tables: list[Table], options: ReadOptions) -> Table:
    columns: dict[str, list[Any]] = {name: [] for name in tables[0].frame.columns}
    for sheet, table in zip(sheets, tables, strict=True):
        if odd := sorted(columns.keys() ^ set(table.frame.columns)):
            names = [sheets[0].name, sheet.name]
            raise LendwoodError("tables.sheets_differ", path=path, sheets=names, column=odd[0])
        for name, cells in _columns(sheet, table.row_numbers.tolist()).items():
            columns[name] += cells
    frame, decimal = _framed(columns, options)
    passed = (replace(row, sheet=t.sheet) for t in tables for row in t.omitted.passed_over)
    return replace(
        tables[0],
        frame=frame,
        name=str(path),
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        row_sheets=pl.Series([t.sheet for t in tables for _ in range(len(t))], dtype=pl.String),
        decimal=decimal,
        omitted=Omissions(tuple(passed), sum(table.omitted.empty_rows for table in tables)),
    )
