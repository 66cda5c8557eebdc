"""A table's columns by what they mean, with errors that name the user's own header and row."""

import re
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from lendwood.requests.declaration import Pairs, read_pairs
from lendwood.schema.headers import Headers
from lendwood.schema.names import find_column, name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_periods
from lendwood.schema.results import UNIT
from lendwood.schema.texts import is_missing, read_texts
from lendwood.schema.units import label_key, stated_unit, unit_of
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Option

_FAR_YEAR = r"^(9999|2999|2099|1900|1899)|[-/. ](9999|2999|2099|1900|1899)$"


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

    def find(self, table: Table, layout: Headers) -> FieldTable:
        mapped = {field: find_column(table, self.headers.get(field, ())) for field in layout}
        taken = {name_key(header) for header in mapped.values() if header}
        self.seen |= taken
        plain = {label_key(header): header for header in reversed(table.frame.columns)}
        exact = {name_key(header): header for header in reversed(table.frame.columns)}
        found = {}
        for field, names in layout.items():
            # The very spelling first: scoring writes `pd` beside a lender's own `PD`.
            spelled = (n if n in table.frame else exact.get(name_key(n)) for n in names)
            headers = [
                mapped[field],
                *(own or plain.get(name_key(n)) for n, own in zip(names, spelled, strict=True)),
            ]
            found[field] = [
                h
                for h in dict.fromkeys(headers)
                if h and (h == mapped[field] or name_key(h) not in taken)
            ]
        return FieldTable(table, {field: headers for field, headers in found.items() if headers})

    def check_all_seen(self) -> None:
        for field, headers in self.headers.items():
            for header in headers:
                if name_key(header) not in self.seen:
                    raise LendwoodError("schema.unmapped", header=header, field=field)


class FieldTable:
    """The fields that a table has. One that it lacks reads as blank."""

    def __init__(self, table: Table, candidates: dict[str, list[str]]):
        self.table, self.candidates = table, candidates
        self.headers = {field: headers[0] for field, headers in candidates.items()}
        self._texts: dict[str, pl.Series] = {}

    def __contains__(self, field: str) -> bool:
        return field in self.headers

    def only(self, rows: pl.Series) -> FieldTable:
        return FieldTable(self.table.take(rows.arg_true().to_numpy()), self.candidates)

    def each_header(self, field: str) -> list[FieldTable]:
        """The table once for each header that could be the field's, the likeliest first."""
        headers = self.candidates.get(field, [])
        return [FieldTable(self.table, self.candidates | {field: [header]}) for header in headers]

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
        if field not in self._texts:
            texts = read_texts(self.table, self.headers[field]).alias(field)
            # No mark of a blank has a digit but 0, so most ids need no closer look.
            marks = list(filter(is_missing, texts.filter(~texts.str.contains("[1-9]")).unique()))
            self._texts[field] = texts.replace(marks, None) if marks else texts
        return self._texts[field]

    def dates(self, field: str) -> pl.Series:
        if field not in self:
            return self._blank(field, pl.Date())
        return pl.Series(field, read_periods(self.table, self.headers[field]))

    def ends(self, field: str) -> pl.Series:
        """Dates, where a year such as 9999 or 1900 says that there is no end."""
        texts = self.texts(field)
        if not (is_open := texts.str.contains(_FAR_YEAR).fill_null(False)).any():
            return self.dates(field)
        frame = texts.set(is_open, None).to_frame(self.headers[field])
        return FieldTable(replace(self.table, frame=frame), self.candidates).dates(field)

    def amounts(self, field: str, base: float | None = None) -> pl.Series:
        """In the unit `base`, from the one that the cell, header, row or lines about it state."""
        values, to = self.numbers(field), base or 1.0
        if field not in self:
            return values
        unit = self._header_unit(field) or self._row_units.fill_null(self._table_unit(field) or to)
        scaled, cells = values * unit / to, self.table.frame[self.headers[field]]
        if cells.dtype == pl.String and not scaled.equals(values / to):
            return (values / to).zip_with(cells.str.contains("[千万亿]").fill_null(False), scaled)
        return scaled

    def unit(self, field: str) -> float | None:
        """The least, where the rows have their own."""
        least = cast(float | None, self._row_units.min())
        return self._header_unit(field) or least or self._table_unit(field)

    def is_percent(self, field: str) -> bool:
        """By its header, or its cell in a row of units."""
        header = self.headers.get(field, "")
        labels = (row.labels.get(header, "") for row in self.table.omitted.passed_over)
        return bool(re.search("[%％]", header + "".join(labels)))

    def _header_unit(self, field: str) -> float | None:
        aside = re.search(r"[(（].*", header := self.headers[field])
        return stated_unit(header) or (unit_of(aside[0]) if aside else None)

    @cached_property
    def _row_units(self) -> pl.Series:
        for columns in self.each_header("unit"):
            texts = columns.texts("unit")
            sizes = {text: unit_of(text) for text in texts.drop_nulls().unique()}
            if any(sizes.values()) or columns.headers["unit"] == UNIT:  # 单位 can also be the firm
                units = texts.replace_strict(sizes, default=None, return_dtype=pl.Float64)
                is_unknown = units.is_null() & texts.is_not_null()
                columns.refuse("unit", is_unknown, Message("schema.not_a_unit"))
                return units
        return pl.Series([None], dtype=pl.Float64)

    def _table_unit(self, field: str) -> float | None:
        units: set[float | None] = set()
        for row in self.table.omitted.passed_over:
            own = unit_of(row.labels.get(self.headers[field], ""))
            cells = {own} if own else set(map(unit_of, row.labels.values()))
            units |= cells if any(cells) else {stated_unit(row.text)}
        if len(stated := units - {None}) > 1:
            raise LendwoodError("schema.two_units", name=self.table.name)
        return next(iter(stated), None)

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
