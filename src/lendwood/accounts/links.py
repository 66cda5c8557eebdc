"""The link in force on a day, and how the other suppliers of its core enterprise have fared."""

from datetime import date

import numpy as np
import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.runtime.arrays import Floats, Ints

SCORES = ("R9", "R13", "R16", "R17", "R18")  # not financial: the links carry them
_NO_END, _DAYS_A_GROUP = date(9000, 1, 1), 1 << 23


def links_in_force(
    rows: pl.DataFrame, links: pl.DataFrame, flags: RowFlags, all_scores: bool
) -> pl.DataFrame:
    """For each row the newest link in force on its period: `core` and the scores."""
    links = _in_order(links)
    chosen = _newest_links(rows, links)
    linked = links.select("core", *(code for code in SCORES if code in links))[chosen]
    has_link = chosen.is_not_null().to_numpy()
    flags.add("R9-R13, R16-R18" if all_scores else "core", "no_link", ~has_link)
    flags.add(
        "R10, R11, R12", "no_core", has_link & linked["core"].is_null().to_numpy() & all_scores
    )
    for code in (code for code in SCORES if all_scores or code in linked):
        blank = linked[code].is_null().to_numpy() if code in linked else has_link
        flags.add(code, "no_score", has_link & blank)
    return linked.rechunk()


def _in_order(links: pl.DataFrame) -> pl.DataFrame:
    return links.with_columns(pl.col("start").fill_null(pl.date(1, 1, 1))).sort("firm", "start")


def _newest_links(rows: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """Positions in the sorted `links`. A link that has ended gives way to an older, open one."""
    # `reach` is the last day that this link or an older one of the firm covers.
    numbered = links.select("firm", "start", pl.col("end").fill_null(pl.date(9999, 12, 31)))
    numbered = numbered.with_columns(reach=pl.col("end").cum_max().over("firm")).with_row_index()
    started = rows.select("firm", "period").join_asof(
        numbered, left_on="period", right_on="start", by="firm", check_sortedness=False
    )
    covered = (started["reach"] >= started["period"]).fill_null(False)
    chosen = started["index"].fill_null(0).to_numpy().astype(np.int64)
    ends, periods = numbered["end"].to_numpy(), rows["period"].to_numpy()
    waiting = np.flatnonzero(covered.to_numpy())
    while len(waiting := waiting[ends[chosen[waiting]] < periods[waiting]]):
        chosen[waiting] -= 1
    return pl.select(pl.when(covered).then(pl.Series(chosen))).to_series()


def chain_default_share(rows: pl.DataFrame, links: pl.DataFrame, events: pl.DataFrame) -> Floats:
    """For `rows` (firm, core, period): of the core's other suppliers in the year before, the share
    that had an event in that year."""
    links = _in_order(links)
    struck = events.select("firm", period="date").sort("firm", "period")
    struck = struck.with_columns(
        links["core"][_newest_links(struck, links)], start="period", end="period"
    )
    end = pl.coalesce("end", pl.col("start").shift(-1).over("firm"), pl.lit(_NO_END)).clip(
        upper_bound=_NO_END
    )
    suppliers, defaults = (
        _others_within(rows, spells) for spells in (links.with_columns(end=end), struck)
    )
    return np.asarray(defaults / np.where(suppliers > 0, np.maximum(suppliers, defaults), np.nan))


def _others_within(rows: pl.DataFrame, spells: pl.DataFrame) -> Ints:
    """How many other firms of each row's core had a spell in the year to its period."""
    pair = "core", "firm"
    spells = (
        spells.drop_nulls("core")
        .select(*pair, "start", end=pl.col("end").dt.offset_by("1y"))
        .sort(*pair, "start")
    )
    # Each spell starts where the pair's earlier ones end, so that no firm counts twice.
    reached = pl.col("end").cum_max().shift().over(pair)
    spells = spells.with_columns(start=pl.max_horizontal("start", reached)).filter(
        pl.col("start") < pl.col("end")
    )

    def running(*by: str) -> Ints:
        groups = spells.select(by).unique().with_row_index("group")
        own = rows.join(groups, by, "left", maintain_order="left")
        theirs = spells.join(groups, by)

        def keys(frame: pl.DataFrame, day: str) -> Ints:
            group = frame["group"].cast(pl.Int64).fill_null(-1)
            return (group * _DAYS_A_GROUP + frame[day].cast(pl.Int64)).to_numpy()

        begun, ended = (
            np.sort(keys(theirs, day)).searchsorted(keys(own, "period"), "right")
            for day in ("start", "end")
        )
        return np.asarray(begun - ended)

    return running("core") - running(*pair)
