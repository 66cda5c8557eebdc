"""The options and the printing that `compare`, `train`, `score` and `monitor` share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lendwood.cli.options import option
from lendwood.cli.terminal import say, say_table

if TYPE_CHECKING:
    from lendwood.validation.findings import Finding
    from lendwood.validation.results import Backtest, Performance

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `lendwood train`.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The seed of all random draws.")]
Members = Annotated[
    int | None, option("--members", "N", "Subspaces of rs and rs-rab. Default: 10.")
]
Rounds = Annotated[int | None, option("--rounds", "N", "Rounds of rab and rs-rab. Default: 10.")]
Increasing = Annotated[
    list[str] | None, option("--increasing", "COL", "Risk may only rise with it. Repeatable.")
]
Decreasing = Annotated[
    list[str] | None, option("--decreasing", "COL", "Risk may only fall with it. Repeatable.")
]
Ratios = Annotated[
    bool, typer.Option("--ratios/--no-ratios", help="Let tuned-rs-rab derive ratios of columns.")
]
Report = Annotated[Path | None, option("--report", "PATH", "Write an HTML report here.")]
Lang = Annotated[str, option("--lang", "en|zh", "The language of the report and the verdicts.")]
ModelLang = Annotated[
    str | None, option("--lang", "en|zh", "English or Chinese. Default: as in training.")
]
Jobs = Annotated[int | None, option("--jobs", "N", "Threads. Default: all cores.")]
Scheduler = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on the Dask cluster at this address.")
]

_MARKS = {
    "en": {"verdict": "Verdict: ", "alarm": "ALARM: ", "warning": "Warning: ", "note": "Note: "},
    "zh": {"verdict": "结论：", "alarm": "警报：", "warning": "提示：", "note": "说明："},
}


def say_conclusions(verdict: "Finding", findings: Iterable["Finding"], lang: str) -> None:
    say("\n" + _MARKS[lang]["verdict"] + verdict.text(lang))
    for found in findings:
        say(_MARKS[lang][found.level] + found.text(lang))


def say_performance(rows: Iterable[tuple[str, "Performance"]]) -> None:
    say()
    say_table(
        ["", "Rows", "Risky", "AUC", "95% interval", "KS", "Log loss", "Brier"],
        [
            [
                *(name, f"{p.rows:,}", f"{p.risky_rows:,}", f"{p.auc:.3f}", span(p.auc_interval)),
                *(f"{p.ks:.3f}", f"{p.log_loss:.4f}", f"{p.brier:.4f}"),
            ]
            for name, p in rows
        ],
    )


def say_backtest(backtest: "Backtest") -> None:
    say()
    say_table(
        ["Grade", "PD up to", "Rows", "Risky", "Expected", "Actual", "Jeffreys p"],
        [
            [
                *(row.grade, f"{row.upper_pd:.2%}", f"{row.rows:,}", f"{row.risky_rows:,}"),
                *(f"{row.expected_rate:.2%}", f"{row.risky_rate:.2%}", f"{row.jeffreys_p:.3f}"),
            ]
            for row in backtest.grades
            if row.rows
        ],
    )


def span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.3f} to {interval[1]:.3f}"
