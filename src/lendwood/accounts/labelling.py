"""The `risky` label: from dated events, or from the *ST prefix of a listed firm's name."""

from datetime import date

import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.records import Records
from lendwood.requests.supply_chain import Labelling
from lendwood.schema.firms import PLAIN_ST, STAR_ST, marked
from lendwood.tables.layout import column_names
from lendwood.wording.messages import Message

_LONGEST_GAP = 500  # days from one statement to the next


def label_rows(
    rows: pl.DataFrame,
    records: Records,
    labelling: Labelling,
    stated_until: date | None,
    flags: RowFlags,
    notes: list[Message],
) -> pl.Series | None:
    """`risky` for `rows` (firm, period, known_on), if events or names give a label."""
    events, history = records.events, records.history
    if events is not None:
        source, statuses = "events", events
    elif history and "name" in history.closing:
        source = "any_st" if labelling.plain_st else "star_st"
        statuses = history.closing.select("firm", "name", date="period").drop_nulls()
    else:
        notes.append(Message("accounts.no_label"))
        return None
    until = stated_until or _observed_until(records)
    id = "accounts.risky_on_the_date" if labelling.same_date else "accounts.risky_within"
    cause = Message(f"accounts.cause.{source}")
    notes.append(Message(id, cause=cause, months=labelling.horizon))
    notes.append(Message("accounts.complete_until", until=until))
    method = _from_names if events is None else _from_events
    return method(rows, statuses, until, labelling, flags)


def _observed_until(records: Records) -> date:
    """The accounts' last date, or a later event's. No one row sets it, as it may be mistyped."""
    days = [records.sales.last_day] if records.sales else []
    if records.history:
        known = pl.col("period") if records.events is None else pl.coalesce("published", "period")
        last = records.history.closing.select(known).to_series().top_k(2).sort().to_list()
        days.append(last[0] if (last[-1] - last[0]).days > _LONGEST_GAP else last[-1])
    if records.events is not None:
        days += records.events["date"].sort().to_list()[-2:-1]
    return max(days)


def _from_events(
    rows: pl.DataFrame, events: pl.DataFrame, until: date, labelling: Labelling, flags: RowFlags
) -> pl.Series:
    """Label `rows` (firm, period, known_on) by `events` (firm, date, end), complete to `until`."""
    # A firm stays flagged until the last of its spells so far has ended.
    spells = events.sort("date").select(
        "firm", "date", end=pl.col("end").fill_null(date.max).cum_max().over("firm")
    )
    day = "period" if labelling.same_date else "known_on"
    flagged = (_last_by(rows, day, spells)["end"] > rows[day]).fill_null(False)
    if labelling.same_date:
        unseen = {"unobserved": rows["period"] > until}
        return _withheld(flagged, unseen, flags)
    rows = _with_horizon(rows, labelling)
    struck = (_last_by(rows, "horizon_end", spells)["date"] > rows["known_on"]).fill_null(False)
    unusable = {"already_flagged": flagged, "horizon_open": rows["horizon_end"] > until}
    return _withheld(struck, unusable, flags)


def _from_names(
    rows: pl.DataFrame, names: pl.DataFrame, until: date, labelling: Labelling, flags: RowFlags
) -> pl.Series:
    """Label `rows` by `names` (firm, date, name), each of which shows that date's status."""
    pattern = f"{STAR_ST}|{PLAIN_ST}" if labelling.plain_st else STAR_ST
    flagged = marked(pl.col("name"), pattern)
    statuses = names.sort("date").select(
        "firm",
        "date",
        flagged=flagged,
        last_flagged=pl.when(flagged).then("date").forward_fill().over("firm"),
        last_seen=pl.col("date").max().over("firm"),
    )
    if labelling.same_date:
        own = _last_by(rows, "period", statuses)
        nameless = own["date"].ne_missing(rows["period"])
        return _withheld(own["flagged"], {"nameless": nameless}, flags)
    rows = _with_horizon(rows, labelling)
    start, end = (_last_by(rows, day, statuses) for day in ("known_on", "horizon_end"))
    struck = (end["last_flagged"] > rows["known_on"]).fill_null(False)
    followed = (end["date"] > rows["known_on"]) & (end["last_seen"] >= rows["horizon_end"])
    unusable = {
        "already_flagged": start["flagged"].fill_null(False),
        "horizon_open": rows["horizon_end"] > until,
        "not_followed": ~struck & ~followed.fill_null(False),
    }
    return _withheld(struck, unusable, flags)


def _with_horizon(rows: pl.DataFrame, labelling: Labelling) -> pl.DataFrame:
    """Six months after 30 June is 31 December: a month end leads to a month end."""
    start = pl.col("known_on")
    end = start.dt.offset_by(f"{labelling.horizon}mo")
    return rows.with_columns(
        horizon_end=pl.when(start == start.dt.month_end()).then(end.dt.month_end()).otherwise(end)
    )


def _last_by(rows: pl.DataFrame, day: str, records: pl.DataFrame) -> pl.DataFrame:
    """For each row, in order, its firm's last record dated no later than the row's `day`."""
    return (
        rows.select("firm", day)
        .with_row_index()
        .sort(day)
        .join_asof(records, left_on=day, right_on="date", by="firm", check_sortedness=False)
        .sort("index")
    )


def _withheld(risky: pl.Series, causes: dict[str, pl.Series], flags: RowFlags) -> pl.Series:
    """The label as 1 or 0, and blank with a flag where one of the causes holds."""
    blank = pl.zeros(len(risky), pl.Boolean, eager=True)
    for cause, where in causes.items():
        flags.add("risky", cause, (where & ~blank).to_numpy())
        blank |= where
    return pl.select(risky=pl.when(~blank).then(risky.cast(pl.Int8))).to_series()


def with_outcomes(
    table: pl.DataFrame, labels: pl.DataFrame, others: pl.DataFrame, flags: RowFlags
) -> tuple[pl.DataFrame, pl.Series]:
    """The table with its firms' `others`, which give way to our names, and their labels."""
    at = table.select("firm").join(labels.with_row_index(), "firm", "left", maintain_order="left")
    flags.add("risky", "no_outcome", at["risky"].is_null().to_numpy())
    names = column_names([*table.columns, "flags", "risky", *others.columns])[table.width + 2 :]
    carried = (
        cells.gather(at["index"]).alias(name) for cells, name in zip(others, names, strict=True)
    )
    return table.with_columns(carried), at["risky"]
