"""What a model knows of its columns, and how new rows become its input."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.labels import Outcomes, read_outcomes
from lendwood.schema.names import find_column, match_columns
from lendwood.schema.numbers import parse_numbers, unreadable_error
from lendwood.schema.predictor import UNSEEN, Predictor
from lendwood.schema.texts import read_distinct
from lendwood.tables.frames import read_frame
from lendwood.tables.table import Table
from lendwood.wording.messages import Message
from lendwood.wording.words import Words

# The doubts about a cell. Each is a key of flags.toml.
MISSING, INFINITE, UNSEEN_CATEGORY = "missing", "infinite", "unseen"
OUT_OF_RANGE, UNREADABLE = "far", "unreadable"
_APPLICANT = Message("schema.applicant")
_PLAIN_NUMERAL = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")


class Encoded(NamedTuple):
    values: Floats  # rows × predictors
    doubts: dict[tuple[str, str], Ints]  # for a column and a doubt, the rows that have it
    bad: Bools  # rows with an unreadable cell, which must get no PD

    def flags(self, t: Words) -> pl.Series:
        """One text for each row, such as "R1: missing; sector: unseen category", or ""."""
        flags = pl.Series("flags", [""]).new_from_index(0, len(self.values))
        if not self.doubts:
            return flags
        texts = pl.Series([flag_text(t, [doubt]) for doubt in self.doubts])
        which = np.repeat(np.arange(len(texts)), list(map(len, self.doubts.values())))
        rows = np.concatenate(list(self.doubts.values()), dtype=np.int64)
        pairs = pl.DataFrame({"row": rows, "flag": texts.gather(which)})
        joined = pairs.group_by("row").agg(pl.col("flag").str.join("; ")).sort("row")
        return flags.scatter(joined["row"], joined["flag"])


class EncodedRecord(NamedTuple):
    values: Floats  # 1 × predictors
    doubts: dict[str, str]  # by column


@dataclass(frozen=True)
class Schema:
    """A model's columns. It is stored in the model file, and holds no firm's rows or ids."""

    predictors: tuple[Predictor, ...]
    target: str
    risky_labels: tuple[str, ...]
    non_risky_labels: tuple[str, ...]
    firm: str | None = None
    period: str | None = None
    decimal: str | None = None  # of the training file, for files that leave theirs open

    @cached_property
    def names(self) -> list[str]:
        return [predictor.name for predictor in self.predictors]

    @cached_property
    def category_counts(self) -> Ints:
        counts = [len(p.levels) if p.kind == "categorical" else 0 for p in self.predictors]
        return np.array(counts, np.int32)

    def encode(self, table: Table, skip_bad_rows: bool = False) -> Encoded:
        """Match columns by name and read them by the model's kinds, flagging each doubtful cell."""
        columns = match_columns(self.names, table.frame.columns, table.name)
        bad = np.zeros(len(table), bool)
        encoded = []
        found: dict[tuple[str, str], Ints] = {}
        for predictor, column in zip(self.predictors, columns, strict=True):
            if predictor.kind == "numeric":
                values, doubts = _encode_numbers(table, column, predictor, self.decimal)
            else:
                values, doubts = _encode_levels(table, column, predictor)
            if UNREADABLE in doubts and len(unreadable := doubts[UNREADABLE]):
                if not skip_bad_rows:
                    advice = Message("schema.fix_or_skip")
                    raise unreadable_error(table, column, unreadable[0], advice)
                bad[unreadable] = True
            encoded.append(values)
            found |= {(predictor.name, doubt): at for doubt, at in doubts.items() if len(at)}
        return Encoded(as_matrix(encoded), found, bad)

    def encode_record(self, record: Mapping[str, Any]) -> EncodedRecord:
        """`encode` for one applicant, many times faster where the cells are plain."""
        keys = match_columns(self.names, [str(key) for key in record], _APPLICANT)
        values, doubts = [], {}
        for predictor, key in zip(self.predictors, keys, strict=True):
            cell = record.get(key, ...)
            doubt = None
            if (
                cell is None
                or (isinstance(cell, str) and not cell)
                or (isinstance(cell, float) and cell != cell)
            ):
                value = math.nan
            elif predictor.kind == "numeric" and _is_plain_number(cell):
                value = float(cell)
                if (
                    predictor.far_range
                    and not predictor.far_range[0] <= value <= predictor.far_range[1]
                ):
                    doubt = OUT_OF_RANGE
            elif predictor.kind != "numeric" and type(cell) in (str, int, bool):
                value = predictor.code(str(cell).strip())
                if value == UNSEEN:
                    value, doubt = math.nan, UNSEEN_CATEGORY
            else:
                table = read_frame({key: [record[key]] for key in record}, ReadOptions())
                encoded = self.encode(table)
                return EncodedRecord(encoded.values, dict(list(encoded.doubts)))
            if value != value and not doubt and not predictor.had_blanks:
                doubt = MISSING
            values.append(value)
            if doubt:
                doubts[predictor.name] = doubt
        return EncodedRecord(np.array([values]), doubts)

    def outcomes(self, table: Table, target: str | None = None) -> Outcomes | None:
        """The outcomes of new data, or None if it has no target column."""
        column = find_column(table, target or self.target)
        if column is None:
            return None
        return read_outcomes(table, column, self.risky_labels, self.non_risky_labels)


def as_matrix(columns: list[Floats]) -> Floats:
    """Rows × columns in C order. polars transposes several times faster than NumPy."""
    frame = pl.DataFrame({str(index): values for index, values in enumerate(columns)})
    return frame.to_numpy(order="c", writable=True)


def _is_plain_number(cell: object) -> bool:
    if isinstance(cell, str):
        return _PLAIN_NUMERAL.fullmatch(cell) is not None
    return isinstance(cell, int | float) and abs(cell) < 1e300


def flag_text(t: Words, doubts: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{column}: {t(f'flags.{doubt}')}" for column, doubt in doubts)


def _encode_numbers(
    table: Table, column: str, predictor: Predictor, usual_decimal: str | None
) -> tuple[Floats, dict[str, Ints]]:
    numbers = parse_numbers(table, column, usual_decimal)
    missing = numbers.marked
    if not predictor.had_blanks:
        is_missing = np.isnan(numbers.values)
        is_missing[numbers.infinite] = is_missing[numbers.unreadable] = False
        missing = np.flatnonzero(is_missing)
    low, high = predictor.far_range or (-math.inf, math.inf)
    return numbers.values, {
        MISSING: missing,
        INFINITE: numbers.infinite,
        OUT_OF_RANGE: np.flatnonzero((numbers.values < low) | (numbers.values > high)),
        UNREADABLE: numbers.unreadable,
    }


def _encode_levels(
    table: Table, column: str, predictor: Predictor
) -> tuple[Floats, dict[str, Ints]]:
    spellings, positions = read_distinct(table, column)
    codes = np.array([*map(predictor.code, spellings), np.nan])[positions]
    doubts: dict[str, Ints] = {UNSEEN_CATEGORY: np.flatnonzero(codes == UNSEEN)}
    if not predictor.had_blanks:
        doubts[MISSING] = np.flatnonzero(np.isnan(codes))
    codes[doubts[UNSEEN_CATEGORY]] = np.nan
    return codes, doubts
