"""What stretch of time an income statement covers."""

import polars as pl

from lendwood.requests.supply_chain import Calendar
from lendwood.schema.names import find_column
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError

_CHINESE_EXPORT = ("ts_code", "B001101000", "营业收入")  # always year-to-date from January


def month_number(period: pl.Expr) -> pl.Expr:
    """Count months to the nearest month end, since 52-week years close a few days off it."""
    shifted = period - pl.duration(days=14)
    return shifted.dt.year().cast(pl.Int64) * 12 + shifted.dt.month()


def check_flows(calendar: Calendar, rows: pl.DataFrame, table: Table) -> None:
    """Refuse to take as year-to-date the rows (firm, month, revenue) that do not look it."""
    if calendar.flows is not None or find_column(table, _CHINESE_EXPORT):
        return
    rows = (
        rows.filter(~pl.col("opening"), pl.col("revenue").is_not_null())
        .select(
            "firm", "month", "revenue", passed=(pl.col("month") - calendar.year_end - 1) % 12 + 1
        )
        .sort("firm", "month")
    )
    if _look_quarterly(rows):
        raise LendwoodError("accounts.not_cumulative", name=table.name)
    if firms := _reporting_mid_year(rows):
        raise LendwoodError("accounts.mid_year", name=table.name, firm=firms[0])


def _look_quarterly(rows: pl.DataFrame) -> bool:
    revenue, passed = pl.col("revenue"), pl.col("passed").shift()
    follows = (pl.col("firm") == pl.col("firm").shift()) & (pl.col("month").diff() == 3)
    # The part of the rise that an even year would show: about 1 to date, and 0 by quarter.
    rise = (revenue / revenue.shift() - 1) * passed / 3
    rises = rows.select(rise.filter(follows & (passed <= 9) & (revenue.shift() > 0) & (rise != 0)))
    return len(rises) >= 3 and bool(rises.median().item() < 0.25)


def _reporting_mid_year(rows: pl.DataFrame) -> list[str]:
    """Among quarterly statements, two in the same month may be chance, so it takes three."""
    passed, fewest = pl.col("passed"), 2 if rows["passed"].n_unique() == 1 else 3
    once_a_year = (passed.min() == passed.max()) & (pl.col("month").n_unique() >= fewest)
    firms = rows.group_by("firm").agg(odd=once_a_year & (passed.max() < 12))
    return firms.filter("odd")["firm"].sort().to_list()
