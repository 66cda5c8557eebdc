"""What a model knows of its columns, and how new rows become its input."""

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.labels import Outcomes, read_outcomes
from lendwood.schema.names import find_column, match_columns
from lendwood.schema.numbers import parse_numbers, unreadable_error
from lendwood.schema.predictor import KINDS, UNSEEN, Predictor
from lendwood.schema.texts import read_distinct
from lendwood.tables.frames import read_frame
from lendwood.tables.table import ReadOptions, Table
from lendwood.wording.errors import LendwoodError

__all__ = ["Encoded", "EncodedRecord", "Predictor", "Schema"]

MISSING = "missing"
INFINITE = "infinite"
UNSEEN_CATEGORY = "unseen category"
OUT_OF_RANGE = "far out of range"
UNREADABLE = "unreadable"
_PLAIN_NUMERAL = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")


class Encoded(NamedTuple):
    values: Floats  # rows × predictors
    flags: pl.Series  # such as "R1: missing; sector: unseen category", or ""
    bad: Bools  # rows with an unreadable cell, which must get no PD


class EncodedRecord(NamedTuple):
    values: Floats  # 1 × predictors
    flags: str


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
        flagged_rows: list[Ints] = []
        encoded, flag_texts = [], []
        for predictor, column in zip(self.predictors, columns, strict=True):
            if predictor.kind == "numeric":
                values, doubts = _encode_numbers(table, column, predictor, self.decimal)
            else:
                values, doubts = _encode_levels(table, column, predictor)
            if UNREADABLE in doubts and len(unreadable := doubts[UNREADABLE]):
                if not skip_bad_rows:
                    advice = "Correct the cell, or pass over such rows with --skip-bad-rows."
                    raise unreadable_error(table, column, unreadable[0], advice)
                bad[unreadable] = True
            encoded.append(values)
            flagged_rows += doubts.values()
            flag_texts += [_flag(predictor, doubt) for doubt in doubts]
        return Encoded(as_matrix(encoded), _join_flags(len(table), flagged_rows, flag_texts), bad)

    def encode_record(self, record: Mapping[str, Any]) -> EncodedRecord:
        """`encode` for one applicant, many times faster where the cells are plain."""
        keys = match_columns(self.names, [str(key) for key in record], "The applicant")
        values, flags = [], []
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
                return EncodedRecord(encoded.values, encoded.flags.item())
            if value != value and not doubt and not predictor.had_blanks:
                doubt = MISSING
            values.append(value)
            if doubt:
                flags.append(_flag(predictor, doubt))
        return EncodedRecord(np.array([values]), "; ".join(flags))

    def outcomes(self, table: Table, target: str | None = None) -> Outcomes | None:
        """The outcomes of new data, or None if it has no target column."""
        column = find_column(table, target or self.target)
        if column is None:
            return None
        return read_outcomes(table, column, self.risky_labels, self.non_risky_labels)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, document: Any) -> "Schema":
        try:
            fields = _with_tuples(document)
            predictors = tuple(Predictor(**_with_tuples(entry)) for entry in fields["predictors"])
            schema = replace(cls(**fields), predictors=predictors)
            if schema._is_sound():
                return schema
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            pass
        raise LendwoodError("The model's description of its columns is damaged.")

    def _is_sound(self) -> bool:
        texts = (self.target, self.firm or "", self.period or "", *self.names)
        return (
            all(isinstance(text, str) for text in texts + self.risky_labels + self.non_risky_labels)
            and 0 < len(self.names) == len(set(self.names))
            and self.decimal in (None, ".", ",")
            and all(map(_is_sound_predictor, self.predictors))
        )


def as_matrix(columns: list[Floats]) -> Floats:
    """Rows × columns in C order. polars transposes several times faster than NumPy."""
    frame = pl.DataFrame({str(index): values for index, values in enumerate(columns)})
    return frame.to_numpy(order="c", writable=True)


def _is_plain_number(cell: object) -> bool:
    if isinstance(cell, str):
        return _PLAIN_NUMERAL.fullmatch(cell) is not None
    return isinstance(cell, int | float) and abs(cell) < 1e300


def _flag(predictor: Predictor, doubt: str) -> str:
    return f"{predictor.name}: {doubt}"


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


def _join_flags(row_count: int, flagged_rows: list[Ints], texts: list[str]) -> pl.Series:
    """One text for each row, from the rows that each flag applies to."""
    flags = pl.Series("flags", [""]).new_from_index(0, row_count)
    counts = [len(rows) for rows in flagged_rows]
    if not any(counts):
        return flags
    pairs = pl.DataFrame(
        {
            "row": np.concatenate(flagged_rows, dtype=np.int64),
            "flag": pl.Series(texts).gather(np.repeat(np.arange(len(texts)), counts)),
        }
    )
    joined = pairs.group_by("row").agg(pl.col("flag").str.join("; ")).sort("row")
    return flags.scatter(joined["row"], joined["flag"])


def _with_tuples(document: Any) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in document.items()}


def _is_sound_predictor(predictor: Predictor) -> bool:
    ranges = [pair for pair in (predictor.usual_range, predictor.far_range) if pair is not None]
    levels = predictor.levels
    return (
        predictor.kind in KINDS
        and isinstance(levels, tuple)
        and all(isinstance(level, str) for level in levels)
        and len(set(levels)) == len(levels)
        and (predictor.kind == "numeric") == (not levels)
        and isinstance(predictor.had_blanks, bool)
        and math.isfinite(predictor.typical)
        and (not levels or predictor.typical in range(len(levels)))
        and all(math.isfinite(low) and math.isfinite(high) and low <= high for low, high in ranges)
    )
