"""Columns read as text: ids exactly as they are, and categories blind to how they were typed."""

import re
import unicodedata

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Ints
from lendwood.tables.numerals import MISSING_MARKS
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff")) | dict.fromkeys(map(ord, "−–‐"), "-")
_PADDED_NUMBER = re.compile(r"(-?)0*([0-9]+?)(?!,[0-9]{3}$)(?:[.,]0*|[.,]([0-9]*[1-9])0*)?")


def read_texts(table: Table, column: str) -> pl.Series:
    """A column as text without surrounding space, null where blank. 002415 keeps its zeros."""
    return _as_texts(_plain_cells(table, column))


def read_distinct(table: Table, column: str) -> tuple[pl.Series, Ints]:
    """The different texts of a column, first seen first, and each row's position among them.

    A blank row has -1. So a list of one result for each text, and a last one for blanks, can be
    indexed by the positions, and slow work is done once for each text, not for each row.
    """
    cells = _plain_cells(table, column)
    raw, positions = distinct(cells if cells.dtype.is_integer() else cells.cast(pl.String))
    texts = _as_texts(raw.cast(cells.dtype) if cells.dtype.is_float() else raw)
    return (raw, positions) if texts.equals(raw) else merged(texts, positions)


def merged(texts: pl.Series, positions: Ints) -> tuple[pl.Series, Ints]:
    """The result of `read_distinct` made whole again, after some texts became equal or null."""
    found, moved = distinct(texts)
    return found, np.append(moved, -1)[positions]


def distinct(cells: pl.Series) -> tuple[pl.Series, Ints]:
    found = cells.drop_nulls().unique(maintain_order=True)
    if cells.dtype == pl.String:
        # As a query, the cast runs on all cores.
        coded = cells.to_frame().lazy().select(pl.first().cast(pl.Enum(found)).to_physical())
        codes = coded.collect().to_series().cast(pl.Int64)
    else:
        codes = cells.replace_strict(
            found, np.arange(len(found)), default=None, return_dtype=pl.Int64
        )
    return found.cast(pl.String), codes.fill_null(-1).to_numpy()


def _plain_cells(table: Table, column: str) -> pl.Series:
    cells = table.frame.get_column(column)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        raise LendwoodError("schema.nested", name=table.name, column=column, kind=cells.dtype)
    return cells


def _as_texts(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def category_key(text: str) -> str:
    """What spellings of one category share: `Bad ` and `bad`, `1.0` and `1`."""
    key = " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).casefold().split())
    if len(key) < 30 and (number := _PADDED_NUMBER.fullmatch(key)):
        return number[1] + number[2] + (f".{number[3]}" if number[3] else "")
    return key


def is_missing(text: str) -> bool:
    return category_key(text) in MISSING_MARKS
