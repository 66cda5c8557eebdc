"""From applications to offers: who gets one, for how much, and at what rate."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from lendwood.book.credit import years_of
from lendwood.book.loans import Loans, in_file_order, total
from lendwood.book.prices import surplus, with_prices
from lendwood.requests.lending import Pricing
from lendwood.schema.results import REFER, REFUSE
from lendwood.wording.display import Displayed

_LEADING = "row", "loan", "firm", "core", "request", "limit", "limited_by", "rate", "no_offer"
_CURVE_POINTS = 100


@dataclass(frozen=True, eq=False)
class Offers(Displayed):
    """Amounts are in the unit of the requests, and rates are yearly.

    Attributes
    ----------
    offers : polars.DataFrame
        Each applicant in the input's order, with its `limit` and `rate`, or why it has `no_offer`.
    chains : polars.DataFrame
        The offers of each core enterprise's suppliers, and what its guarantee is worth.
    cutoffs : polars.DataFrame
        The expected profit if every applicant up to a PD got its own limit.
    """

    book: Loans
    assumptions: Pricing
    offers: pl.DataFrame
    chains: pl.DataFrame
    cutoffs: pl.DataFrame

    @property
    def requested(self) -> float:
        return math.fsum(self.offers["request"].drop_nulls())

    @property
    def offered(self) -> float:
        return math.fsum(self.offers["limit"])

    @property
    def expected_profit(self) -> float:
        return math.fsum(self.offers["expected_profit"])

    @property
    def mean_rate(self) -> float | None:
        """By amount."""
        interest = math.fsum((self.offers["limit"] * self.offers["rate"]).drop_nulls())
        return interest / self.offered if self.offered else None

    def to_json(self) -> dict[str, Any]:
        return {
            **{
                key: getattr(self, key)
                for key in ("requested", "offered", "mean_rate", "expected_profit")
            },
            "assumptions": self.book.assumptions(self.assumptions),
            **{key: getattr(self, key).to_dicts() for key in ("chains", "cutoffs", "offers")},
        }


def make_offers(book: Loans, pricing: Pricing) -> Offers:
    rows = _own_limits(book.frame.rename({"exposure": "request"}), pricing)
    is_scored = pl.col("pd").is_not_null()
    scored = rows.filter(is_scored).with_columns(exposure="limit")
    priced = with_prices(scored, pricing).drop("exposure")
    rows = pl.concat(
        [priced, rows.filter(~is_scored).rename({"rate": "proposed_rate"})], how="diagonal"
    )
    cutoffs = _profit_by_cutoff(priced, pricing)
    rows = _shared_out(_turned_down(rows, pricing), pricing)
    profit = pl.col("limit") * years_of(rows) * pricing.hurdle * pl.col("capital")
    rows = rows.with_columns(
        rate=pl.when(pl.col("limit") > 0).then("required_rate"),
        no_offer=pl.when(pl.col("limit") == 0).then(pl.coalesce("no_offer", "limited_by")),
        limited_by=pl.when(pl.col("no_offer").is_null()).then("limited_by"),
        expected_profit=profit.fill_null(0),
    )
    leading = [name for name in _LEADING if name in rows]
    return Offers(
        book,
        pricing,
        in_file_order(rows.select(*leading, pl.exclude(leading))),
        _by_chain(rows),
        cutoffs,
    )


def _held_to(rows: pl.DataFrame, name: str, most: pl.Expr) -> pl.DataFrame:
    binds = (most < pl.col("limit")).fill_null(False)
    return rows.with_columns(
        limit=pl.when(binds).then(most.clip(0)).otherwise("limit"),
        limited_by=pl.when(binds & (pl.col("limit") > 0))
        .then(pl.lit(name))
        .otherwise("limited_by"),
    )


def _own_limits(rows: pl.DataFrame, pricing: Pricing) -> pl.DataFrame:
    rows = rows.with_columns(limit=pl.col("request").fill_null(0), limited_by=pl.lit("request"))
    rows = _held_to(rows, "receivables", pricing.advance_rate * pl.col("receivables"))
    return _held_to(rows, "sales", pricing.sales_share * pl.col("sales"))


def _turned_down(rows: pl.DataFrame, pricing: Pricing) -> pl.DataFrame:
    # Or leaving them blank would lift a firm's limit.
    has_figures = pl.col("receivables").is_not_null() | pl.col("sales").is_not_null()
    reasons = {
        "refused": pl.col("decision") == REFUSE,
        "referred": pl.col("decision") == REFER,
        "in_default": pl.col("pd_12m") == 1,
        "max_rate": ~(pl.col("required_rate") <= pricing.max_rate).fill_null(False),
        "no_figures": ~has_figures & has_figures.any(),
    }
    rows = rows.with_columns(
        no_offer=pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in reasons.items())
    )
    return rows.with_columns(
        limit=pl.when(pl.col("no_offer").is_null()).then("limit").otherwise(0.0)
    )


def _shared_out(rows: pl.DataFrame, pricing: Pricing) -> pl.DataFrame:
    """The best return goes first. Of those that only earn the hurdle, the cheapest does."""
    charged = pl.col("proposed_rate").clip(upper_bound=pricing.max_rate)
    returns = (surplus(charged) / pl.col("capital")).fill_null(0).clip(0)
    rows = rows.sort(-returns, "required_rate", "pd_12m", maintain_order=True)
    before = pl.col("limit").cum_sum().shift(fill_value=0)

    def room(cap: pl.Expr, taken: pl.Expr) -> pl.Expr:
        """A hair short where fractions share it, so that no rounding of sums passes the cap."""
        is_whole = (pl.col("limit") % 1 == 0).all() & (taken % 1 == 0) & (cap % 1 == 0)
        return pl.when((taken > 0) & ~is_whole).then(cap * (1 - 1e-12)).otherwise(cap) - taken

    if rows["sales"].is_not_null().any() and rows["firm"].drop_nulls().is_duplicated().any():
        of_firm = pl.when(pl.col("firm").is_not_null()).then(before.over("firm")).otherwise(0)
        rows = _held_to(rows, "sales", room(pricing.sales_share * pl.col("sales"), of_firm))
    rows = _held_to(
        rows, "core_cap", room(pl.col("core_cap"), pl.col("core_lent") + before.over("core"))
    )
    return _held_to(rows, "budget", room(pl.lit(pricing.budget, pl.Float64), before))


def _by_chain(rows: pl.DataFrame) -> pl.DataFrame:
    limit = pl.col("limit")

    def by_amount(name: str, weight: pl.Expr) -> pl.Expr:
        return (total(weight * pl.col(name).fill_null(0)) / total(weight)).fill_nan(None)

    return (
        rows.group_by("core")
        .agg(
            pl.col("core_pd", "core_cap", "core_lent").first(),
            applicants=pl.len(),
            offers=(limit > 0).sum(),
            requested=total(pl.col("request").fill_null(0)),
            offered=total(limit),
            mean_rate=by_amount("rate", limit),
            guarantee_worth=by_amount("guarantee_worth", limit * (pl.col("guarantee") > 0)),
        )
        .sort("offered", "core", descending=[True, False])
    )


def _profit_by_cutoff(priced: pl.DataFrame, pricing: Pricing) -> pl.DataFrame:
    """Each pays the rate that is proposed, or else the one that it needs, up to the highest."""
    rate = pl.coalesce("proposed_rate", "required_rate").clip(upper_bound=pricing.max_rate)
    priced = priced.drop_nulls("required_rate").sort("pd", maintain_order=True)
    lent, beyond = pl.col("limit") * years_of(priced), surplus(rate)
    curve = priced.select(
        cutoff="pd",
        lent=pl.col("limit").cum_sum(),
        expected_profit=(lent * (beyond + pricing.hurdle * pl.col("capital"))).cum_sum(),
        beyond_hurdle=(lent * beyond).cum_sum(),
    ).filter(pl.col("cutoff").is_last_distinct())
    return curve.reverse().gather_every(max(1, -(-len(curve) // _CURVE_POINTS))).reverse()
