"""The tables that the training and the monitoring report share."""

from collections.abc import Iterable, Mapping

import polars as pl

from lendwood.report.formats import ABSENT, number, percent
from lendwood.report.grids import Cell, Grid, Mark, figures, grid
from lendwood.studies.benchmarking import Contest
from lendwood.validation.confusion import Counts
from lendwood.validation.results import Backtest, GradeRow, Performance, PeriodRow
from lendwood.wording.findings import Finding
from lendwood.wording.messages import Message
from lendwood.wording.words import Words

_WORTH_WATCHING = 0.05
_FIRMS_SHOWN = 10


def performances(
    t: Words, caption: str, named: Mapping[str, Performance | None], note: str = ""
) -> Grid:
    names = "rows risky_rows auc auc_interval gini ks log_loss brier"
    rows = ({"": name, **figures(t, p, names)} for name, p in named.items() if p)
    return grid(t, t(caption), rows, note=note, detail=["gini"])


def backtest(t: Words, test: Backtest, findings: Iterable[Finding]) -> Grid:
    too_low = {found.figures["grade"] for found in findings if found.code == "grade_too_low"}

    def result(row: GradeRow) -> Cell:
        if row.jeffreys_p is None:
            return ABSENT
        level = "note" if row.jeffreys_p < _WORTH_WATCHING else "good"
        level = "warning" if row.grade in too_low else level
        return Mark(t.term("test", level), level)

    names = "grade upper_pd rows share mean_pd expected_rate risky_rate risky_rows critical_count"
    rows = (figures(t, g, f"{names} jeffreys_p") | {"result": result(g)} for g in test.grades)
    detail = "share", "mean_pd", "critical_count"
    return grid(t, t("backtest_table"), rows, note=t("backtest_note"), detail=detail)


def confusion(t: Words, c: Counts) -> Grid:
    rows = (
        {
            "outcome": t(outcome),
            "approved": number(passed),
            "turned_down": number(refused),
            "total": number(passed + refused),
            "error_rate": percent(error),
        }
        for outcome, passed, refused, error in (
            ("non_risky", c.non_risky_passed, c.non_risky_refused, c.type_i_error),
            ("risky", c.risky_missed, c.risky_caught, c.type_ii_error),
        )
    )
    return grid(t, t("confusion"), rows)


def periods(t: Words, lines: Iterable[PeriodRow]) -> Grid:
    rows = (figures(t, line, "period rows mean_pd risky_rows risky_rate auc") for line in lines)
    return grid(t, t("period_table"), rows)


def benchmark(t: Words, contest: Contest | None) -> dict[str, Grid]:
    if contest is None:
        return {}
    b = contest.figures
    aucs = (
        [figures(t, b, "auc benchmark_auc") | figures(t, b.lead, "difference interval")]
        if b.lead
        else []
    )
    swaps = (
        {
            "model": t.term("decision", swap.decision),
            "rival": t.term("decision", swap.benchmark_decision),
        }
        | figures(t, swap, "rows risky_rows risky_rate")
        for swap in b.swaps
    )

    def differing(caption: str, firms: pl.DataFrame) -> Grid:
        shown = (
            firms.unique("firm", keep="first", maintain_order=True) if "firm" in firms else firms
        )
        rows = (
            {key: str(row[key] or "") for key in ("row", "firm", "period") if key in row}
            | {
                "rival": row["benchmark"],
                "pd": percent(row["pd"], 2),
                "outcome": t(("non_risky", "risky")[row["risky"]])
                if row["risky"] is not None
                else ABSENT,
            }
            for row in shown.head(_FIRMS_SHOWN).iter_rows(named=True)
        )
        return grid(t, t(caption), rows, firms.width - 5, out_of=len(shown))

    is_refused = contest.firms["decision"] == "refuse"
    return {
        "benchmark": grid(t, t("benchmark_table", column=b.column), aucs, 0),
        "swaps": grid(t, t("swap_table"), swaps, 2),
        "only_model": differing("only_model", contest.firms.filter(is_refused)),
        "only_benchmark": differing("only_benchmark", contest.firms.filter(~is_refused).reverse()),
    }


def left_out(t: Words, reasons: Mapping[str, Message]) -> Grid:
    rows = ({"left_column": column, "why": t.say(reason)} for column, reason in reasons.items())
    return grid(t, t("left_out"), rows, 2)
