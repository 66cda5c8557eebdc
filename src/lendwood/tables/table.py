"""What every reader takes and returns."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.wording.errors import LendwoodError

# A path, a pandas or polars frame, a dict of columns, a list of records, or a Table.
Source = Any

_DECIMAL_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}


@dataclass(frozen=True)
class ReadOptions:
    """What to assume about a file. Whatever is left as None is worked out from the file.

    Parameters
    ----------
    sheet : str, optional
        The name of a workbook's sheet, or its number from 1.
    encoding : str, optional
        The encoding of a text file, such as "gbk".
    decimal : {"point", "comma", ".", ","}, optional
        The decimal mark of numbers that are written as text.
    dates : {"dmy", "mdy"}, optional
        How to read a date such as 01/04/2024.
    """

    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            if self.decimal not in _DECIMAL_MARKS:
                raise LendwoodError(f"--decimal is point or comma, not {self.decimal!r}.")
            object.__setattr__(self, "decimal", _DECIMAL_MARKS[self.decimal])
        if self.dates not in (None, "dmy", "mdy"):
            raise LendwoodError(f"--dates is dmy or mdy, not {self.dates!r}.")


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file, or of one chunk of it.

    A column of `frame` may hold numbers, or the text that the file spells them with. The parsers
    in `lendwood.schema` read both alike.
    """

    frame: pl.DataFrame
    name: str
    format: str
    row_numbers: Ints  # each row's number in the file, as a spreadsheet would show it
    decimal: str | None = None  # "." or ","; None where the file leaves it open
    dates: str | None = None  # as in ReadOptions
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    other_sheets: tuple[str, ...] = ()
    header_row: int | None = None
    weight: Floats | None = None  # ARFF's row weights
    notes: tuple[str, ...] = ()  # what was passed over, as sentences

    def __len__(self) -> int:
        return self.frame.height

    def first_values(self, column: str, count: int) -> "Table":
        """A sample to guess from: the first cells of one column that are not null."""
        cells = self.frame.get_column(column).drop_nulls().head(count)
        return replace(self, frame=cells.to_frame())

    def place(self, position: int, column: str | None = None) -> str:
        """Where a row of `frame`, or one of its cells, is in the file."""
        row = f"{self.name}, row {self.row_numbers[position]}"
        return row if column is None else f"{row}, column {column!r}"

    def cell_error(self, position: int, column: str, problem: str) -> LendwoodError:
        """An error that names file, row, column and value, and goes on with `problem`."""
        cell = self.frame.get_column(column)[int(position)]
        value = "a blank" if cell is None else quoted(cell)
        return LendwoodError(f"{self.place(position, column)}: {value} {problem}")

    def describe(self) -> str:
        """How the file was read, in one line."""
        facts = [
            self.format,
            self.sheet and f"sheet {self.sheet!r}",
            self.encoding,
            self.separator and f"separator {self.separator!r}",
            self.decimal == "," and "decimal comma",
            self.header_row and f"header on row {self.header_row}",
        ]
        return ", ".join(fact for fact in facts if isinstance(fact, str))


def quoted(cell: object) -> str:
    """A cell in quotes, cut to a length that suits a message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
