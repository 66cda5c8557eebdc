"""`lendwood train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lendwood.cli import modelling, options
from lendwood.cli.options import option
from lendwood.cli.terminal import note, say, say_json, say_table, working

if TYPE_CHECKING:
    from lendwood.studies.results import TrainingResult

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
]
Method = Annotated[
    str, typer.Option(metavar="M", help="tuned-rs-rab, scorecard, dt, rs, rab or rs-rab.")
]
Report = Annotated[
    Path | None, option("--report", "PATH", "The HTML report. Default: beside the model.")
]
Lang = Annotated[str, option("--lang", "en|zh", "The language of the report and the reasons.")]
Horizon = Annotated[int, typer.Option(metavar="MONTHS", help="How far the labels look ahead.")]
DefaultRate = Annotated[
    float | None,
    option("--default-rate", "RATE", "Anchor the PD to the portfolio's rate, such as 0.02."),
]
Cutoff = Annotated[
    float | None, option("--cutoff", "PD", "Refuse from this PD on. Default: the default rate.")
]
CostRatio = Annotated[
    float | None,
    option("--cost-ratio", "N", "Set the cut-off: a missed risky firm costs N refused good ones."),
]
Grades = Annotated[
    str | None,
    option("--grades", "SCALE", "Grades and upper PDs, as A=0.01,B=0.05,C=1 or in a file."),
]
Rate = Annotated[
    float | None, option("--rate", "R", "The subspace rate. Default: 0.8 in rs, 0.6 in rs-rab.")
]
_LISTED = 5


def train(
    data: options.Data,
    output: Output,
    target: options.Target = None,
    risky: options.Risky = None,
    non_risky: options.NonRisky = None,
    firm: options.Firm = None,
    period: options.Period = None,
    weight: options.Weight = None,
    ignore: options.Ignore = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    ordered: options.Ordered = None,
    method: Method = "tuned-rs-rab",
    horizon: Horizon = 12,
    default_rate: DefaultRate = None,
    cutoff: Cutoff = None,
    cost_ratio: CostRatio = None,
    grades: Grades = None,
    increasing: modelling.Increasing = None,
    decreasing: modelling.Decreasing = None,
    ratios: modelling.Ratios = True,
    rate: Rate = None,
    members: modelling.Members = None,
    rounds: modelling.Rounds = None,
    seed: modelling.Seed = 1,
    report: Report = None,
    lang: Lang = "en",
    json: options.Json = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    n_jobs: modelling.Jobs = None,
    scheduler: modelling.Scheduler = None,
) -> None:
    """Train and validate a PD model, and write its file and report."""
    report = report or output.parent / f"{output.stem}.html"
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from lendwood.workflows import train as workflow

    with working():
        model = workflow.train(**arguments, log=note)
    result = model.training
    assert result is not None
    if json:
        say_json({**result.to_json(), "model": str(output), "report": str(report)})
    else:
        _say_validation(result)
        _say_drivers(result)
        modelling.say_conclusions(result.verdict, result.findings, lang)
        say(f"\n{model.describe()}")
    note(f"Wrote {output} and {report}.")


def _say_validation(result: "TrainingResult") -> None:
    validation = result.validation
    held_out = "whole firms held out" if validation.by_firm else f"{validation.folds} folds"
    rows = [(f"Out of fold ({held_out})", validation.performance)]
    if later := validation.out_of_time:
        rows.append((f"Out of time (tested on {later.period})", later.performance))
    if validation.random_folds:
        rows.append(("Random folds (optimistic)", validation.random_folds))
    if validation.challenger:
        rows.append(("Scorecard challenger", validation.challenger.performance))
    modelling.say_performance(rows)
    modelling.say_backtest(validation.backtest)
    chosen = validation.decisions.chosen
    say(
        f"\nA cut-off of {chosen.cutoff:.2%} catches {1 - chosen.type_ii_error:.1%} of risky firms "
        f"and refuses {chosen.type_i_error:.1%} of the others."
    )


def _say_drivers(result: "TrainingResult") -> None:
    from lendwood.model.glossary import label

    for title, listed in (("Main columns", result.importance), ("Derived ratios", result.ratios)):
        if listed:
            say()
            rows = [[label(item.name), f"{item.share:.1%}"] for item in listed[:_LISTED]]
            say_table([title, "Importance"], rows)
    if result.method == "scorecard":
        say(f"\nA firm's score is {result.points.base:.1f} plus its points. More is safer.")
        rows = [
            [row.column, row.bin or "missing", f"{row.points:.1f}"] for row in result.points.rows
        ]
        say_table(["Column", "Bin", "Points"], rows, text_columns=2)
