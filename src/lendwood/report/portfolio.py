"""The portfolio in words, tables and charts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from lendwood.book.portfolio import Portfolio
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.formats import fixed, number, percent, whole
from lendwood.report.grids import Grid, grid, page_words
from lendwood.report.page import write_page
from lendwood.wording.messages import Option
from lendwood.wording.words import Words

_CONCENTRATED = 0.25  # one chain's share of the exposure
_STEADY_TAIL = 50  # scenarios beyond a quantile


class BookSummary:
    """A portfolio's figures as text in one language."""

    def __init__(self, result: Portfolio):
        self.result, self.t = result, page_words("portfolio")
        self.exposure = result.exposure
        # Exposures may be in yuan or in millions: keep about four digits of a typical one.
        typical = self.exposure / len(result.loans)
        self._decimals = int(np.clip(4 - np.floor(np.log10(typical)), 0, 8))

    def money(self, amount: float | None) -> str:
        return fixed(amount, self._decimals)

    def headline(self) -> tuple[str, str]:
        result, tail = self.result, self.result.tails[-1]
        level, expected = level_text(tail.confidence), result.expected_loss
        headline = self.t(
            "headline", expected=self.money(expected), level=level, tail=self.money(tail.loss)
        )
        if expected >= result.expected_loss_without_guarantee or not tail.loss_without_guarantee:
            return headline, self.t("no_relief")
        return headline, self.t(
            "relief",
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
        ]
        found += [(level, t(key, count=whole(count))) for level, key, count in counts if count]
        top = result.tails[-1].confidence
        if (beyond := round(len(result.losses) * (1 - top))) < _STEADY_TAIL:
            found.append(("warning", t("few_scenarios", count=beyond, level=level_text(top))))
        return found

    def grids(self, cores: int, loans: int) -> dict[str, Grid]:
        """With so many of the largest cores and loans."""
        listed = {"cores": self._cores(cores), "loans": self._loans(loans)}
        return {"losses": self._losses(), **listed, "assumptions": self._assumptions()}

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
        note = t("loss_note", mean=self.money(result.losses.mean()))
        return grid(t, t("loss_table"), rows, note=note)

    def _cores(self, most: int) -> Grid:
        t, cores = self.t, self.result.cores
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
            for core in cores.head(most).iter_rows(named=True)
        )
        note = t("core_note", index=fixed(self.result.herfindahl))
        return grid(t, t("core_table"), rows, note=note, out_of=len(cores))

    def _loans(self, most: int) -> Grid:
        t = self.t
        loans = self.result.loans.sort("expected_loss", descending=True, maintain_order=True)
        rows = (
            {
                "loan": loan.get("loan") or loan["firm"] or t("row", row=loan["row"]),
                "core": loan["core"] or "",
                "exposure": self.money(loan["exposure"]),
                "pd": percent(loan["pd"], 2),
                "joint_pd": percent(loan["joint_pd"], 3),
                "guaranteed": percent(loan["guarantee"], 0),
                "without_guarantees": self.money(loan["expected_loss_without_guarantee"]),
                "expected_loss": self.money(loan["expected_loss"]),
            }
            for loan in loans.head(most).iter_rows(named=True)
        )
        return grid(t, t("loan_table"), rows, 2, note=t("loan_note"), out_of=len(loans))

    def _assumptions(self) -> Grid:
        given, book, t = self.result.assumptions, self.result.book, self.t
        rho, chain = given.economy_correlation, level_text(given.chain_correlation)
        if (mean := self.result.loans.select(pl.col("correlation").mean()).item()) is not None:
            chain = t("chain_value", value=chain, mean=percent(mean, 0))
        ratings = ", ".join(f"{name} {level_text(pd)}" for name, pd in book.rating_pds.items())
        values = {
            "economy_correlation": t("basel_formula") if rho is None else level_text(rho),
            "chain_correlation": chain,
            **{
                term: t("assumed_value", value=level_text(getattr(given, term)), count=whole(count))
                for term, count in book.assumed.items()
            },
            "rating_pds": ratings or t("not_used"),
            "confidence": ", ".join(map(level_text, given.confidence)),
            "scenarios": whole(given.scenarios),
            "seed": str(given.seed),
        }
        rows = (
            {
                "assumption": t(f"options.{name}.label"),
                "option": t.say(Option(name)),
                "value": value,
            }
            for name, value in values.items()
        )
        return grid(t, t("assumption_table"), rows, 3)


def level_text(share: float) -> str:
    return f"{number(100 * share, 6)}%"


def write_portfolio_report(result: Portfolio, path: str | Path) -> None:
    summary = BookSummary(result)
    write_page(
        path,
        summary.t,
        result=result,
        summary=summary,
        grids=summary.grids(cores=50, loans=25),
        level_text=level_text,
        histogram=histogram(result, summary.t),
        exceedance=_exceedance(result, summary.t),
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
