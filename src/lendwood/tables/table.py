"""What every reader returns."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.tables.omissions import Omissions
from lendwood.wording.messages import LendwoodError, Message, Text

THE_DATA = Message("tables.the_data")  # the name of what is not a file
_NOTHING = Omissions()


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file, or of one chunk of it.

    A column of `frame` may hold numbers, or the text that the file spells them with. The parsers
    in `lendwood.schema` read both alike.
    """

    frame: pl.DataFrame
    name: Text
    format: str
    row_numbers: Ints  # each row's number in the file, as a spreadsheet would show it
    decimal: str | None = None  # "." or ","; None where the file leaves it open
    is_decimal_given: bool = False  # by the user
    dates: str | None = None  # as in ReadOptions
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None  # the first that was read
    other_sheets: tuple[str, ...] = ()
    path: Path | None = None
    header_row: int | None = None
    weight: Floats | None = None  # ARFF's row weights
    omitted: Omissions = _NOTHING
    row_sheets: pl.Series | None = None  # each row's sheet, where several were read

    def __len__(self) -> int:
        return self.frame.height

    @property
    def usual_decimal(self) -> str:
        """Semicolons are the separator where the comma is the decimal mark."""
        return "," if self.separator == ";" else "."

    def take(self, rows: Ints) -> Table:
        return replace(
            self,
            frame=self.frame[rows],
            row_numbers=self.row_numbers[rows],
            weight=None if self.weight is None else self.weight[rows],
            row_sheets=None if self.row_sheets is None else self.row_sheets[rows],
        )

    def first_values(self, column: str, count: int) -> Table:
        """A sample to guess from: the first cells of one column that are not null."""
        cells = self.frame.get_column(column).drop_nulls().head(count)
        return replace(self, frame=cells.to_frame())

    def place(self, position: int) -> Message:
        """Where a row of `frame` is in the file."""
        name = self.name
        if self.row_sheets is not None:
            name = Message("tables.named_sheet", path=name, sheet=self.row_sheets[int(position)])
        return Message("tables.row", name=name, row=int(self.row_numbers[position]))

    def cell_error(self, position: int, column: str, problem: Message) -> LendwoodError:
        """An error that names file, row, column and value, and goes on with `problem`."""
        cell, place = self.frame.get_column(column)[int(position)], self.place(position)
        if cell is None:
            return LendwoodError("tables.blank_cell", place=place, column=column, problem=problem)
        return LendwoodError("tables.cell", place=place, column=column, cell=cell, problem=problem)

    def describe(self) -> Message:
        """How the file was read, in one line."""
        sheets = (
            [self.sheet] if self.row_sheets is None else self.row_sheets.unique(maintain_order=True)
        )
        facts = [
            Message("tables.frame") if self.format == "data frame" else self.format,
            self.sheet and Message("tables.sheet", sheets=list(sheets)),
            self.encoding,
            self.separator and Message("tables.separator", separator=self.separator),
            self.decimal == "," and Message("tables.decimal_comma"),
            self.header_row and Message("tables.header_row", row=self.header_row),
        ]
        return Message("tables.facts", facts=[fact for fact in facts if fact])

    def account(self) -> list[Message]:
        """The lines that a run starts with."""
        read = Message("tables.read", name=self.name, rows=len(self), facts=self.describe())
        return [read, *self.omitted.notes]


def row_error(name: object, row: int, problem: Message) -> LendwoodError:
    place = Message("tables.row", name=name, row=row)
    return LendwoodError("tables.at", place=place, problem=problem)
