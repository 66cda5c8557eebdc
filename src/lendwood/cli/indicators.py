"""`lendwood indicators`."""

from pathlib import Path
from typing import Annotated

import typer

from lendwood.cli import options
from lendwood.wording.errors import LendwoodError


def indicators(
    statements: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="STATEMENTS...", help="Balance sheets and income statements, together or apart."
        ),
    ] = None,
    links: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Each SME's core enterprise, dates and scores."),
    ] = None,
    events: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Defaults or *ST dates: columns firm and date."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="OUT", help="The table to write.")
    ] = None,
    horizon: Annotated[
        int, typer.Option(metavar="MONTHS", help="How far the label looks ahead.")
    ] = 12,
    same_date: Annotated[
        bool, typer.Option("--same-date", help="Label by the status on the statement's own date.")
    ] = False,
    plain_st: Annotated[
        bool, typer.Option("--plain-st", help="Count plain ST as risky, as well as *ST.")
    ] = False,
    observed_until: Annotated[
        str | None,
        typer.Option(
            metavar="DATE", help="Outcomes are complete to this day. Default: the data's last."
        ),
    ] = None,
    flows: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN",
            help="What flows cover: year-to-date (the default), quarterly or yearly.",
        ),
    ] = None,
    year_end: Annotated[
        int, typer.Option(metavar="MONTH", help="The month in which the financial year ends.")
    ] = 12,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="FIELD=HEADER", help="Your header, as revenue=Turnover. Repeatable."
        ),
    ] = None,
    firm_id: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="The firm of files without a firm column. Default: the file's name."
        ),
    ] = None,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE.xlsx", help="Only write a workbook to fill in.")
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
) -> None:
    """Build the paper's 18 indicators from financial statements."""
    from lendwood.cli.terminal import note, say, say_table
    from lendwood.workflows import indicators as workflow

    if template is not None:
        if statements or links or events or output:
            raise LendwoodError("--template only writes an empty workbook. Give it alone.")
        workflow.indicators_template(template)
        say(f"Wrote {template}. Fill it in, then run: lendwood indicators {template} -o OUT.csv")
        return
    if statements and output is None:
        raise LendwoodError("Name the table to write, as -o indicators.csv.")
    result = workflow.indicators(
        *statements or (),
        links=links,
        events=events,
        output=output,
        horizon=horizon,
        same_date=same_date,
        plain_st=plain_st,
        observed_until=observed_until,
        flows=flows,
        year_end=year_end,
        mapping=mapping,
        firm_id=firm_id,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        dates=dates,
    )
    frame = result.frame
    for line in result.notes:
        note(line)
    if result.causes:
        say_table(["Flag", "Rows"], [[cause, f"{n:,}"] for cause, n in result.causes.items()])
    say(f"Wrote {output}: {len(frame):,} rows of {frame['firm'].n_unique():,} firms.")
    if "risky" in frame:
        risky = frame["risky"]
        say(f"{risky.count():,} rows have a label, and {risky.sum():,} of those are risky (1).")
