"""`lendwood monitor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lendwood.cli import modelling, options
from lendwood.cli.options import option
from lendwood.cli.terminal import note, say, say_json, say_table, working

if TYPE_CHECKING:
    from lendwood.studies.results import Monitoring

ALARM_STATUS = 3  # 1 is an error, and 2 a mistake in the options
_LISTED = 10

Target = Annotated[
    str | None, option("--target", "COL", "The column of outcomes. Default: as in training.")
]
Firm = Annotated[str | None, option("--firm", "COL", "The firm's id, for migration.")]
Exposure = Annotated[
    str | None, option("--exposure", "COL", "Amounts, for concentration. Default: exposure.")
]
Correlation = Annotated[
    float, typer.Option(metavar="RHO", help="The asset correlation of the binomial test.")
]


def monitor(
    model: modelling.Model,
    data: options.Data,
    target: Target = None,
    firm: Firm = None,
    period: options.Period = None,
    weight: options.Weight = None,
    exposure: Exposure = None,
    correlation: Correlation = 0.0,
    skip_bad_rows: options.SkipBadRows = False,
    report: modelling.Report = None,
    lang: modelling.ModelLang = None,
    json: options.Json = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
) -> None:
    """Check a model on new firms: drift, and back-tests once outcomes arrive.

    The exit status is 3 if there is an alarm, and 0 if not.
    """
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from lendwood.model.credit_model import load
    from lendwood.workflows import monitor as workflow

    with working():
        result = workflow.monitor(**arguments, log=note)
    if json:
        say_json(result.to_json())
    else:
        _say_population(result)
        if result.outcomes:
            modelling.say_backtest(result.outcomes.backtest)
            if result.outcomes.performance:
                modelling.say_performance([("Outcomes", result.outcomes.performance)])
        modelling.say_conclusions(result.verdict, result.findings, lang or load(model).lang)
    if report:
        note(f"Wrote {report}.")
    if result.verdict.level == "alarm":
        raise typer.Exit(ALARM_STATUS)


def _say_population(result: "Monitoring") -> None:
    say(
        f"\nMean PD {result.mean_pd:.2%}; {result.refused:.1%} refused; "
        f"{result.flagged_rows:,} rows flagged. Grade concentration "
        f"{result.concentration.index:.2f} "
        f"({result.training_concentration.index:.2f} in training).\n"
    )
    say_table(
        ["Largest shifts", "Status", "PSI", "Noise"],
        [
            [item.name, item.status, f"{item.psi:.3f}", f"{item.noise:.3f}"]
            for item in (result.score, *result.columns[:_LISTED])
        ],
        text_columns=2,
    )
    if result.migrations:
        say()
        say_table(
            ["From", "To", "Firms", "Downgraded", "Upgraded"],
            [
                [
                    m.from_period,
                    m.to_period,
                    f"{m.firms:,}",
                    f"{m.downgraded:.1%}",
                    f"{m.upgraded:.1%}",
                ]
                for m in result.migrations[-_LISTED:]
            ],
            text_columns=2,
        )
