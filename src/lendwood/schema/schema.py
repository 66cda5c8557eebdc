"""What a model knows of its columns, and how new rows become its input."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.doubts import (
    INFINITE,
    MISSING,
    OUT_OF_RANGE,
    UNREADABLE,
    UNSEEN_CATEGORY,
    Encoded,
)
from lendwood.schema.labels import Outcomes, read_outcomes
from lendwood.schema.names import find_column, match_columns
from lendwood.schema.numbers import TRUTH, parse_numbers, unreadable_error
from lendwood.schema.predictor import UNSEEN, Predictor
from lendwood.schema.results import RESULT_COLUMNS, own_column
from lendwood.schema.table_units import differ, stated_units
from lendwood.schema.texts import read_distinct, read_texts
from lendwood.tables.frames import read_frame
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Text

_APPLICANT = Message("schema.applicant")
_FIX = Message("schema.fix_or_skip")
_PLAIN_NUMERAL = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")
_FIRST_ROW = np.zeros(1, np.int64)
_MOST_TYPOS = 101
_ANY_NUMBER = -math.inf, math.inf


@dataclass(frozen=True)
class Schema:
    """A model's columns. It is stored in the model file, and holds no firm's rows or ids."""

    predictors: tuple[Predictor, ...]
    target: str
    risky_labels: tuple[str, ...]
    non_risky_labels: tuple[str, ...]
    firm: str | None = None
    period: str | None = None
    decimal: str | None = None  # of the training file
    dropped_labels: tuple[str, ...] = ()  # outcomes that count as none, such as "current"
    weight: str | None = None
    amount_unit: str = ""  # as the training file stated it apart from its headers

    @cached_property
    def names(self) -> list[str]:
        return [predictor.name for predictor in self.predictors]

    @cached_property
    def category_counts(self) -> Ints:
        counts = [len(p.levels) if p.kind == "categorical" else 0 for p in self.predictors]
        return np.array(counts, np.int32)

    def encode(self, table: Table, skip_bad_rows: bool = False, advice: Text = _FIX) -> Encoded:
        """Match columns by name and read them by the model's kinds, noting each doubtful cell."""
        for unit in stated_units(table) if self.amount_unit else ():
            if differ(unit, self.amount_unit):
                raise LendwoodError(
                    "schema.other_unit", name=table.name, unit=unit, own=self.amount_unit
                )
        columns = match_columns(self.names, table.frame.columns, table.name)
        columns = [own_column(table.frame, column) for column in columns]
        lines, decimal = [], self.decimal or (table.decimal and table.usual_decimal)
        found: dict[tuple[int, str], Ints] = {}
        for place, (predictor, column) in enumerate(zip(self.predictors, columns, strict=True)):
            if predictor.kind == "numeric":
                values, doubts = _encode_numbers(table, column, predictor, decimal)
            else:
                values, doubts = _encode_levels(table, column, predictor)
            lines.append(values)
            found |= {(place, doubt): rows for doubt, rows in doubts.items() if len(rows)}
        encoded = Encoded(self.names, as_matrix(lines), found)
        # A typo is worth stopping for. A firm that has only words, such as "pending", is not.
        typos = {
            columns[place]: rows[~encoded.without_figures[rows]]
            for (place, doubt), rows in found.items()
            if doubt == UNREADABLE and not skip_bad_rows
        }
        if any(map(len, typos.values())):
            raise _typos_error(table, typos, advice)
        return encoded

    def encode_record(self, record: Mapping[str, Any]) -> Encoded:
        """`encode` for one applicant, many times faster where the cells are plain."""
        keys = match_columns(self.names, [str(key) for key in record], _APPLICANT)
        values, doubts = [], {}
        for place, (predictor, key) in enumerate(zip(self.predictors, keys, strict=True)):
            cell: Any = ... if key in RESULT_COLUMNS else record.get(key, ...)
            if cell is None or (type(cell) is str and not cell):
                value, doubt = math.nan, MISSING
            elif predictor.kind == "numeric" and _is_plain_number(cell):
                value, (low, high) = float(cell), predictor.far_range or _ANY_NUMBER
                doubt = "" if low <= value <= high or value in predictor.special else OUT_OF_RANGE
            elif predictor.kind != "numeric" and type(cell) in (str, int, bool):
                value = predictor.code(str(cell).strip())
                doubt = UNSEEN_CATEGORY if value == UNSEEN else MISSING if value != value else ""
                value = math.nan if doubt else value
                doubt = OUT_OF_RANGE if value > (predictor.far_range or _ANY_NUMBER)[1] else doubt
            else:
                table = read_frame({key: [record[key]] for key in record}, ReadOptions())
                return self.encode(table, advice="")
            values.append(value)
            if doubt:
                doubts[place, doubt] = _FIRST_ROW
        return Encoded(self.names, np.array([values]), doubts)

    def outcomes(self, table: Table, target: str | None = None) -> Outcomes | None:
        """The outcomes of new data, or None if it has no target column."""
        column = find_column(table, target or self.target)
        if column is None:
            return None
        labels = self.risky_labels, self.non_risky_labels, self.dropped_labels
        return read_outcomes(table, column, *labels)


def as_matrix(columns: list[Floats]) -> Floats:
    """Rows × columns in C order. polars transposes several times faster than NumPy."""
    frame = pl.DataFrame({str(index): values for index, values in enumerate(columns)})
    return frame.to_numpy(order="c", writable=True)


def _typos_error(table: Table, typos: dict[str, Ints], advice: Text) -> LendwoodError:
    """All at once, so that one round of corrections will do."""
    cells = [(int(row), column) for column, rows in typos.items() for row in rows[:_MOST_TYPOS]]
    (row, column), *others = sorted(cells, key=lambda cell: cell[0])[:_MOST_TYPOS]
    lines = [
        Message("schema.typo", place=table.place(row), column=name, cell=table.frame[name][row])
        for row, name in others
    ]
    if others:
        count = sum(map(len, typos.values())) - 1
        more = Message("report.shown", shown=len(lines), count=count) if count > len(lines) else ""
        advice = Message("schema.typos", advice=advice, count=count, more=more, lines=lines)
    return unreadable_error(table, column, row, advice)


def _is_plain_number(cell: object) -> bool:
    if isinstance(cell, str):
        return _PLAIN_NUMERAL.fullmatch(cell) is not None
    return isinstance(cell, int | float) and abs(cell) < 1e300


def _encode_numbers(
    table: Table, column: str, predictor: Predictor, decimal: str | None
) -> tuple[Floats, dict[str, Ints]]:
    numbers = parse_numbers(table, column, decimal)
    values, unreadable = numbers.values, numbers.unreadable
    if len(unreadable):  # TRUE is 1 in a CSV, as it is in a sheet
        texts = read_texts(table, column).gather(unreadable).str.to_lowercase()
        values = values.copy()
        values[unreadable] = texts.replace_strict(TRUTH, default=np.nan).to_numpy()
        unreadable = unreadable[np.isnan(values[unreadable])]
    is_missing = np.isnan(values)
    is_missing[numbers.infinite] = is_missing[unreadable] = False
    low, high = predictor.far_range or _ANY_NUMBER
    far = np.flatnonzero((values < low) | (values > high))
    return values, {
        MISSING: np.flatnonzero(is_missing),
        INFINITE: numbers.infinite,
        OUT_OF_RANGE: far[~np.isin(values[far], predictor.special)],
        UNREADABLE: unreadable,
    }


def _encode_levels(
    table: Table, column: str, predictor: Predictor
) -> tuple[Floats, dict[str, Ints]]:
    spellings, positions = read_distinct(table, column)
    codes = np.array([*map(predictor.code, spellings), np.nan])[positions]
    unseen, missing = np.flatnonzero(codes == UNSEEN), np.flatnonzero(np.isnan(codes))
    codes[unseen] = np.nan
    far = np.flatnonzero(codes > (predictor.far_range or _ANY_NUMBER)[1])
    return codes, {UNSEEN_CATEGORY: unseen, MISSING: missing, OUT_OF_RANGE: far}
