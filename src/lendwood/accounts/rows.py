"""Which firms and dates get a row, and the statement that each row rests on."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import polars as pl

from lendwood.accounts.ledgers.reading import Ledger
from lendwood.accounts.statements.history import ABSENT, History
from lendwood.accounts.statements.versions import month_number
from lendwood.wording.messages import LendwoodError

_GRACE = timedelta(7)  # a ledger that ends this near a quarter's end covers the quarter


def rows_for(
    history: History | None, sales: Ledger | None, links: pl.DataFrame | None, dates: Sequence[date]
) -> pl.DataFrame:
    """`firm`, `period`, `known_on`, `month` and the statement's `key`, in order.

    A firm that is only a core enterprise has no rows, nor has any firm before its first record.
    """
    frames = []
    if history and not dates:
        frames.append(
            history.closing.select(
                "firm", "period", "key", known_on=pl.coalesce("published", "period")
            )
        )
    firsts = pl.DataFrame(schema={"firm": pl.String, "first": pl.Date})
    if sales:
        firsts = pl.DataFrame(
            {"firm": sales.firms, "first": pl.Series(sales.day[sales.starts[:-1]]).cast(pl.Date)}
        )
    if history:
        stated = history.closing.select("firm").unique()
        firsts = (
            stated.join(firsts, "firm", "full", coalesce=True)
            if dates
            else firsts.join(stated, "firm", "anti")
        )
    if len(firsts):
        days = pl.Series(
            "period", sorted(set(dates)) if dates or not sales else _quarter_ends(sales), pl.Date
        )
        grid = firsts.join(days.to_frame(), how="cross").with_columns(known_on="period")
        keys = np.full(len(grid), ABSENT)
        if history and dates:
            months = grid.select(month_number(pl.col("period"))).to_series().to_numpy()
            keys = history.latest_keys(grid["firm"], months, grid["known_on"].to_numpy())
        grid = grid.with_columns(key=keys).filter(
            (pl.col("key") != ABSENT) | (pl.col("first") <= pl.col("period"))
        )
        frames.append(grid.select("firm", "period", "key", "known_on"))
    rows = (
        pl.concat(frames).with_columns(month=month_number(pl.col("period"))).sort("firm", "period")
    )
    if links is not None:
        only_cores = set(links["core"].drop_nulls()) - set(links["firm"])
        rows = rows.filter(~pl.col("firm").is_in(list(only_cores)))
    if rows.is_empty():
        raise LendwoodError("accounts.no_rows")
    return rows


def _quarter_ends(sales: Ledger) -> list[date]:
    first = np.datetime64(int(sales.day.min()), "D").item()
    months = pl.date_range(
        date(first.year, 3, 1), sales.last_day + _GRACE, "3mo", eager=True
    ).dt.month_end()
    return months.filter(months <= sales.last_day + _GRACE).to_list()
