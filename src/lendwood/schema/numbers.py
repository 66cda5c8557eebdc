"""Columns read as numbers. A cell is a number, or missing by a stated rule, or an error."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.texts import read_texts
from lendwood.tables import numerals
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Text

TRUTH = {"true": 1.0, "false": 0.0}
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's values, and the positions of the cells that are NaN though not blank."""

    values: Floats
    infinite: Ints
    marked: Ints = field(default_factory=_NO_ROWS.copy)  # such as N/A and #DIV/0!
    unreadable: Ints = field(default_factory=_NO_ROWS.copy)


def read_numbers(table: Table, column: str) -> Floats:
    """A column as floats, with NaN for blanks, infinities and marks such as N/A."""
    numbers = parse_numbers(table, column)
    if len(numbers.unreadable):
        raise unreadable_error(table, column, numbers.unreadable[0])
    return numbers.values


def parse_numbers(table: Table, column: str, expected_decimal: str | None = None) -> Numbers:
    """Read what can be read. `expected_decimal` is the mark that a model's user would mean."""
    cells = table.frame.get_column(column)
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        # By way of text, a 32-bit 0.1 is the 0.1 that it would be in a CSV.
        exact = cells.cast(pl.String) if cells.dtype in (pl.Float32, pl.Decimal) else cells
        return Numbers(*_finite(exact.cast(pl.Float64)))
    texts = cells if cells.dtype == pl.String else read_texts(table, column)
    decimal = table.decimal or table.usual_decimal
    if not table.is_decimal_given and decimal != (expected_decimal or table.decimal):
        _refuse_two_readings(table, column, texts)
    values = numerals.parse_plain(texts, decimal)
    if values.null_count() > texts.null_count():
        values = numerals.parse_plain(texts.str.strip_chars(), decimal)
    if values.null_count() == texts.null_count():
        return Numbers(*_finite(values))

    at = (values.is_null() & texts.is_not_null()).arg_true()
    rest = texts.gather(at)
    spellings = rest.unique()
    parsed = rest.replace_strict(spellings, numerals.parse_written(spellings, decimal))
    values = values.scatter(at, parsed)
    at, rest = at.filter(parsed.is_null()), numerals.tidy(rest.filter(parsed.is_null()))
    is_mark = rest.str.to_lowercase().is_in(numerals.NO_NUMBER_MARKS)
    marked, unreadable = at.filter(is_mark & (rest != "")), at.filter(~is_mark)
    return Numbers(*_finite(values), marked.to_numpy(), unreadable.to_numpy())


def could_be_read(text: str) -> bool:
    """Whether a cell may be a number, or a way to say that there is none."""
    if numerals.is_numeral(text):
        return True
    cell = numerals.tidy(pl.Series([text])).str.to_lowercase()
    is_word = cell.item() in numerals.NO_NUMBER_MARKS or cell.item() in TRUTH
    return is_word or numerals.parse_written(cell, ".").item() is not None


def unreadable_error(table: Table, column: str, position: int, advice: Text = "") -> LendwoodError:
    problem = "schema.not_a_number"
    if numerals.are_numerals(read_texts(table, column).slice(int(position), 1)).item():
        problem = "schema.not_with_comma" if table.decimal == "," else "schema.not_with_point"
    return table.cell_error(position, column, Message(problem, advice=advice))


def _finite(column: pl.Series) -> tuple[Floats, Ints]:
    values = column.to_numpy()
    infinite = np.flatnonzero(np.isinf(values))
    if len(infinite):
        values = np.where(np.isinf(values), np.nan, values)
    return values, infinite


def _refuse_two_readings(table: Table, column: str, texts: pl.Series) -> None:
    """A cell such as 20.000 is settled by the rest of its own row, and never by other firms'."""
    at = numerals.read_two_ways(texts).arg_true()
    for cells in table.frame.select(pl.col(pl.String)):
        if table.decimal and len(at):
            at = at.filter(~numerals.show_mark(cells.gather(at), table.decimal))
    if len(at):
        raise table.cell_error(at[0], column, Message("schema.two_readings"))
