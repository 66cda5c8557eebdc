"""What a firm's invoices show on a day, from those issued and settled by then."""

import numpy as np
import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.ledgers.invoices import UNKNOWN
from lendwood.accounts.ledgers.reading import Ledger
from lendwood.accounts.ledgers.sums import add_up
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.firms import firm_keys

_MONTH = 365.25 / 12
_LATE_START = 92  # days into the year before, up to which that year counts as whole
_FEWEST_MONTHS = 3


def ledger_indicators(
    rows: pl.DataFrame,
    cores: pl.Series | None,
    sales: Ledger,
    purchases: Ledger | None,
    flags: RowFlags,
) -> dict[str, Floats]:
    """For `rows` of `firm` and `period`. Each indicator is there if the ledger has its columns."""
    day = pl.col("period")
    earlier = (day.dt.offset_by(f"-{years}y") for years in (1, 2))
    ends = (
        pl.when(day == day.dt.month_end()).then(each.dt.month_end()).otherwise(each).alias(str(n))
        for n, each in enumerate(earlier)
    )
    days = rows.select(day, *ends).cast(pl.Int64).to_numpy(order="c")
    core = (
        np.full(len(rows), -1)
        if cores is None
        else _positions(firm_keys(cores).replace(sales.partner_ids), sales.partners)
    )
    s, today = add_up(sales, _positions(rows["firm"], sales.firms), days, core), days[:, 0]
    has_sales = ~np.isnan(s["first_day"])
    found: dict[str, Floats] = {}

    def give(
        name: str, values: Floats, over: Floats | None = None, cause: str = "no_sales"
    ) -> None:
        values = values if over is None else values / np.where(over > 0, over, np.nan)
        found[name] = np.where(has_sales, values, np.nan)
        flags.add(name, cause, has_sales & np.isnan(values))

    flags.add("sales_12m", "no_invoices", ~has_sales)
    flags.add("sales_12m", "young_ledger", s["first_day"] > days[:, 1] + _LATE_START)
    has_year_before = s["first_day"] <= days[:, 2] + _LATE_START
    give("sales_12m", s["net"])
    give("invoices_12m", s["invoices"])
    give(
        "sales_growth",
        s["net"] - s["earlier_net"],
        s["earlier_net"] * has_year_before,
        "no_year_before",
    )
    give("sales_volatility", *_spread(s["months"], (today - s["first_day"]) / _MONTH), "few_months")
    give("active_months", (s["months"] > 0).sum(axis=1).astype(float))
    give("days_since_invoice", today - s["last_day"])
    give("void_share", s["voids"], s["voids"] + s["invoices"])
    give("credit_note_share", s["gross"] - s["net"], s["gross"])
    if (sales.partner >= 0).any():
        give(
            "buyer_count",
            np.where((s["gross"] > 0) & (s["named"] == 0), np.nan, s["partners"]),
            cause="no_buyers",
        )
        give("buyer_concentration", s["squares"], s["named"] ** 2)
        give("buyer_retention", s["kept"], s["earlier_named"], "no_year_before")
        if cores is not None:
            is_linked = cores.is_not_null().to_numpy()
            give("core_sales_share", s["with_core"], s["named"] * is_linked, "no_core_or_sales")
            months = np.nan_to_num(today - s["first_with_core"]) / _MONTH
            give("core_months", months, is_linked.astype(float), "no_core")
    if purchases:
        bought = add_up(
            purchases, _positions(rows["firm"], purchases.firms), days, np.full(len(rows), -1)
        )
        spent = np.where(np.isnan(bought["first_day"]), np.nan, bought["net"])
        give("purchases_to_sales", spent, s["net"], "no_purchases_or_sales")
    if has_payments := (sales.settled != UNKNOWN).any():
        give("days_to_collect", s["collecting"], s["collected"], "nothing_settled")
    if has_payments and (sales.due != UNKNOWN).any():
        give("days_late", s["lateness"], s["fallen_due"], "nothing_due")
        # With nothing open nothing is overdue, if the firm's ledger tells of payments at all.
        owed = np.where(s["open"] > 0, s["open"], s["collected"] + s["fallen_due"])
        give("overdue_share", s["overdue"], owed, "nothing_due")
        give("overdue_90_share", s["long_overdue"], owed, "nothing_due")
    if (sales.disputed >= 0).any():
        give("disputed_share", s["disputed"], s["told"])
    return found


def _positions(texts: pl.Series, among: pl.Series) -> Ints:
    places = texts.replace_strict(among, np.arange(len(among)), default=-1, return_dtype=pl.Int64)
    return places.fill_null(-1).to_numpy(writable=True)


def _spread(months: Floats, age: Floats) -> tuple[Floats, Floats]:
    """The standard deviation and the mean of the months since the first invoice."""
    is_counted = np.arange(12) < np.nan_to_num(age)[:, None]
    counts = is_counted.sum(axis=1)
    mean = (months * is_counted).sum(axis=1) / counts.clip(1)
    deviation = np.sqrt((((months - mean[:, None]) * is_counted) ** 2).sum(axis=1) / counts.clip(1))
    return deviation, mean * (counts >= _FEWEST_MONTHS)
