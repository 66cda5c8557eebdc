"""Arrays and data frames as the methods want them: numbers, category codes and NaN."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import check_array

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats
from lendwood.tables.numerals import is_numeral
from lendwood.wording.messages import LendwoodError

_NUMBERS_PER_WORD = 100  # distinct ones; a scheme of codes has fewer
_CELLS_AT_ONCE = 2_000_000

Levels = tuple[str, ...] | None  # a column's categories; None if it is numeric


def as_columns(X: Any) -> list[Any] | Floats:
    """A float array if all columns are numeric, else a list of columns."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame) and min(frame.shape) > 0:
        # pandas keeps plain floats as one array, which need not be copied.
        is_plain = frame.implementation.is_pandas() and (X.dtypes == np.float64).all()
        return np.asarray(X) if is_plain else list(frame.iter_columns())
    mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US"
    array = check_array(X, dtype=object if mixed else None, ensure_all_finite=False)
    return list(array.T) if array.dtype.kind in "OUS" else array.astype(np.float64, copy=False)


def find_levels(columns: list[Any] | Floats) -> list[Levels]:
    if isinstance(columns, np.ndarray):
        return [None] * columns.shape[1]
    return [_levels(column) for column in columns]


def encode(columns: list[Any] | Floats, levels: Sequence[Levels]) -> Floats:
    """An infinite number and an unseen category both count as missing."""
    if isinstance(columns, np.ndarray) and not any(levels):
        parts = np.array_split(columns.ravel("K"), 1 + columns.size // _CELLS_AT_ONCE)
        has_infinite = any(parallel.run(lambda part: np.isinf(part).any(), parts))
        return np.where(np.isinf(columns), np.nan, columns) if has_infinite else columns
    given = columns.T if isinstance(columns, np.ndarray) else columns
    lines = np.empty((len(levels), len(given[0])))

    def fill(start: int, stop: int) -> None:
        for place in range(start, stop):
            lines[place] = _numbers(given[place], levels[place])
            lines[place, np.isinf(lines[place])] = np.nan

    parallel.run_blocks(fill, len(lines), smallest=1 + 200_000 // lines.shape[1])
    return lines.T


def _is_numeric(column: Any) -> bool:
    if isinstance(column, nw.Series):
        return column.dtype.is_numeric() or column.dtype == nw.Boolean
    return bool(column.dtype.kind == "f")


def _cells(column: Any) -> list[Any]:
    if isinstance(column, nw.Series):
        blanks = column.is_null().to_list()
        return [None if blank else x for x, blank in zip(column.to_list(), blanks, strict=True)]
    return [None if isinstance(x, Real) and x != x else x for x in column.tolist()]


def _distinct(column: Any) -> tuple[list[Any], Any]:
    """Cells, few if the frame's library can find them, and each row's place there; -1 if blank."""
    if isinstance(column, nw.Series) and column.dtype in (nw.String, nw.Categorical, nw.Enum):
        if column.implementation.is_pandas():
            places, cells = column.to_native().factorize()
            return list(cells), places
        texts = column.cast(nw.String)
        cells = texts.drop_nulls().unique().to_list()
        if cells:
            places = texts.replace_strict(cells, list(range(len(cells))), return_dtype=nw.Int64)
            return cells, places.fill_null(-1).to_numpy()
    return _cells(column), slice(-1)


def _text(cell: Any) -> str:
    """A column of codes turns to floats when one is missing, so 1.0 must be the category 1."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _levels(column: Any) -> Levels:
    if _is_numeric(column):
        return None
    if isinstance(column, nw.Series):
        if column.dtype.is_temporal():
            raise LendwoodError("methods.dates", column=column.name)
        # Declared categories keep their order and count even if unused, as in WEKA.
        if isinstance(column.dtype, nw.Enum):
            return tuple(map(_text, column.dtype.categories))
        if column.dtype == nw.Categorical:
            if column.implementation.is_pandas_like():
                return tuple(map(_text, column.to_native().cat.categories)) or None
            return tuple(sorted(_distinct(column)[0])) or None
    cells = [cell for cell in _distinct(column)[0] if cell is not None]
    if any(isinstance(cell, str | bytes) for cell in cells):
        levels = tuple(sorted(set(map(_text, cells))))
        _refuse_stray_text(levels)
        return levels
    return None


def _refuse_stray_text(levels: Sequence[str]) -> None:
    """One `--` would turn a column of amounts into categories that each hold a single row."""
    words = [level for level in levels if not is_numeral(level)]
    if words and len(levels) > _NUMBERS_PER_WORD * len(words):
        raise LendwoodError("methods.stray_text", words=words)


def _numbers(column: Any, levels: Levels) -> Floats:
    if levels:
        codes = {level: code for code, level in enumerate(levels)}
        cells, places = _distinct(column)
        found = [np.nan if x is None else codes.get(_text(x), np.nan) for x in cells]
        return np.asarray(np.array([*found, np.nan])[places])
    if isinstance(column, nw.Series) and _is_numeric(column):
        return np.asarray(column.cast(nw.Float64).to_numpy(), np.float64)
    return np.array([np.nan if cell is None else float(cell) for cell in _cells(column)])
