"""Whether a column is a predictor, and of which kind."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.groups import first_rows
from lendwood.schema.identifiers import (
    are_codes,
    are_days,
    are_months,
    are_whole,
    count_rows,
    name_rows,
)
from lendwood.schema.names import (
    CORE_NAMES,
    is_amount_name,
    is_code_name,
    is_date_name,
    is_firm_name,
    is_group_name,
    is_rating_name,
    is_unnamed,
    name_key,
)
from lendwood.schema.numbers import parse_numbers, unreadable_error
from lendwood.schema.periods import holds_periods
from lendwood.schema.predictor import UNSEEN, Predictor
from lendwood.schema.ratings import RATINGS, UNRATED, as_rating, grade_order
from lendwood.schema.texts import category_key, is_missing, read_distinct
from lendwood.tables import limits, numerals
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message

# Why a column is left out.
IDENTIFIER, COUNTER, NOTES, EMPTY, DATES, UNNAMED, NESTED, IGNORED = (
    Message(f"schema.left_out.{why}")
    for why in ("identifier", "counter", "notes", "empty", "dates", "unnamed", "nested", "ignored")
)
RESULT = Message("schema.left_out.result")
TOO_MANY = Message("schema.left_out.too_many", limit=limits.CATEGORIES)
_NEVER_PREDICTORS = {
    **dict.fromkeys(("id", "index", "no", "no.", "#", "row", "rownumber", "uuid"), IDENTIFIER),
    **dict.fromkeys(("name", "序号", "编号", "名称", "姓名", "简称"), IDENTIFIER),
    **dict.fromkeys(map(name_key, CORE_NAMES), IDENTIFIER),
    **dict.fromkeys(("flags", "remark", "remarks", "comment", "comments"), NOTES),
    **dict.fromkeys(("note", "notes", "memo", "备注", "说明"), NOTES),
}
_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Column:
    predictor: Predictor
    values: Floats
    marked: int = 0  # cells read as missing that were infinite, or marks such as N/A


def guess_column(table: Table, name: str) -> Column | Message:
    """The column as a predictor, or why it is none."""
    cells = table.frame.get_column(name)
    if cells.null_count() == len(cells):
        return EMPTY
    if name_key(name) in _NEVER_PREDICTORS and not _holds_fractions(cells):
        return _NEVER_PREDICTORS[name_key(name)]
    if is_unnamed(name):
        return UNNAMED
    if cells.dtype.is_temporal():
        return DATES
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return NESTED
    if cells.dtype.is_numeric():
        return _guess_from_numbers(table, numeric_column(table, name))
    if cells.dtype == pl.String and table.format != "ARFF" and holds_numbers(cells):
        if is_code_name(name) or _holds_codes(cells):
            numbers = parse_numbers(table, name)
            if len(numbers.unreadable) or are_whole(numbers.values):
                return _guess_from_texts(table, name)
        return _guess_from_numbers(table, numeric_column(table, name))
    return _guess_from_texts(table, name)


def declared_column(table: Table, name: str) -> Column:
    """The column as WEKA would take it, with its categories in the file's order."""
    cells = table.frame.get_column(name)
    if isinstance(cells.dtype, pl.Date | pl.Datetime):
        return Column(Predictor(name, "numeric"), cells.dt.epoch("ms").cast(pl.Float64).to_numpy())
    is_text = cells.dtype == pl.String and table.format != "ARFF"
    if cells.dtype.is_numeric() or cells.dtype == pl.Null or (is_text and holds_numbers(cells)):
        return numeric_column(table, name)
    if isinstance(cells.dtype, pl.Enum):
        levels = tuple(cells.dtype.categories)
        codes = cells.to_physical().cast(pl.Float64).to_numpy()
        _check_categories(table, name, len(levels))
        return Column(Predictor(name, "categorical", levels), codes)
    return categorical_column(table, name, in_file_order=True)


def numeric_column(table: Table, name: str) -> Column:
    numbers = parse_numbers(table, name)
    if len(numbers.unreadable):
        advice = Message("schema.fix_or_declare")
        raise unreadable_error(table, name, numbers.unreadable[0], advice)
    marked = len(numbers.marked) + len(numbers.infinite)
    return Column(Predictor(name, "numeric"), numbers.values, marked)


def categorical_column(table: Table, name: str, in_file_order: bool = False) -> Column:
    return _categories(table, name, *read_distinct(table, name), in_file_order)


def _categories(
    table: Table, name: str, spellings: pl.Series, positions: Ints, in_file_order: bool
) -> Column:
    """Each category goes by its most common spelling."""
    counts = np.bincount(positions + 1)[1:]
    is_declared = table.format == "ARFF"
    groups: dict[str, Counter[str]] = {}
    for spelling, count in zip(spellings, counts, strict=True):
        if is_declared or not is_missing(spelling):
            key = spelling if is_declared else category_key(spelling)
            groups.setdefault(key, Counter())[unicodedata.normalize("NFC", spelling)] += count
            _check_categories(table, name, len(groups))
    keys = groups if in_file_order else sorted(groups)
    predictor = Predictor(name, "categorical", tuple(groups[k].most_common(1)[0][0] for k in keys))
    return Column(predictor, np.array([*map(predictor.code, spellings), np.nan])[positions])


def ordered_column(table: Table, name: str, levels: tuple[str, ...]) -> Column:
    if len(set(map(category_key, levels))) < len(levels):
        raise LendwoodError("schema.scale_repeats", name=name)
    predictor = Predictor(name, "ordered", levels)
    spellings, positions = read_distinct(table, name)
    ranks = np.array([*map(predictor.code, spellings), np.nan])[positions]
    if (ranks == UNSEEN).any():
        problem = Message("schema.off_scale", levels=levels)
        if levels == RATINGS:
            problem = Message("schema.not_a_rating")
        raise table.cell_error(int(np.argmax(ranks == UNSEEN)), name, problem)
    return Column(predictor, ranks)


def _check_categories(table: Table, name: str, count: int) -> None:
    column = Message("schema.column_of", name=table.name, column=name)
    limits.check(column, count, limits.CATEGORIES, "categories")


def _sample(cells: pl.Series) -> pl.Series:
    filled = cells.drop_nulls()
    return filled.gather(np.arange(0, len(filled), max(1, len(filled) // _SAMPLE_ROWS)))


def holds_numbers(cells: pl.Series) -> bool:
    """Whether most cells, or most of the different values, are numbers. The rest are typos."""
    sample = _sample(cells).cast(pl.String)
    if not sample.cast(pl.Float64, strict=False).has_nulls():
        return True
    sample = numerals.tidy(sample)
    sample = sample.filter(~sample.str.to_lowercase().is_in(numerals.NO_NUMBER_MARKS))
    is_number = numerals.are_numerals(sample) | sample.cast(pl.Float64, strict=False).is_not_null()
    different = sample.filter(is_number).n_unique()
    return 2 * is_number.sum() > len(sample) or 2 * different > sample.n_unique()


def _holds_fractions(cells: pl.Series) -> bool:
    """Tells a price index from a row index."""
    if not (cells.dtype.is_float() or cells.dtype == pl.String):
        return False
    is_fraction = _sample(cells).cast(pl.String).str.contains(numerals.SMALL_FRACTION)
    return 2 * is_fraction.sum() > len(is_fraction)


def _holds_codes(cells: pl.Series) -> bool:
    """Whether some cells are digits that no amount is written in: 002415, or 18 of them."""
    return bool(_sample(cells).str.contains(numerals.CODE).any())


def _guess_from_numbers(table: Table, column: Column) -> Column | Message:
    name, values = column.predictor.name, column.values
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return EMPTY
    is_whole, is_declared = are_whole(known), table.format == "ARFF"
    if is_whole and is_code_name(name) and not is_declared:
        return _guess_from_texts(table, name)
    has_dates = is_whole and known.min() > 19_000_000 and known.max() < 22_000_000
    if is_whole and (why := _why_no_amount(table, name, known)) and not has_dates:
        return why
    if are_months(known):
        return DATES
    if is_amount_name(name) and not is_date_name(name):
        return column
    if are_days(known, name) or (has_dates and holds_periods(table, name)):
        return DATES
    if is_whole and not is_declared and are_codes(known):
        return _guess_from_texts(table, name)
    return column


def _why_no_amount(table: Table, name: str, known: Floats) -> Message | None:
    if is_amount_name(name):
        return None
    if count_rows(known):
        return COUNTER
    return IDENTIFIER if name_rows(known, name, name == table.frame.columns[0]) else None


def names_the_groups(table: Table, column: Column, groups: Ints) -> bool:
    """Whether a column that recurs is an identifier once each firm or set of copies counts once."""
    predictor, firsts = column.predictor, first_rows(groups)
    own = column.values[firsts]
    is_constant = np.mean((own[groups] == column.values) | np.isnan(column.values)) >= 0.9
    if predictor.kind == "categorical":
        fewest = 8 if is_constant else 100
        return len(predictor.levels) > max(fewest - 1, 0.8 * len(firsts)) and not is_group_name(
            predictor.name
        )
    if predictor.levels or not is_constant or not are_whole(own):
        return False
    return _why_no_amount(table, predictor.name, own[~np.isnan(own)]) is not None


def _guess_from_texts(table: Table, name: str) -> Column | Message:
    # The first rows are enough to tell most identifiers.
    found, positions = read_distinct(table.first_values(name, 2 * limits.CATEGORIES), name)
    if len(found) <= limits.CATEGORIES:
        found, positions = read_distinct(table, name)
    if len(found) > limits.CATEGORIES:
        return DATES if holds_periods(table, name) else TOO_MANY
    is_declared = table.format == "ARFF" and table.frame.schema[name] != pl.String
    keys: Counter[str] = Counter()
    for text, count in zip(found, np.bincount(positions + 1)[1:], strict=True):
        if is_declared or not is_missing(text):
            keys[category_key(text)] += count
    if not keys:
        return EMPTY
    if not is_declared and _holds_ratings(name, keys):
        return ordered_column(table, name, RATINGS)
    if not is_declared and is_rating_name(name) and (order := grade_order(keys)):
        spelt = {category_key(text): text for text in reversed(found.to_list())}
        return ordered_column(table, name, tuple(spelt[key] for key in order))
    if not is_declared and not all(map(str.isdigit, keys)) and holds_periods(table, name):
        return DATES
    # A category is shared by several firms. An identifier or a name has one, or hardly more.
    if len(keys) >= 8 and len(keys) > keys.total() * (0.2 if is_code_name(name) else 0.5):
        return IDENTIFIER
    if is_firm_name(name) and len(keys) > 2:
        return IDENTIFIER
    return _categories(table, name, found, positions, in_file_order=False)


def _holds_ratings(name: str, rows_by_key: Counter[str]) -> bool:
    """All ratings, or all but a few typos. Plain A, B, C could be anything, unless named so."""
    ratings = {key: rating for key in rows_by_key if (rating := as_rating(key))}
    odd_rows = sum(rows for key, rows in rows_by_key.items() if key not in {*ratings, *UNRATED})
    # A1, B2 and the like could be anything, so some rating needs two letters or a sign.
    if any(
        len(key) > 1 and not key[1].isdigit() and key not in ("ca", "sd", "rd") for key in ratings
    ):
        return odd_rows <= max(1, rows_by_key.total() / 100)
    return is_rating_name(name) and bool(ratings) and odd_rows == 0
