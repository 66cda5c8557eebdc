"""Whether a column is a predictor, and of which kind."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.names import is_code_name, is_firm_name, is_unnamed, name_key
from lendwood.schema.numbers import parse_numbers, unreadable_error
from lendwood.schema.periods import holds_periods
from lendwood.schema.predictor import UNSEEN, Predictor
from lendwood.schema.ratings import RATINGS, UNRATED, as_rating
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
    **dict.fromkeys(("core", "coreid", "corename", "coreenterprise", "核心企业"), IDENTIFIER),
    **dict.fromkeys(("flags", "remark", "remarks", "comment", "comments"), NOTES),
    **dict.fromkeys(("note", "notes", "memo", "备注", "说明"), NOTES),
}
_NUMBER_NAME = re.compile(r"(?i)[\W_](no\.?|nr|num|number)$")
_GROUP_NAME = re.compile(r"(?i)industr|sector|region|city|branch|product|post|zip|行业|地区|城市")
_SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Column:
    predictor: Predictor
    values: Floats
    marked: int = 0  # cells read as missing that were infinite, or marks such as N/A


def guess_column(table: Table, name: str, firm_count: int) -> Column | Message:
    """The column as a predictor, or why it is none. With no firm column, each row is a firm."""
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
        return _guess_from_numbers(table, numeric_column(table, name), firm_count)
    if cells.dtype == pl.String and table.format != "ARFF" and _holds_numbers(cells):
        if is_code_name(name) or _holds_codes(cells):
            numbers = parse_numbers(table, name)
            if len(numbers.unreadable) or _are_whole(numbers.values):
                return _guess_from_texts(table, name, firm_count)
        return _guess_from_numbers(table, numeric_column(table, name), firm_count)
    return _guess_from_texts(table, name, firm_count)


def declared_column(table: Table, name: str) -> Column:
    """The column as WEKA would take it, with its categories in the file's order."""
    cells = table.frame.get_column(name)
    if isinstance(cells.dtype, pl.Date | pl.Datetime):
        return Column(Predictor(name, "numeric"), cells.dt.epoch("ms").cast(pl.Float64).to_numpy())
    is_text = cells.dtype == pl.String and table.format != "ARFF"
    if cells.dtype.is_numeric() or cells.dtype == pl.Null or (is_text and _holds_numbers(cells)):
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


def _holds_numbers(cells: pl.Series) -> bool:
    """Whether most cells, or most of the different values, are numbers. The rest are typos."""
    sample = _sample(cells)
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


def _are_whole(values: Floats) -> bool:
    return all(
        not (part != np.floor(part))[~np.isnan(part)].any() for part in (values[:99], values)
    )


def _guess_from_numbers(table: Table, column: Column, firm_count: int) -> Column | Message:
    name, values = column.predictor.name, column.values
    if not _are_whole(values):
        return column
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return EMPTY
    if is_code_name(name) and table.format != "ARFF":
        return _guess_from_texts(table, name, firm_count)
    if known.min() > 19_000_000 and known.max() < 22_000_000 and holds_periods(table, name):
        return DATES
    return _why_no_amount(table, name, known, firm_count) or column


def _why_no_amount(table: Table, name: str, known: Floats, firm_count: int) -> Message | None:
    """Whether whole numbers count the rows or name them."""
    least, most, rows = float(known.min()), float(known.max()), len(known)
    if least >= 1e15:
        return IDENTIFIER
    if rows < 10 or most - least + 1 < min(rows, firm_count):
        return None
    steps = np.diff(known)
    if steps[0] and (steps == steps[0]).all():
        return COUNTER
    # Amounts this crowded would repeat somewhere, as birthdays do in a class.
    is_crowded = most - least < max(1.5 * rows, rows**2 / 20)
    same_width = least >= 1000 and len(f"{least:.0f}") == len(f"{most:.0f}")
    leads_in_order = same_width and name == table.frame.columns[0] and (steps > 0).all()
    is_long = same_width and least >= 1e8 and least > most / 2
    # `custid` is an id and `unpaid` is not, which the name cannot tell but a fixed width can.
    is_narrow = same_width and name.lower().endswith("id") and least > most / 2
    is_named = is_code_name(name) or _NUMBER_NAME.search(name) or is_narrow
    if not (is_crowded or leads_in_order or is_long or is_named):
        return None
    count = len(np.unique(known))
    if count == rows:
        return COUNTER if is_crowded else IDENTIFIER
    return IDENTIFIER if count == firm_count and (is_long or is_named) else None


def _guess_from_texts(table: Table, name: str, firm_count: int) -> Column | Message:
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
    if not is_declared and not all(map(str.isdigit, keys)) and holds_periods(table, name):
        return DATES
    # A category is shared by several firms. An identifier or a name has one, or hardly more.
    is_named = is_code_name(name) and not _GROUP_NAME.search(name)
    most = min(keys.total() * (0.2 if is_named else 0.5), firm_count * 0.8)
    if len(keys) >= 8 and len(keys) > most:
        return IDENTIFIER
    if is_named and (len(keys) > 100 or (is_firm_name(name) and len(keys) > 2)):
        return IDENTIFIER
    return _categories(table, name, found, positions, in_file_order=False)


def _holds_ratings(name: str, rows_by_key: Counter[str]) -> bool:
    """All ratings, or all but a few typos. Plain A, B, C could be anything, unless named so."""
    ratings = {key: rating for key in rows_by_key if (rating := as_rating(key))}
    odd_rows = sum(rows for key, rows in rows_by_key.items() if key not in {*ratings, *UNRATED})
    if any(len(rating) > 1 for rating in ratings.values()):
        return odd_rows <= max(1, rows_by_key.total() / 100)
    is_named = re.search(r"(?i)rating|grade|评级|等级|^r(9|18)$", name) is not None
    return is_named and bool(ratings) and odd_rows == 0
