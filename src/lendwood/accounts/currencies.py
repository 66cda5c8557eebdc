"""The currency that each firm's amounts are said to be in. None is converted."""

from collections.abc import Callable, Iterable

import polars as pl

from lendwood.runtime.arrays import Bools
from lendwood.schema.currencies import currencies_of
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import firm_keys
from lendwood.wording.messages import LendwoodError, Text

_COLUMNS = pl.Schema({"firm": pl.String, "currency": pl.String})


class Currencies:
    """Of amounts that are added up or divided by each other, so that a firm may have only one."""

    def __init__(self) -> None:
        self._stated: list[pl.DataFrame] = []
        self._places: list[Callable[[int], Text]] = []

    def add_table(self, columns: FieldTable, own_firm: str, fields: Iterable[str]) -> None:
        for stated in currencies_of(columns, fields):
            self.add(columns.texts("firm").fill_null(own_firm), stated, columns.table.place)

    def add(self, firms: pl.Series, currencies: pl.Series, place: Callable[[int], Text]) -> None:
        rows = pl.DataFrame([firms, currencies], _COLUMNS).with_row_index("position").drop_nulls()
        firsts = rows.unique(_COLUMNS.names(), keep="first", maintain_order=True)
        self._stated.append(firsts.with_columns(source=len(self._places)))
        self._places.append(place)

    def by_firm(self) -> dict[str, str]:
        """By the firm's key."""
        if not self._stated:
            return {}
        rows = pl.concat(self._stated)
        rows = rows.with_columns(key=firm_keys(rows["firm"]))
        rows = rows.unique(["key", "currency"], keep="first", maintain_order=True)
        if len(mixed := rows.filter(pl.col("key").is_duplicated())):
            first, second = mixed.filter(key=mixed["key"][0]).head(2).to_dicts()
            here, there = (self._places[row["source"]](row["position"]) for row in (first, second))
            raise LendwoodError(
                "accounts.two_currencies",
                firm=first["firm"],
                first=first["currency"],
                here=here,
                second=second["currency"],
                there=there,
            )
        return dict(rows.select("key", "currency").iter_rows())


def are_foreign(firms: pl.Series, by_firm: dict[str, str]) -> Bools:
    """Whether each row's firm states another currency than most rows' do."""
    stated = firm_keys(firms).replace_strict(by_firm, default=None, return_dtype=pl.String)
    return stated.ne(stated.drop_nulls().mode().min() or "").fill_null(False).to_numpy()
