"""The portfolio in words, tables and charts. The terminal and the HTML report share the tables."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lendwood.book.portfolio import Portfolio
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.formats import fixed, number, percent, whole
from lendwood.report.words import Words

_CONCENTRATED = 0.25  # one chain's share of the exposure
_STEADY_TAIL = 50  # scenarios beyond a quantile


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    remark: str = ""


class Summary:
    """A portfolio's figures as text in one language."""

    def __init__(self, result: Portfolio, words: Words):
        self.result, self.t = result, words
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

    def losses(self) -> Grid:
        result, t = self.result, self.t

        def row(name: str, net: float, gross: float, interval: tuple[float, ...] = ()) -> list[str]:
            span = " – ".join(map(self.money, interval))
            return [name, self.money(net), percent(net / self.exposure, 2), self.money(gross), span]

        rows = [
            row(t("expected_loss"), result.expected_loss, result.expected_loss_without_guarantee)
        ]
        for tail in result.tails:
            level = level_text(tail.confidence)
            loss = tail.loss, tail.loss_without_guarantee
            shortfall = tail.expected_shortfall, tail.expected_shortfall_without_guarantee
            rows.append(row(t("level_loss", level=level), *loss, tail.loss_interval))
            rows.append(row(t("level_shortfall", level=level), *shortfall))
        keys = "measure with_guarantees share_of_exposure without_guarantees simulation_interval"
        return self._grid(keys, rows, len(rows))

    def cores(self, most: int) -> Grid:
        losses = ("expected_loss", "loss_if_core_defaults", "loss_if_chain_defaults")
        rows = [
            [
                *(core["core"], percent(core["core_pd"], 2), whole(core["loans"])),
                *(self.money(core["exposure"]), percent(core["share"])),
                *(self.money(core[loss]) for loss in losses),
            ]
            for core in self.result.cores.head(most).iter_rows(named=True)
        ]
        keys = "core core_pd loan_count exposure share expected_loss if_core_defaults"
        return self._grid(f"{keys} if_chain_defaults", rows, len(self.result.cores))

    def loans(self, most: int) -> Grid:
        loans = self.result.loans.sort("expected_loss", descending=True, maintain_order=True)
        rows = [
            [
                loan.get("loan") or loan["firm"] or self.t("row", row=loan["row"]),
                *(loan["core"] or "", self.money(loan["exposure"]), percent(loan["pd"], 2)),
                *(percent(loan["joint_pd"], 3), percent(loan["guarantee"], 0)),
                self.money(loan["expected_loss_without_guarantee"]),
                self.money(loan["expected_loss"]),
            ]
            for loan in loans.head(most).iter_rows(named=True)
        ]
        keys = "loan core exposure pd joint_pd guaranteed without_guarantees expected_loss"
        return self._grid(keys, rows, len(loans))

    def assumptions(self) -> Grid:
        given, book, t = self.result.assumptions, self.result.book, self.t
        rho, chain = given.economy_correlation, level_text(given.chain_correlation)
        if (mean := self.result.loans.select(pl.col("correlation").mean()).item()) is not None:
            chain = t("chain_value", value=chain, mean=percent(mean, 0))
        ratings = ", ".join(f"{name} {level_text(pd)}" for name, pd in book.rating_pds.items())

        def assumed(term: str, value: float) -> tuple[str, str, str]:
            text = t("assumed_value", value=level_text(value), count=whole(book.assumed[term]))
            return f"assumed_{term}", f"--{term}", text

        economy = t("basel_formula") if rho is None else level_text(rho)
        entries = [
            ("economy_correlation", "--economy-correlation", economy),
            ("chain_correlation", "--chain-correlation", chain),
            assumed("lgd", given.lgd),
            assumed("guarantee", given.guarantee),
            ("rating_pds", "--rating-pd", ratings or t("not_used")),
            ("confidence", "--confidence", ", ".join(map(level_text, given.confidence))),
            ("scenario_count", "--scenarios", whole(given.scenarios)),
            ("seed", "--seed", str(given.seed)),
        ]
        rows = [[t(key), option, value] for key, option, value in entries]
        return self._grid("assumption option value", rows, len(rows))

    def _grid(self, keys: str, rows: list[list[str]], count: int) -> Grid:
        remark = self.t("shown", shown=len(rows), count=whole(count)) if len(rows) < count else ""
        return Grid([self.t(key) for key in keys.split()], rows, remark)


def level_text(share: float) -> str:
    return f"{number(100 * share, 6)}%"


def write_report(path: str | Path, result: Portfolio, words: Words) -> None:
    from lendwood.report.page import write_page

    write_page(
        path,
        words,
        result=result,
        summary=Summary(result, words),
        level_text=level_text,
        histogram=_histogram(result, words),
        exceedance=_exceedance(result, words),
    )


def _histogram(result: Portfolio, t: Words) -> Chart:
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
