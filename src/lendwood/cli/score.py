"""`lendwood score`."""

from pathlib import Path
from typing import Annotated

import typer

from lendwood.cli import modelling, options
from lendwood.cli.terminal import note, say, working

Output = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="OUT", help="A .csv, .xlsx, .parquet or .jsonl file."),
]
Reasons = Annotated[
    bool, typer.Option("--reasons/--no-reasons", help="Add up to four reasons to each row.")
]


def score(
    model: modelling.Model,
    data: options.Data,
    output: Output,
    reasons: Reasons = True,
    lang: modelling.ModelLang = None,
    skip_bad_rows: options.SkipBadRows = False,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    n_jobs: modelling.Jobs = None,
    scheduler: modelling.Scheduler = None,
) -> None:
    """Add each row's PD, grade, decision, reasons and flags."""
    arguments = dict(locals())
    from lendwood.workflows import score as workflow

    with working():
        tally = workflow.score(**arguments, log=note)
    approved = tally.rows - tally.refused - tally.skipped
    skipped = f", {tally.skipped:,} unreadable and without a PD" if tally.skipped else ""
    say(f"Wrote {output}: {approved:,} approved, {tally.refused:,} refused{skipped}.")
    say(f"{tally.flagged:,} of {tally.rows:,} rows flagged.")
