"""Columns read as text: ids exactly as they are, and categories blind to how they were typed."""

import re
import unicodedata

import numpy as np
import polars as pl

from lendwood.errors import LendwoodError
from lendwood.runtime.arrays import Ints
from lendwood.tables.numerals import MISSING_MARKS
from lendwood.tables.table import Table

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff")) | dict.fromkeys(map(ord, "−–‐"), "-")
_PADDED_NUMBER = re.compile(r"(-?)0*([0-9]+?)(?:[.,]0*|[.,]([0-9]*[1-9])0*)?")


def read_texts(table: Table, column: str) -> pl.Series:
    """A column as text without surrounding space, null where blank. 002415 keeps its zeros."""
    cells = table.frame.get_column(column)
    if cells.dtype.is_float():
        texts = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        raise LendwoodError(
            f"{table.name}: column {column!r} holds {cells.dtype}, not plain values."
        )
    else:
        texts = cells.cast(pl.String).str.strip_chars()
    return texts.replace("", None)


def distinct(texts: pl.Series) -> tuple[list[str], Ints]:
    """The different texts, first seen first, and each row's position among them (-1 for null).

    Indexing a list of one result for each text, plus one for null, then gives a result by row.
    """
    found = texts.drop_nulls().unique(maintain_order=True)
    positions = texts.cast(pl.Enum(found)).to_physical().cast(pl.Int64).fill_null(-1)
    return found.to_list(), np.asarray(positions.to_numpy())


def category_key(text: str) -> str:
    """What spellings of one category share: `Bad ` and `bad`, `1.0` and `1`."""
    key = " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).casefold().split())
    if len(key) < 30 and (number := _PADDED_NUMBER.fullmatch(key)):
        return number[1] + number[2] + (f".{number[3]}" if number[3] else "")
    return key


def is_missing(text: str) -> bool:
    return category_key(text) in MISSING_MARKS
