"""The currency that a table states for each of its amounts."""

import re
from collections.abc import Callable, Iterable, Iterator

import polars as pl

from lendwood.schema.fields import FieldTable
from lendwood.schema.names import name_key
from lendwood.schema.table_units import units_about
from lendwood.schema.texts import is_missing, read_texts
from lendwood.schema.units import MONEY, currency_in, label_key, stated_currency, unit_of

_CONVERTED = re.compile(
    r"(?i)本位?币|折[算合]|(base|local|home).?currency|functional|converted|lcy"
)
_ISO_NUMBERS = {"156": "CNY", "840": "USD", "344": "HKD", "901": "TWD"}
_ISO_NUMBERS |= {"978": "EUR", "826": "GBP", "392": "JPY"}
_SAMPLE = 200


def currencies_of(columns: FieldTable, fields: Iterable[str]) -> Iterator[pl.Series]:
    """For each field that has any: as its header says, or else its row, cell or the lines about."""
    table, listing = columns.table, _columns_of_currencies(columns)
    lines = [f"({words})" for words in units_about(table)]
    units = [_read(each.texts("unit"), _of_a_cell) for each in columns.each_header("unit")]
    for field in (field for field in fields if field in columns):
        header = columns.headers[field]
        if named := currency_in(header):
            yield pl.repeat(named, len(table), eager=True).alias(field)
            continue
        stated = []
        if not _CONVERTED.search(header) and (column := _column_for(columns, header, listing)):
            stated.append(_read(read_texts(table, column), _of_a_code))
        if table.frame[header].dtype == pl.String:
            stated.append(_read(table.frame[header].str.extract(f"(?i)({MONEY}|￥)"), currency_in))
        about = stated_currency(" ".join([header, *lines]))
        stated += [*units, *([pl.repeat(about, len(table), eager=True)] if about else [])]
        if any(each.count() for each in stated):
            yield pl.select(pl.coalesce(stated).alias(field)).to_series()


def _columns_of_currencies(columns: FieldTable) -> list[str]:
    """Those named so, and then any other that holds nothing else, the most varied first."""
    frame, named = columns.table.frame, columns.candidates.get("currency", [])
    others = [
        cells.name
        for cells in frame.select(pl.col(pl.String)).head(_SAMPLE)
        if cells.count() and all(currency_in(x) and unit_of(x) for x in cells.drop_nulls())
    ]
    return [*named, *sorted(others, key=lambda name: -frame[name].n_unique())]


def _column_for(columns: FieldTable, header: str, listing: list[str]) -> str | None:
    """应收账款币种 is that of 应收账款, and of no other amount."""

    def is_of(name: str, amount: str) -> bool:
        return name != amount and name_key(name).startswith(label_key(amount))

    amounts = [each for field, each in columns.headers.items() if field != "currency"]
    own = [name for name in listing if is_of(name, header)]
    shared = (name for name in listing if not any(is_of(name, each) for each in amounts))
    return own[0] if own else next(shared, None)


def _of_a_cell(text: str) -> str | None:
    return stated_currency(f"({text})") if unit_of(text) else None


def _of_a_code(text: str) -> str | None:
    known = currency_in(text) or _of_a_cell(text) or _ISO_NUMBERS.get(text)
    return None if is_missing(text) else known or text.upper()


def _read(texts: pl.Series, meaning: Callable[[str], str | None]) -> pl.Series:
    known = {text: meaning(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(known, default=None, return_dtype=pl.String) if known else texts
