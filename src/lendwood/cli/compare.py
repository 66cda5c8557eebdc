"""`lendwood compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lendwood.cli import modelling, options
from lendwood.cli.options import option
from lendwood.cli.terminal import note, say, say_json, say_table, working

if TYPE_CHECKING:
    from lendwood.studies.results import Comparison, MethodResult

Methods = Annotated[
    list[str] | None,
    option("--method", "M", "dt, rs, rab, rs-rab, tuned-rs-rab or scorecard. Repeatable."),
]
Folds = Annotated[int, typer.Option(metavar="N", help="Folds of the cross-validation.")]
Repeats = Annotated[int, typer.Option(metavar="N", help="Times to repeat it with new folds.")]
Weka = Annotated[
    bool, typer.Option("--weka", help="Repeat a WEKA run: its folds, random draws and ties.")
]
Rates = Annotated[
    list[float] | None, option("--rate", "R", "A subspace rate. Repeatable. Default: 0.5 to 0.9.")
]
Predictions = Annotated[
    Path | None, option("--predictions", "FILE", "Write the out-of-fold predictions here.")
]


def compare(
    data: options.Data,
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
    method: Methods = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    seed: modelling.Seed = 1,
    weka: Weka = False,
    rate: Rates = None,
    members: modelling.Members = None,
    rounds: modelling.Rounds = None,
    increasing: modelling.Increasing = None,
    decreasing: modelling.Decreasing = None,
    ratios: modelling.Ratios = True,
    predictions: Predictions = None,
    report: modelling.Report = None,
    lang: modelling.Lang = "en",
    json: options.Json = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    n_jobs: modelling.Jobs = None,
    scheduler: modelling.Scheduler = None,
) -> None:
    """Cross-validate the methods side by side, as the paper does."""
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from lendwood.workflows import compare as workflow

    with working():
        result = workflow.compare(**arguments, log=note)
    if json:
        say_json(result.to_json())
    else:
        _say_table_2(result)
        _say_sweep(result)
        modelling.say_conclusions(result.verdict, result.findings, lang)
    for path in filter(None, (predictions, report)):
        note(f"Wrote {path}.")


def _say_table_2(result: "Comparison") -> None:
    folds, repeats = result.settings["folds"], result.settings["repeats"]
    kind = (
        "WEKA's folds"
        if result.weka
        else "whole firms held out"
        if result.by_firm
        else "stratified"
    )
    times = f", {repeats} times" if repeats > 1 else ""
    say(f"\n{folds}-fold cross-validation{times} ({kind}), counts pooled: the paper's Table 2")
    header = ["Method", "Rate", "Accuracy", "Type I", "Type II", "F-measure", "AUC", "95% interval"]
    say_table(header, map(_figures, result.table))
    say("Type I: non-risky firms refused. Type II: risky firms passed. F: of the non-risky class.")
    if result.random_folds:
        say("\nOptimistic: random folds, which put one firm on both sides")
        say_table(header, map(_figures, result.random_folds))
    if result.weka:
        say("\nWEKA's class-weighted figures, which are what the paper's Table 2 prints")
        say_table(
            ["Method", "Rate", "TP rate", 'FP rate ("Type I")', '1 - TP ("Type II")', "F-measure"],
            [
                [
                    *_name(row),
                    *(f"{x:.2%}" for x in (w.tp_rate, w.fp_rate, 1 - w.tp_rate, w.f_measure)),
                ]
                for row in result.table
                for w in [row.counts.weighted]
            ],
        )


def _say_sweep(result: "Comparison") -> None:
    swept: dict[str, dict[float, str]] = {}
    for row in result.results:
        if row.rate is not None:
            swept.setdefault(_name(row)[0], {})[row.rate] = f"{row.counts.accuracy:.2%}"
    if len(result.results) > len(result.table):
        say("\nAccuracy by subspace rate: the paper's Figure 2")
        header = ["Method", *(f"{rate:g}" for rate in next(iter(swept.values())))]
        say_table(header, [[title, *cells.values()] for title, cells in swept.items()])


def _name(row: "MethodResult") -> list[str]:
    from lendwood.methods.by_name import METHODS

    return [METHODS[row.method].title, "" if row.rate is None else f"{row.rate:g}"]


def _figures(row: "MethodResult") -> list[str]:
    counts = row.counts
    shares = counts.accuracy, counts.type_i_error, counts.type_ii_error, counts.f_measure
    ranking = f"{row.auc:.3f}", modelling.span(row.auc_interval)
    return [*_name(row), *(f"{share:.2%}" for share in shares), *ranking]
