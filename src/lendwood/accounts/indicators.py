"""The paper's Table 1: one row for each SME and period, from statements and links."""

import numpy as np
import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.statements import formulas
from lendwood.accounts.statements.history import History, View

CODES = tuple(f"R{number}" for number in range(1, 19))
SCORES = ("R9", "R13", "R16", "R17", "R18")  # not financial: the links carry them
_STALE_MONTHS = 12


def sme_rows(history: History, links: pl.DataFrame | None) -> pl.DataFrame:
    """The statements of all firms but those that are only core enterprises, with `known_on`."""
    rows = history.closing.with_columns(known_on=pl.coalesce("published", "period"))
    if links is None:
        return rows
    only_cores = set(links["core"].drop_nulls()) - set(links["firm"])
    return rows.filter(~pl.col("firm").is_in(list(only_cores)))


def indicator_table(
    history: History, rows: pl.DataFrame, links: pl.DataFrame | None, flags: RowFlags
) -> pl.DataFrame:
    """The columns `firm`, `period`, `core` and R1 to R18 for `rows`."""
    own = View(history, rows["key"].to_numpy(), rows["known_on"].to_numpy())
    columns = [_series(formulas.work_out(formulas.OF_THE_SME, own, flags))]
    if history.closing["published"].is_not_null().any():
        flags.add("period", "undated", own.undated())
    if links is None:
        flags.add("R9-R13, R16-R18", "no_links", own.present)
    else:
        linked = _links_in_force(rows, links, flags)
        columns += [linked, _core_indicators(own, linked["core"], flags)]
    table = pl.DataFrame([column for part in (rows["firm", "period"], *columns) for column in part])
    blanks = {"core": pl.lit(None, pl.String)} | {code: pl.lit(None, pl.Float64) for code in CODES}
    wanted = (name if name in table else blank.alias(name) for name, blank in blanks.items())
    return table.select("firm", "period", *wanted)


def _series(indicators: dict[str, np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame(indicators, nan_to_null=True)


def _links_in_force(rows: pl.DataFrame, links: pl.DataFrame, flags: RowFlags) -> pl.DataFrame:
    """For each row the newest link in force on its period: `core` and the scores."""
    links = links.with_columns(pl.col("start").fill_null(pl.date(1, 1, 1))).sort("firm", "start")
    chosen = _newest_links(rows, links)
    linked = links.select("core", *(code for code in SCORES if code in links))[chosen]
    has_link = chosen.is_not_null().to_numpy()
    flags.add("R9-R13, R16-R18", "no_link", ~has_link)
    flags.add("R10, R11, R12", "no_core", has_link & linked["core"].is_null().to_numpy())
    for code in SCORES:
        blank = linked[code].is_null().to_numpy() if code in linked else has_link
        flags.add(code, "no_score", has_link & blank)
    return linked.rechunk()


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


def _core_indicators(own: View, cores: pl.Series, flags: RowFlags) -> pl.DataFrame:
    keys = own.history.latest_keys(cores, own.keys, own.known_on)
    core = View(own.history, keys, own.known_on)
    causes = {
        "core_absent": (cores.is_not_null().to_numpy() & ~core.present),
        "core_stale": (core.months_behind(own) > _STALE_MONTHS),
        "core_undated": core.undated() & ~own.undated(),
    }
    for cause, where in causes.items():
        flags.add("R10, R11, R12", cause, where)
    return _series(formulas.work_out(formulas.OF_THE_CORE, core, flags))
