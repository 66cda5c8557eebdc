"""A small file's cells as they stand, for layouts that are no table, such as a printed form."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source, listed
from lendwood.tables import limits
from lendwood.tables.delimited import open_records
from lendwood.tables.frames import build_frame
from lendwood.tables.read import file_kind
from lendwood.tables.table import THE_DATA, Table
from lendwood.tables.workbook import Cells, open_workbook
from lendwood.wording.messages import Message, Text

_LARGEST_WORKBOOK = 2_000_000  # bytes
_FIRST_ROWS = 300


class CellGrid(NamedTuple):
    name: Text
    sheet: str | None
    cells: Cells
    trusts_points: bool = False
    uncalculated: frozenset[tuple[int, int]] = frozenset()

    def table(self, header: str, places: list[tuple[int, int]], options: ReadOptions) -> Table:
        """Some of the cells as one column, to be read as any other is."""
        cells = [self.cells[row][column] for row, column in places]
        frame, decimal = build_frame(
            {header: cells}, options.decimal, trust_points=self.trusts_points
        )
        numbers = np.array([row + 1 for row, _ in places], np.int64)
        table = Table(frame, self.name, "Excel", numbers, decimal, options.decimal is not None)
        return replace(table, dates=options.dates)


def read_grids(
    source: Source, options: ReadOptions, is_wanted: Callable[[Cells], bool]
) -> tuple[list[CellGrid], bool]:
    """The sheets whose first rows are wanted, and whether the source holds anything else."""
    if not isinstance(source, str | os.PathLike):
        cells = _of_frame(source)
        return (
            ([CellGrid(THE_DATA, None, cells, True)], False)
            if is_wanted(cells[:_FIRST_ROWS])
            else ([], True)
        )
    path = Path(source)
    kind = file_kind(path)
    if kind == "excel" and path.stat().st_size <= _LARGEST_WORKBOOK:
        grids = list(_of_workbook(path, options, is_wanted))
        return [grid for grid in grids if grid], None in grids or not grids
    if kind == "delimited":
        with open_records(path, options) as (records, _, separator):
            if is_wanted(head := list(islice(records, _FIRST_ROWS))):
                limits.check(path, path.stat().st_size, limits.LOOSE_CELLS, "bytes")
                return [CellGrid(str(path), None, [*head, *records], separator == ",")], False
    return [], True


def _of_workbook(
    path: Path, options: ReadOptions, is_wanted: Callable[[Cells], bool]
) -> Iterator[CellGrid | None]:
    with open_workbook(path) as book:
        chosen = {book.named(str(each)) for each in listed(options.sheet) if each != "all"}
        for sheet in (name for name in book.names if name in (chosen or book.visible)):
            cells, name = book.cells(sheet), Message("tables.named_sheet", path=path, sheet=sheet)
            if is_wanted(cells[:_FIRST_ROWS]):
                yield CellGrid(
                    name, sheet, cells, False, frozenset(book.details(sheet).uncalculated)
                )
            elif cells:
                yield None


def _of_frame(source: Any) -> Cells:
    """pandas keeps the items in its index."""
    if hasattr(source, "reset_index") and len(source) <= limits.COLUMNS:
        return [["", *source.columns], *map(list, source.itertuples(name=None))]
    if isinstance(source, pl.DataFrame) and len(source) <= limits.COLUMNS:
        return [source.columns, *map(list, source.rows())]
    return []


def sheet_names(source: Source) -> list[str]:
    """None unless it is a workbook."""
    if not isinstance(source, str | os.PathLike) or file_kind(Path(source)) != "excel":
        return []
    with open_workbook(Path(source)) as book:
        return book.names
