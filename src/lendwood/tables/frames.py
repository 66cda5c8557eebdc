"""Data that is already in memory: data frames, dicts of columns and lists of records."""

import datetime
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source
from lendwood.tables import limits
from lendwood.tables.layout import column_names
from lendwood.tables.numerals import find_decimal, read_two_ways
from lendwood.tables.table import THE_DATA, Table
from lendwood.wording.messages import LendwoodError

Columns = Mapping[str, Sequence[Any] | pl.Series]


def read_frame(source: Source, options: ReadOptions) -> Table:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, list) and all(isinstance(record, Mapping) for record in source):
        source = columns_of_records(source, THE_DATA)
    if isinstance(source, pl.DataFrame):
        pairs = [(column.name, column) for column in source]
    elif hasattr(source, "items") and not hasattr(source, "dtype"):
        pairs = list(source.items())
        if hasattr(source, "index"):  # pandas: a named index, such as the firm, is data too
            named = [key for key in source.index.names if key and key not in source.columns]
            pairs = [(key, source.index.get_level_values(key)) for key in named] + pairs
    else:
        raise LendwoodError("tables.unknown_type", kind=type(source).__name__)
    names = column_names(key for key, _ in pairs)
    columns = {key: _cells_of(key, values) for key, (_, values) in zip(names, pairs, strict=True)}
    if len({len(cells) for cells in columns.values()}) > 1:
        raise LendwoodError("tables.uneven")
    frame, decimal = build_frame(columns, options.decimal, trust_points=True)
    return Table(frame, THE_DATA, "data frame", np.arange(1, frame.height + 1), decimal)


def columns_of_records(records: Sequence[Mapping[str, Any]], name: object) -> Columns:
    # The fullest record sets the order, since others may leave out their blanks.
    fullest: Mapping[str, Any] = max(records, key=len, default={})
    keys = dict.fromkeys(key for record in (fullest, *records) for key in record)
    limits.check(name, len(keys), limits.COLUMNS, "columns")
    limits.check(name, len(keys) * len(records), limits.LOOSE_CELLS, "cells")
    return {key: [record.get(key) for record in records] for key in keys}


def build_frame(
    columns: Columns, decimal: str | None, *, trust_points: bool
) -> tuple[pl.DataFrame, str | None]:
    """A frame from Python values, and the decimal mark of its text.

    A column of mixed types becomes text, with its true numbers spelled like the text around them.
    """
    typed = {
        name: cells if isinstance(cells, pl.Series) else _typed_column(cells)
        for name, cells in columns.items()
    }
    mixed = {name: columns[name] for name, column in typed.items() if column is None}
    texts = pl.DataFrame(
        typed
        | {
            name: _text_column([cell if isinstance(cell, str) else None for cell in cells])
            for name, cells in mixed.items()
        }
    )
    # Among true fractions, a cell typed as the text 1.234 is one more.
    has_fractions = any(type(c) is float and c % 1 > 0 for cells in mixed.values() for c in cells)
    decimal = decimal or find_decimal([texts], trust_points=trust_points or has_fractions)
    if decimal is None and has_fractions:
        in_doubt = any(read_two_ways(column).any() for column in texts.select(pl.col(pl.String)))
        decimal = None if in_doubt else "."
    spelled = {
        name: _text_column([_spell(c, decimal) for c in cells]) for name, cells in mixed.items()
    }
    return pl.DataFrame(typed | spelled), decimal


def cell_text(cell: Any) -> str:
    """A Python value as a spreadsheet would show it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def _spell(cell: Any, decimal: str | None) -> str | None:
    text = cell_text(cell)
    return (text.replace(".", decimal or ".") if isinstance(cell, numbers.Number) else text) or None


def _text_column(cells: list[str | None]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeError:
        raise LendwoodError("tables.not_unicode") from None


def _typed_column(cells: Sequence[Any]) -> pl.Series | None:
    """The cells as a column of one type, or None if they are text or mixed."""
    types = set(map(type, cells)) - {type(None)}
    if types == {bool}:
        return pl.Series(cells, dtype=pl.Boolean)
    if types == {datetime.date}:
        return pl.Series(cells, dtype=pl.Date)
    if types == {int} and all(cell is None or abs(cell) < 2**63 for cell in cells):
        return pl.Series(cells, dtype=pl.Int64)
    # A float would round an id of 18 digits.
    if types <= {int, float} and not any(type(c) is int and abs(c) > 2**53 for c in cells):
        return pl.Series(cells, dtype=pl.Float64)
    return None


def _cells_of(name: str, values: Any) -> Sequence[Any] | pl.Series:
    if isinstance(values, pl.Series):
        return values.to_list() if values.dtype == pl.Object else values
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__len__"):
        raise LendwoodError("tables.not_a_list", name=name)
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "iufb" and values.ndim == 1:
        return pl.Series(np.asarray(values), nan_to_null=True)
    if not hasattr(values, "isna"):
        return [cell.item() if isinstance(cell, np.generic) else cell for cell in values]
    # pandas, cell by cell: its other types would need pyarrow to convert.
    cells = [None if gap else c for c, gap in zip(values.tolist(), values.isna(), strict=True)]
    if str(dtype) == "category":
        return _text_column([cell_text(cell) or None for cell in cells]).cast(pl.Categorical)
    return cells


def whole_if_possible(column: pl.Series) -> pl.Series:
    """Some formats store 2415 as 2415.0, which is not how an id or a year should come out."""
    if column.dtype == pl.Float64 and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column
