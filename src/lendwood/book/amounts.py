"""A loan table's amounts, all in the unit and currency of its exposures."""

import numpy as np
import polars as pl

from lendwood.book.cells import NONE
from lendwood.schema.currencies import currencies_of
from lendwood.schema.fields import FieldTable
from lendwood.schema.texts import read_texts
from lendwood.schema.units import name_of_unit, unit_of
from lendwood.wording.messages import LendwoodError, Message

_FAR_APART = 1000  # times, between the usual loans of two files
_LARGEST = 1e30  # far above any book, and far below where sums would overflow


def amounts(columns: FieldTable, field: str, like: FieldTable | None = None) -> pl.Series:
    """In the unit of the exposures of `like`, or else its own."""
    like = like or columns
    values = columns.amounts(field, like.unit("exposure"))
    if field not in columns:
        return values
    problem = Message("book.not_an_exposure" if field == "exposure" else "book.not_an_amount")
    columns.refuse(field, ~values.is_between(0, _LARGEST), problem)
    _check_currency(columns, field, values, like)
    _check_unstated_unit(columns, field, values, like)
    if field == "receivables" and values.has_nulls():
        is_none = read_texts(columns.table, columns.headers[field]).str.contains(NONE)
        return values.set(is_none.fill_null(False), 0)
    return values


def unit_of_amounts(columns: FieldTable) -> str:
    """As a cell would state it, or nothing for plain yuan."""
    currency = next(
        (each.first(ignore_nulls=True) for each in currencies_of(columns, ["exposure"])), None
    )
    words = name_of_unit(columns.unit("exposure") or 1), str(currency or "").replace("CNY", "")
    return " ".join(word for word in words if word and unit_of(word))


def _check_currency(columns: FieldTable, field: str, values: pl.Series, like: FieldTable) -> None:
    for stated in currencies_of(columns, [field]):
        first = next(currencies_of(like, ["exposure"]), stated).first(ignore_nulls=True)
        differs = (stated != first) & values.is_not_null()
        other = stated.filter(differs).first()
        columns.refuse(field, differs, Message("book.two_currencies", other=other, first=first))


def _check_unstated_unit(
    columns: FieldTable, field: str, values: pl.Series, like: FieldTable
) -> None:
    """Beside a column in 万元, one that says nothing may be in 元 or in 万元. Their sizes show if
    it was taken the wrong way."""
    own, base = columns.unit(field), like.unit("exposure")
    size, is_other_file = own or base or 1, like is not columns
    if (own and base) or (size == 1 and not is_other_file):
        return
    ours, theirs = (
        each.filter(each > 0).to_numpy() for each in (values, like.amounts("exposure", base))
    )
    ratio = np.median(ours) / np.median(theirs) if len(ours) and len(theirs) else 1
    if (size > 1 and ratio > size**0.5) or (is_other_file and max(ratio, 1 / ratio) > _FAR_APART):
        both = [(columns, field), (like, "exposure")]
        (silent, its), (stating, other) = both if own is None else both[::-1]
        raise LendwoodError(
            "book.unstated_unit",
            name=silent.table.name,
            column=silent.headers[its],
            other=stating.headers[other],
        )
