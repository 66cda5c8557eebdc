"""The portfolio in words, tables and charts."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lendwood.book.portfolio import Portfolio
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.formats import fixed, percent, whole
from lendwood.report.grids import Grid, grid
from lendwood.report.lending import LendingSummary, Loan, level_text
from lendwood.report.page import write_page
from lendwood.wording.words import Words

_CONCENTRATED = 0.25  # one chain's share of the exposure
_STEADY_TAIL = 50  # scenarios beyond a quantile


class BookSummary(LendingSummary):
    def __init__(self, result: Portfolio):
        super().__init__("portfolio", result.book, result.assumptions)
        self.result, self.exposure = result, result.exposure

    def headline(self) -> tuple[str, str]:
        result = self.result
        needs = self.t("needs", ecl=self.money(result.ecl), rwa=self.money(result.rwa))
        if not result.tails:
            return self.t("expected_only", expected=self.money(result.expected_loss)), needs
        tail = result.tails[-1]
        level, expected = level_text(tail.confidence), result.expected_loss
        headline = self.t(
            "headline", expected=self.money(expected), level=level, tail=self.money(tail.loss)
        )
        if expected >= result.expected_loss_without_guarantee or not tail.loss_without_guarantee:
            return headline, self.t("no_relief", needs=needs)
        return headline, self.t(
            "relief",
            needs=needs,
            expected=percent(1 - expected / result.expected_loss_without_guarantee, 0),
            tail=percent(1 - tail.loss / tail.loss_without_guarantee, 0),
            level=level,
        )

    def findings(self) -> list[tuple[str, str]]:
        """Each is a level and a sentence."""
        result, t, found = self.result, self.t, []
        if len(result.cores):
            core, share = result.cores["core", "share"].row(0)
            level = "warning" if share > _CONCENTRATED else "note"
            found.append((level, t("largest_core", core=core, share=percent(share))))
        if len(rated := result.cores.drop_nulls("loss_if_core_defaults")):
            worst = rated.row(rated["loss_if_core_defaults"].arg_max() or 0, named=True)
            loss = self.money(worst["loss_if_core_defaults"])
            found.append(("note", t("worst_core", core=worst["core"], loss=loss)))
        counts = [
            ("warning", "repeated_firms", result.book.repeated_firms),
            ("note", "assumed_guarantees", result.book.assumed["guarantee"]),
            ("note", "coreless_loans", result.loans["core"].null_count()),
            ("note", "refused_loans", result.book.refused),
            ("note", "left_out_loans", result.book.left_out),
            ("note", "termless_loans", result.loans["term_days"].null_count()),
            ("warning", "defaulted_loans", len(result.loans.filter(stage=3))),
        ]
        found += self.counted(counts)
        top = max(result.assumptions.confidence)
        if result.tails and (beyond := round(len(result.losses) * (1 - top))) < _STEADY_TAIL:
            found.append(("warning", t("few_scenarios", count=beyond, level=level_text(top))))
        return found

    def grids(self, cores: int, loans: int) -> dict[str, Grid]:
        """With so many of the largest cores and loans."""
        result = self.result
        shown = result.loans.top_k(loans, by=["expected_loss", "row"], reverse=[False, True])
        largest = shown.sort(["expected_loss", "row"], descending=[True, False]).to_dicts()
        return {
            "losses": self._losses(),
            "stages": self._totals(self.t("by_stage"), "stage", result.stages),
            "grades": self._totals(self.t("by_grade"), "grade", result.grades),
            "by_core": self._totals(
                self.t("by_core"), "core", result.cores.head(cores), len(result.cores)
            ),
            "stress": self._stress(),
            "cores": self._cores(cores),
            "risks": self.risks(largest, len(result.loans)),
            "loans": self._loans(largest),
            "provisions": self._provisions(largest),
            "capital": self.capital(largest),
            "assumptions": self.assumptions(),
        }

    def _totals(self, title: str, by: str, totals: pl.DataFrame, out_of: int = 0) -> Grid:
        def row(name: object, sums: Loan) -> dict[str, str]:
            exposure = sums["exposure"] or math.nan
            return {
                by: str(name),
                "loan_count": whole(sums["loans"]),
                "exposure": self.money(sums["exposure"]),
                "ecl": self.money(sums["ecl"]),
                "coverage": percent(sums["ecl"] / exposure, 2),
                "rwa": self.money(sums["rwa"]),
                "risk_weight": percent(sums["rwa"] / exposure),
            }

        rows = [row(sums[by], sums) for sums in totals.iter_rows(named=True)]
        result = self.result
        whole_book = {
            "loans": len(result.loans),
            "exposure": self.exposure,
            "ecl": result.ecl,
            "rwa": result.rwa,
        }
        rows += [row(self.t("total"), whole_book)] * (by == "stage")
        return grid(self.t, title, rows, out_of=out_of, styles={len(totals): "total"})

    def _stress(self) -> Grid:
        t, base = self.t, self.result.stress[0]
        rows = (
            {
                "case": t(f"cases.{test.kind}", subject=test.subject, size=test.size),
                "expected_loss": self.money(test.expected_loss),
                "times_base": fixed(test.expected_loss / (base.expected_loss or math.nan), 2),
                "ecl": self.money(test.ecl),
                "rwa": self.money(test.rwa),
            }
            for test in self.result.stress
        )
        return grid(t, t("stress_table"), rows, note=t("stress_note"), styles={0: "chosen"})

    def _losses(self) -> Grid:
        result, t = self.result, self.t

        def row(name: str, net: float, gross: float, ends: Sequence[float] = ()) -> dict[str, str]:
            return {
                "measure": name,
                "with_guarantees": self.money(net),
                "share_of_exposure": percent(net / self.exposure, 2),
                "without_guarantees": self.money(gross),
                "simulation_interval": " – ".join(map(self.money, ends)),
            }

        rows = [
            row(t("expected_loss"), result.expected_loss, result.expected_loss_without_guarantee)
        ]
        for tail in result.tails:
            level = level_text(tail.confidence)
            loss = tail.loss, tail.loss_without_guarantee
            shortfall = tail.expected_shortfall, tail.expected_shortfall_without_guarantee
            rows.append(row(t("level_loss", level=level), *loss, tail.loss_interval))
            rows.append(row(t("level_shortfall", level=level), *shortfall))
        note = t("loss_note", mean=self.money(result.losses.mean())) if result.tails else ""
        return grid(t, t("loss_table"), rows, note=note)

    def _cores(self, most: int) -> Grid:
        t, cores = self.t, self.result.cores
        is_costliest = pl.int_range(pl.len()) == pl.col("loss_if_core_defaults").arg_max()
        shown = cores.filter((pl.int_range(pl.len()) < most) | is_costliest)
        rows = (
            {
                "core": core["core"],
                "core_pd": percent(core["core_pd"], 2),
                "loan_count": whole(core["loans"]),
                "exposure": self.money(core["exposure"]),
                "share": percent(core["share"]),
                "expected_loss": self.money(core["expected_loss"]),
                "if_core_defaults": self.money(core["loss_if_core_defaults"]),
                "if_chain_defaults": self.money(core["loss_if_chain_defaults"]),
            }
            for core in shown.iter_rows(named=True)
        )
        note = t("core_note", index=fixed(self.result.herfindahl))
        return grid(t, t("core_table"), rows, note=note, out_of=len(cores))

    def _loans(self, loans: list[dict[str, Any]]) -> Grid:
        t = self.t
        rows = (
            {
                "loan": self.name(loan),
                "exposure": self.money(loan["exposure"]),
                "pd_in_year": percent(loan["pd_in_year"], 3),
                "correlation": fixed(loan["correlation"]),
                "joint_pd": percent(loan["joint_pd"], 4),
                "without_guarantees": self.money(loan["expected_loss_without_guarantee"]),
                "expected_loss": self.money(loan["expected_loss"]),
            }
            for loan in loans
        )
        return grid(t, t("loan_table"), rows, note=t("loan_note"), out_of=len(self.result.loans))

    def _provisions(self, loans: list[dict[str, Any]]) -> Grid:
        discount = self.result.assumptions.discount_rate
        rows = (
            {
                "loan": self.name(loan),
                "days_overdue": whole(loan["days_overdue"]),
                "pd_at_origination": percent(loan["pd_at_origination"], 3),
                "stage": str(loan["stage"]),
                "discount": percent(discount if loan["rate"] is None else loan["rate"], 2),
                "ecl": self.money(loan["ecl"]),
            }
            for loan in loans
        )
        return grid(self.t, self.t("provision_table"), rows, note=self.t("provision_note"))


def write_portfolio_report(result: Portfolio, path: str | Path) -> None:
    summary = BookSummary(result)
    write_page(
        path,
        summary.t,
        result=result,
        summary=summary,
        grids=summary.grids(cores=50, loans=25),
        level_text=level_text,
        histogram=result.tails and histogram(result, summary.t),
        exceedance=result.tails and _exceedance(result, summary.t),
    )


def histogram(result: Portfolio, t: Words) -> Chart:
    reach = 1.15 * result.tails[-1].loss or result.exposure
    counts, edges = np.histogram(result.losses, bins=70, range=(0, reach))
    marks = [(t("expected_loss"), result.expected_loss)]
    marks += [(t("level_loss", level=level_text(a.confidence)), a.loss) for a in result.tails]
    bars = Series("", (edges[:-1] + edges[1:]) / 2, counts / len(result.losses), style="bars")
    axes = Axis(t("loss"), low=0, high=reach), Axis(t("scenario_share"), percent=True)
    return Chart(*axes, [bars], marks, size="full")


def _exceedance(result: Portfolio, t: Words) -> Chart:
    scenarios = len(result.losses)
    beyond = np.unique(np.geomspace(min(10, scenarios), scenarios, 300).astype(int))
    net, gross = result.losses[-beyond], result.losses_without_guarantee[-beyond]
    curves = [
        Series(t("with_guarantees"), net, beyond / scenarios),
        Series(t("without_guarantees"), gross, beyond / scenarios, style="dashed", colour="grey"),
    ]
    axes = Axis(t("loss"), low=0), Axis(t("chance_of_more"), percent=True, log=True)
    return Chart(*axes, curves, size="full")
