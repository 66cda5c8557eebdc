"""A table's columns by what they mean, with errors that name the user's own header and row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from lendwood.schema.headers import Headers
from lendwood.schema.names import find_column, listing, name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_periods
from lendwood.schema.texts import distinct, is_missing, read_texts
from lendwood.tables.table import Table
from lendwood.wording.errors import LendwoodError

Pairs = Mapping[str, object] | Iterable[str] | None


def read_pairs(pairs: Pairs, option: str, example: str) -> list[tuple[str, str]]:
    """A mapping, or texts like `KEY=VALUE`, as pairs of text."""
    if isinstance(pairs, Mapping):
        return [(key, str(value)) for key, value in pairs.items()]
    texts = [pairs] if isinstance(pairs, str) else list(pairs or ())
    for text in texts:
        if "=" not in text:
            raise LendwoodError(f"Write {option} like {example}, not {text!r}.")
    return [(key.strip(), value.strip()) for key, _, value in (t.partition("=") for t in texts)]


class HeaderMap:
    """The user's own headers for fields, from `--map FIELD=HEADER`."""

    def __init__(self, pairs: Pairs, *layouts: Headers):
        fields = {name_key(field): field for layout in layouts for field in layout}
        self.headers: dict[str, list[str]] = {}
        self.seen: set[str] = set()
        for field, header in read_pairs(pairs, "--map", "'FIELD=Your header'"):
            if name_key(field) not in fields:
                raise LendwoodError(
                    f"--map takes FIELD=HEADER, and {field!r} is not a field. "
                    f"The fields are {', '.join(fields.values())}."
                )
            self.headers.setdefault(fields[name_key(field)], []).append(header)

    def find(self, table: Table, layout: Headers) -> "FieldTable":
        mapped = {field: find_column(table, self.headers.get(field, ())) for field in layout}
        taken = {name_key(header) for header in mapped.values() if header}
        self.seen |= taken
        found = {
            field: mapped[field]
            or find_column(table, [name for name in names if name_key(name) not in taken])
            for field, names in layout.items()
        }
        return FieldTable(table, {field: header for field, header in found.items() if header})

    def check_all_seen(self) -> None:
        for field, headers in self.headers.items():
            for header in headers:
                if name_key(header) not in self.seen:
                    raise LendwoodError(f"No input has the column {header!r} for --map {field}.")


class FieldTable:
    """The fields that a table has. One that it lacks reads as blank."""

    def __init__(self, table: Table, headers: dict[str, str]):
        self.table, self.headers = table, headers

    def __contains__(self, field: str) -> bool:
        return field in self.headers

    def only(self, rows: pl.Series) -> "FieldTable":
        frame, numbers = self.table.frame.filter(rows), self.table.row_numbers[rows.to_numpy()]
        return FieldTable(replace(self.table, frame=frame, row_numbers=numbers), self.headers)

    def notes(self) -> list[str]:
        table = self.table
        return [f"Read {table.name}: {len(table):,} rows ({table.describe()}).", *table.notes]

    def require(self, *fields: str) -> None:
        for field in fields:
            if field not in self:
                raise LendwoodError(
                    f"{self.table.name} has no column {field!r}. It has "
                    f"{listing(self.table.frame.columns)}. Add it, or name it with "
                    f"--map {field}=HEADER."
                )

    def refuse(self, field: str, where: pl.Series, problem: str) -> None:
        """Raise an error about the first cell of `field` in the rows `where`."""
        if len(rows := where.arg_true()):
            raise self.table.cell_error(rows[0], self.headers[field], problem)

    def texts(self, field: str) -> pl.Series:
        if field not in self:
            return self._blank(field, pl.String())
        texts = read_texts(self.table, self.headers[field]).alias(field)
        marks = [text for text in distinct(texts)[0] if is_missing(text)]
        return texts.replace(marks, None) if marks else texts

    def dates(self, field: str) -> pl.Series:
        if field not in self:
            return self._blank(field, pl.Date())
        return pl.Series(field, read_periods(self.table, self.headers[field]))

    def numbers(self, field: str) -> pl.Series:
        """Where the header is repeated, the copies fill each other's blanks and must agree."""
        if field not in self:
            return self._blank(field, pl.Float64())
        header = self.headers[field]
        values, copy = read_numbers(self.table, header), 2
        while f"{header} ({copy})" in self.table.frame:
            others = read_numbers(self.table, f"{header} ({copy})")
            problem = "differs from another column with the same header. Keep one."
            self.refuse(field, pl.Series(np.abs(values - others) > 0), problem)
            values, copy = np.where(np.isnan(values), others, values), copy + 1
        return pl.Series(field, values, nan_to_null=True)

    def _blank(self, field: str, dtype: pl.DataType) -> pl.Series:
        return pl.repeat(None, len(self.table), dtype=dtype, eager=True).alias(field)
