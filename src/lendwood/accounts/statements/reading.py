"""Statements from any number of tables, merged into one row for each firm and period."""

import re

import polars as pl

from lendwood.accounts.sources import Sources
from lendwood.accounts.statements.calendar import check_flows, month_number
from lendwood.requests.supply_chain import Calendar
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import (
    PLAIN_ST,
    STAR_ST,
    as_spelled_in,
    check_leading_zeros,
    marked,
    without_status,
)
from lendwood.schema.headers import BALANCES, FLOWS, ITEMS, LISTED_NAMES
from lendwood.schema.names import name_key
from lendwood.wording.messages import LendwoodError, Message

# CSMAR's B, and Tushare's report types but 1, which are single quarters, restated or the parent's.
_NOT_CONSOLIDATED = r"(?i)^(b|[2-9]|1[0-2])$|母公司|parent|单季"
_STATEMENT = ("firm", "month", "opening")


def read_statements(
    sources: Sources, firm_id: str | None, calendar: Calendar, notes: list[Message]
) -> pl.DataFrame:
    """The frame that `History` takes, with `name` where the names show a listed firm's status."""
    tables = [_consolidated(columns, notes) for columns in sources.statements]
    own_firms = [firm_id] * len(tables) if firm_id else _own_firms(sources)
    frames = [_rows(columns, firm) for columns, firm in zip(tables, own_firms, strict=True)]
    for columns, frame in zip(tables, frames, strict=True):
        check_flows(calendar, frame, columns.table)
    rows = pl.concat(frame.with_columns(source=number) for number, frame in enumerate(frames))
    rows = rows.with_columns(as_spelled_in(rows["firm"], rows["firm"]))
    for columns, frame in zip(tables[1:], frames[1:], strict=True):
        check_leading_zeros(frame["firm"], frames[0]["firm"], columns.table.name)
    merged = _merged(rows, tables)
    if merged["opening"].all():
        raise LendwoodError("accounts.all_opening")
    if absent := [i for i in ITEMS if i != "interest_expense" and merged[i].is_null().all()]:
        notes.append(Message("accounts.absent_items", absent=absent))
    return merged if _names_show_status(tables, merged["name"]) else merged.drop("name")


def _consolidated(columns: FieldTable, notes: list[Message]) -> FieldTable:
    columns.require("period")
    table = columns.table
    keep = ~columns.texts("scope").str.contains(_NOT_CONSOLIDATED).fill_null(False)
    if keep.all():
        return columns
    if not keep.any():
        raise LendwoodError(
            "accounts.none_consolidated", name=table.name, column=columns.headers["scope"]
        )
    notes.append(Message("accounts.not_consolidated", count=(~keep).sum(), name=table.name))
    return columns.only(keep)


def _own_firms(sources: Sources) -> list[str]:
    """A lone balance sheet and income statement are one firm's, unless named by two codes."""
    alone = [number for number, columns in enumerate(sources.statements) if "firm" not in columns]
    items = [item for number in alone for item in ITEMS if item in sources.statements[number]]
    names = [sources.own_firms[number] for number in alone]
    codes = set(re.findall(r"\d{6}", " ".join(names)))
    if names and len(items) == len(set(items)) and len(codes) < 2:
        return [names[0]] * len(sources.statements)
    return sources.own_firms


def _rows(columns: FieldTable, own_firm: str) -> pl.DataFrame:
    firm, period, published = columns.texts("firm"), *map(columns.dates, ("period", "published"))
    names = columns.texts("name") if "name" in columns else firm.alias("name")
    if "firm" in columns:
        columns.refuse("firm", firm.is_null(), Message("accounts.no_firm"))
    columns.refuse("period", period.is_null(), Message("accounts.no_period"))
    opening = period.dt.ordinal_day() == 1
    starts = (period.dt.day() == 1) & ~opening
    if 2 * starts.sum() > (~opening).sum():  # now and then, a 52-week year does end on the 1st
        problem = Message("accounts.month_start")
        columns.refuse("period", starts, problem)
    columns.refuse(
        "published", (published < period) & ~opening, Message("accounts.published_early")
    )
    frame = pl.DataFrame(
        [
            without_status(firm.fill_null(own_firm)),
            *(period, published, names, opening.alias("opening")),
            *map(columns.numbers, ITEMS),
        ]
    )
    return frame.with_row_index("position").with_columns(month=month_number(pl.col("period")))


def _merged(rows: pl.DataFrame, tables: list[FieldTable]) -> pl.DataFrame:
    """Join the halves of each statement. It is public once both of them are."""
    kept = (*_STATEMENT, "period", "published", "name", *ITEMS)
    if rows.select(pl.struct(_STATEMENT).n_unique()).item() == len(rows):
        return rows.select(kept)

    def published(half: dict[str, tuple[str, ...]]) -> pl.Expr:
        return pl.when(pl.any_horizontal(pl.col(list(half)).is_not_null())).then("published")

    merged = (
        rows.with_columns(balances=published(BALANCES), flows=published(FLOWS))
        .group_by(_STATEMENT)
        .agg(
            pl.col("period", *ITEMS).max(),
            pl.col("balances", "flows").min(),
            pl.col(list(ITEMS)).min().name.prefix("least_"),
            pl.col("name").first(ignore_nulls=True),
        )
    )
    for item in ITEMS:
        # Two exports may round the same figure differently in its last digits.
        clashes = merged.filter(pl.col(item) - pl.col(f"least_{item}") > 1e-12 * pl.col(item).abs())
        if len(clashes):
            raise _conflict(
                rows.join(clashes.sort(_STATEMENT)[0], _STATEMENT, "semi"), item, tables
            )
    return merged.with_columns(published=pl.max_horizontal("balances", "flows")).select(kept)


def _conflict(rows: pl.DataFrame, item: str, tables: list[FieldTable]) -> LendwoodError:
    stated = rows.drop_nulls(item).sort(item, "source", "position")
    both = [stated.row(position, named=True) for position in (0, -1)]
    first, second = (
        Message(
            "accounts.amount_at",
            amount=r[item],
            place=tables[r["source"]].table.place(r["position"]),
        )
        for r in both
    )
    unnamed = any("firm" not in tables[row["source"]] for row in both)
    advice = Message("accounts.keep_one_or_name" if unnamed else "accounts.keep_one")
    where = {"firm": both[0]["firm"], "period": both[0]["period"], "item": item}
    return LendwoodError("accounts.conflict", **where, first=first, second=second, advice=advice)


def _names_show_status(tables: list[FieldTable], names: pl.Series) -> bool:
    """Ordinary names say nothing of risk, and must not label every firm as sound."""
    headers = {name_key(columns.headers.get("name", "")) for columns in tables}
    any_marked = marked(pl.lit(names.unique()), f"{STAR_ST}|{PLAIN_ST}").any()
    return bool(headers & set(map(name_key, LISTED_NAMES)) or pl.select(any_marked).item())
