"""The `risky` label: from dated events, or from the *ST prefix of a listed firm's name."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.schema.firms import PLAIN_ST, STAR_ST, marked
from lendwood.wording.errors import LendwoodError

_LONGEST_HORIZON = 1200


@dataclass(frozen=True)
class Labelling:
    horizon: int = 12  # months
    same_date: bool = False
    plain_st: bool = False
    observed_until: date | None = None  # None: the last date in the data

    def __post_init__(self) -> None:
        if not 1 <= self.horizon <= _LONGEST_HORIZON:
            raise LendwoodError(
                f"--horizon must be from 1 to {_LONGEST_HORIZON} months, not {self.horizon}. "
                "For the status on the statement's own date, use --same-date."
            )


def label_rows(
    rows: pl.DataFrame,
    events: pl.DataFrame | None,
    labelling: Labelling,
    flags: RowFlags,
    notes: list[str],
) -> pl.Series | None:
    """`risky` for `rows` (firm, period, known_on and perhaps name), if anything gives a label."""
    if events is not None:
        source, records = "a default or other event", events
        seen = pl.concat([rows["known_on"], events["date"]])
    elif "name" in rows:
        source = "ST or *ST in the name" if labelling.plain_st else "*ST in the name"
        records = rows.select("firm", "name", date="period").drop_nulls()
        seen = rows["period"]
    else:
        notes.append("There is no label: give --events, or names that show *ST.")
        return None
    until = labelling.observed_until or seen.sort()[-1]
    when = f"within {labelling.horizon} months of the statement"
    notes.append(
        f"Risky means {source} {'on the same date' if labelling.same_date else when}. "
        f"Outcomes are taken as complete up to {until} (--observed-until)."
    )
    method = _from_names if events is None else _from_events
    return method(rows, records, until, labelling, flags)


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
        unseen = {"the outcome is not yet observed": rows["period"] > until}
        return _withheld(flagged, unseen, flags)
    rows = _with_horizon(rows, labelling)
    struck = (_last_by(rows, "horizon_end", spells)["date"] > rows["known_on"]).fill_null(False)
    unusable = {
        "the firm was already flagged": flagged,
        "the horizon has not yet passed": rows["horizon_end"] > until,
    }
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
        return _withheld(own["flagged"], {"the statement has no name": nameless}, flags)
    rows = _with_horizon(rows, labelling)
    start, end = (_last_by(rows, day, statuses) for day in ("known_on", "horizon_end"))
    struck = (end["last_flagged"] > rows["known_on"]).fill_null(False)
    followed = (end["date"] > rows["known_on"]) & (end["last_seen"] >= rows["horizon_end"])
    unusable = {
        "the firm was already flagged": start["flagged"].fill_null(False),
        "the horizon has not yet passed": rows["horizon_end"] > until,
        "the firm's statements do not cover the horizon": ~struck & ~followed.fill_null(False),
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
