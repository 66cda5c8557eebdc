"""A table's columns by what they mean, with errors that name the user's own header and row."""

import numpy as np
import polars as pl

from lendwood.requests.declaration import Pairs, read_pairs
from lendwood.schema.headers import Headers
from lendwood.schema.names import find_column, name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_periods
from lendwood.schema.texts import distinct, is_missing, read_texts
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Option


class HeaderMap:
    """The user's own headers for fields."""

    def __init__(self, pairs: Pairs, *layouts: Headers):
        fields = {name_key(field): field for layout in layouts for field in layout}
        self.headers: dict[str, list[str]] = {}
        self.seen: set[str] = set()
        for field, header in read_pairs(pairs, "mapping", "FIELD=HEADER"):
            if name_key(field) not in fields:
                raise LendwoodError("schema.no_field", field=field, fields=list(fields.values()))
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
                    raise LendwoodError("schema.unmapped", header=header, field=field)


class FieldTable:
    """The fields that a table has. One that it lacks reads as blank."""

    def __init__(self, table: Table, headers: dict[str, str]):
        self.table, self.headers = table, headers

    def __contains__(self, field: str) -> bool:
        return field in self.headers

    def only(self, rows: pl.Series) -> "FieldTable":
        return FieldTable(self.table.take(rows.arg_true().to_numpy()), self.headers)

    def require(self, *fields: str) -> None:
        for field in fields:
            if field not in self:
                raise LendwoodError(
                    "schema.no_field_column",
                    name=self.table.name,
                    field=field,
                    columns=self.table.frame.columns,
                    option=Option("mapping", f"{field}=HEADER"),
                )

    def refuse(self, field: str, where: pl.Series, problem: Message) -> None:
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
            problem = Message("schema.copies_differ")
            self.refuse(field, pl.Series(np.abs(values - others) > 0), problem)
            values, copy = np.where(np.isnan(values), others, values), copy + 1
        return pl.Series(field, values, nan_to_null=True)

    def _blank(self, field: str, dtype: pl.DataType) -> pl.Series:
        return pl.repeat(None, len(self.table), dtype=dtype, eager=True).alias(field)
