"""The offers in words, tables and charts."""

from pathlib import Path
from typing import Any

import polars as pl

from lendwood.book.offers import Offers
from lendwood.book.prices import PARTS
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.formats import percent, whole
from lendwood.report.grids import Grid, grid
from lendwood.report.lending import LendingSummary
from lendwood.report.page import write_page


class OfferSummary(LendingSummary):
    def __init__(self, result: Offers) -> None:
        super().__init__("offers", result.book, result.assumptions)
        self.result, self.made = result, result.offers.filter(pl.col("limit") > 0)

    def headline(self) -> str:
        result = self.result
        if self.made.is_empty():
            return self.t("none_made", applicants=len(result.offers))
        amounts = {"offered": self.money(result.offered), "requested": self.money(result.requested)}
        return self.t(
            "headline",
            count=len(self.made),
            applicants=len(result.offers),
            rate=result.mean_rate,
            **amounts,
        )

    def findings(self) -> list[tuple[str, str]]:
        counts = [
            (
                "warning",
                "short_proposals",
                len(self.made.filter(pl.col("proposed_rate") < pl.col("rate"))),
            ),
            ("warning", "repeated_firms", self.book.repeated_firms),
            ("note", "termless", self.made["term_days"].null_count()),
        ]
        return self.counted(counts)

    def grids(self, chains: int, offers: int) -> dict[str, Grid]:
        """With so many of the largest chains and offers."""
        largest = self.made.sort(["limit", "row"], descending=[True, False]).head(offers).to_dicts()
        return {
            "outcomes": self._outcomes(),
            "chains": self._chains(chains),
            "limits": self._limits(largest),
            "prices": self._prices(largest),
            "risks": self.risks(largest, len(self.made)),
            "capital": self.capital(largest),
            "assumptions": self.assumptions(),
        }

    def profit_chart(self) -> Chart:
        t, curve = self.t, self.result.cutoffs.filter(pl.col("cutoff") > 0)
        series = [
            Series(t("expected_profit"), curve["cutoff"], curve["expected_profit"]),
            Series(t("beyond_hurdle"), curve["cutoff"], curve["beyond_hurdle"], colour="amber"),
        ]
        marks = [(t("highest_offered"), pd) for pd in self.made["pd"].top_k(1) if pd]
        return Chart(
            Axis(t("cutoff_axis"), percent=True, log=True), Axis(t("profit")), series, marks, "full"
        )

    def _outcomes(self) -> Grid:
        t = self.t
        groups = self.result.offers.group_by(
            why=pl.coalesce("no_offer", "limited_by"), is_made=pl.col("limit") > 0
        )
        sums = groups.agg(pl.len(), pl.sum("request", "limit")).sort(
            ["is_made", "len", "why"], descending=True
        )
        rows = (
            {
                "result": t("made" if is_made else "not_made"),
                "why": t(f"because.{why}"),
                "applicants": whole(count),
                "requested": self.money(request),
                "offered": self.money(limit),
            }
            for why, is_made, count, request, limit in sums.rows()
        )
        return grid(t, t("outcome_table"), rows, 2)

    def _chains(self, most: int) -> Grid:
        t, chains = self.t, self.result.chains
        rows = (
            {
                "core": chain["core"] or t("none"),
                "applicants": whole(chain["applicants"]),
                "offer_count": whole(chain["offers"]),
                "offered": self.money(chain["offered"]),
                "lent": self.money(chain["core_lent"]),
                "cap": self.money(chain["core_cap"]),
                "mean_rate": percent(chain["mean_rate"], 2),
                "guarantee_worth": percent(chain["guarantee_worth"], 2),
            }
            for chain in chains.head(most).iter_rows(named=True)
        )
        return grid(t, t("chain_table"), rows, note=t("chain_note"), out_of=len(chains))

    def _limits(self, offers: list[dict[str, Any]]) -> Grid:
        t = self.t
        rows = (
            {
                "loan": self.name(offer),
                "limited_by": t(f"because.{offer['limited_by']}"),
                "requested": self.money(offer["request"]),
                "limit": self.money(offer["limit"]),
                "rate": percent(offer["rate"], 2),
                "guarantee_worth": percent(offer["guarantee_worth"], 2),
                "proposed_rate": percent(offer["proposed_rate"], 2),
                "proposed_return": percent(offer["proposed_return"]),
            }
            for offer in offers
        )
        return grid(t, t("limit_table"), rows, 2, note=t("limit_note"), out_of=len(self.made))

    def _prices(self, offers: list[dict[str, Any]]) -> Grid:
        rows = (
            {"loan": self.name(offer), "unpaid_pd": percent(offer["unpaid_pd"], 4)}
            | {f"part.{part}": percent(offer[part], 3) for part in PARTS}
            | {"rate": percent(offer["rate"], 3)}
            for offer in offers
        )
        return grid(
            self.t,
            self.t("price_table"),
            rows,
            note=self.t("price_note"),
            out_of=len(self.made),
            detail=["unpaid_pd"],
        )


def write_offers_report(result: Offers, path: str | Path) -> None:
    summary = OfferSummary(result)
    write_page(
        path, summary.t, result=result, summary=summary, grids=summary.grids(chains=50, offers=25)
    )
