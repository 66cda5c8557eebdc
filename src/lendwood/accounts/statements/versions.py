"""The rows of one statement, merged into what was public on each of its dates."""

from collections.abc import Callable

import polars as pl

from lendwood.schema.headers import BALANCES, FLOWS, ITEMS
from lendwood.wording.messages import LendwoodError, Message, Text

Place = Callable[[int, int], tuple[Text, bool]]
_STATEMENT = ("firm", "month", "opening")
_FACTS = ("period", "name", "flows", "year_end", "is_chinese")
_LATEST, _LATEST_IN_CHINA = "9mo", "6mo"  # for Britain's private firms; as extended in 2020
_CHINESE_DEADLINES = {12: 4, 6: 2}  # in months, by the period's last month; otherwise 1


def month_number(period: pl.Expr) -> pl.Expr:
    """Count months to the nearest month end, since 52-week years close a few days off it."""
    shifted = period - pl.duration(days=14)
    return shifted.dt.year().cast(pl.Int64) * 12 + shifted.dt.month()


def as_versions(rows: pl.DataFrame, place: Place) -> pl.DataFrame:
    """A row for each statement and date. The first is public once both halves are."""
    kept = (*_STATEMENT, *_FACTS, "published", "redated", *ITEMS)
    published = pl.col("published")
    if rows.select(pl.struct(_STATEMENT).n_unique()).item() == len(rows):
        return _redated(rows, published).select(kept)
    rows = _redated(rows, published.min().over(*_STATEMENT, "source"))
    rows = rows.with_columns(published.fill_null(published.min().over(_STATEMENT)))
    merged = rows.group_by(*_STATEMENT, "published").agg(
        pl.col("period", "redated", *ITEMS).max(),
        pl.col(list(ITEMS)).min().name.prefix("least_"),
        pl.col(_FACTS[1:]).first(ignore_nulls=True),
    )
    for item in ITEMS:
        # Two exports may round the same figure differently in its last digits.
        clashes = merged.filter(pl.col(item) - pl.col(f"least_{item}") > 1e-12 * pl.col(item).abs())
        if len(clashes):
            keys = [*_STATEMENT, "published"]
            raise _conflict(
                rows.join(clashes.sort(keys)[0], keys, "semi", nulls_equal=True), item, place
            )
    merged = merged.sort(*_STATEMENT, "published").select(kept)
    if merged.select(pl.struct(_STATEMENT).n_unique()).item() == len(merged):
        return merged

    def first(half: dict[str, tuple[str, ...]]) -> pl.Expr:
        has_any = pl.any_horizontal(pl.col(list(half)).is_not_null()) & ~pl.col("opening")
        return pl.when(has_any).then(published).min().over(_STATEMENT)

    return merged.with_columns(
        pl.col("name", *ITEMS).forward_fill().over(_STATEMENT),
        published=pl.max_horizontal(published, first(BALANCES), first(FLOWS)),
    ).unique([*_STATEMENT, "published"], keep="last", maintain_order=True)


def _redated(rows: pl.DataFrame, first: pl.Expr) -> pl.DataFrame:
    """Some vendors give the day on which a statement was last reprinted, beside a later one."""
    period, published = pl.col("period"), pl.col("published")
    latest = pl.when("is_chinese").then(pl.lit(_LATEST_IN_CHINA)).otherwise(pl.lit(_LATEST))
    is_reprint = (
        (published == first)
        & (first > period.dt.offset_by(latest).dt.month_end())
        & ~pl.col("opening")
    )
    months = period.dt.month().replace_strict(_CHINESE_DEADLINES, default=1)
    deadline = period.dt.offset_by(pl.format("{}mo", months)).dt.month_end()
    return rows.with_columns(
        redated=is_reprint.fill_null(False),
        published=pl.when(is_reprint).then(deadline).otherwise(published),
    )


def _conflict(rows: pl.DataFrame, item: str, place: Place) -> LendwoodError:
    stated = rows.drop_nulls(item).sort(item, "source", "position")
    both = [stated.row(position, named=True) for position in (0, -1)]
    places, are_named = zip(*(place(row["source"], row["position"]) for row in both), strict=True)
    first, second = (
        Message("accounts.amount_at", amount=row[item], place=at)
        for row, at in zip(both, places, strict=True)
    )
    advice = Message("accounts.keep_one" if all(are_named) else "accounts.keep_one_or_name")
    where = {"firm": both[0]["firm"], "period": both[0]["period"], "item": item}
    return LendwoodError("accounts.conflict", **where, first=first, second=second, advice=advice)
