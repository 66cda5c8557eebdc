"""`lendwood portfolio`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lendwood.book.assumptions import Assumptions
from lendwood.cli import modelling, options

if TYPE_CHECKING:
    from lendwood.book.portfolio import Portfolio


def portfolio(
    scored: Annotated[
        Path,
        typer.Argument(
            metavar="SCORED",
            help="Loans with the columns pd, exposure, core, core_pd or core_rating (or R9), "
            "guarantee and lgd.",
        ),
    ],
    approved_only: Annotated[
        bool, typer.Option("--approved-only", help="Keep only the loans that `score` approved.")
    ] = False,
    lgd: Annotated[
        float, typer.Option(metavar="SHARE", help="The loss given default of loans without one.")
    ] = Assumptions.lgd,
    guarantee: Annotated[
        float, typer.Option(metavar="SHARE", help="The guaranteed share of loans without one.")
    ] = Assumptions.guarantee,
    economy_correlation: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="The economy's share of each firm's risk. Default: Basel's formula, by PD.",
        ),
    ] = None,
    chain_correlation: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="The core enterprise's share of a supplier's remaining risk."
        ),
    ] = Assumptions.chain_correlation,
    rating_pd: Annotated[
        list[str] | None,
        typer.Option(metavar="RATING=PD", help="The PD of a rating, as AA=0.002. Repeatable."),
    ] = None,
    confidence: Annotated[
        list[float] | None,
        typer.Option(metavar="LEVEL", help="Repeatable. Default: 0.99 and 0.999."),
    ] = None,
    scenarios: Annotated[
        int, typer.Option(metavar="N", help="How many scenarios to simulate.")
    ] = Assumptions.scenarios,
    seed: modelling.Seed = Assumptions.seed,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="FIELD=HEADER", help="Your header, as exposure=Balance. Repeatable."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help="Write each loan's expected losses."),
    ] = None,
    report: modelling.Report = None,
    lang: modelling.Lang = "en",
    n_jobs: modelling.Jobs = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    json: options.Json = False,
) -> None:
    """Work out a book's losses when core enterprises share the liability."""
    from lendwood.cli.terminal import note, say_json, working
    from lendwood.workflows import portfolio as workflow

    with working():
        result = workflow.portfolio(
            scored,
            approved_only=approved_only,
            lgd=lgd,
            guarantee=guarantee,
            economy_correlation=economy_correlation,
            chain_correlation=chain_correlation,
            rating_pds=rating_pd,
            confidence=confidence or Assumptions.confidence,
            scenarios=scenarios,
            seed=seed,
            mapping=mapping,
            output=output,
            report=report,
            lang=lang,
            n_jobs=n_jobs,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
        )
    for line in result.book.notes:
        note(line)
    if json:
        say_json(result.to_json())
    else:
        _show(result, lang)
    for path in filter(None, (output, report)):
        note(f"Wrote {path}.")


def _show(result: "Portfolio", lang: str) -> None:
    from lendwood.cli.terminal import say, say_table
    from lendwood.report.portfolio import Summary
    from lendwood.report.words import Words

    summary = Summary(result, Words("portfolio", lang))
    say(f"{summary.t('exposure')}: {summary.money(summary.exposure)}")
    for sentence in (*summary.headline(), *(text for _, text in summary.findings())):
        say(textwrap.fill(sentence, 100))
    grids = summary.losses(), summary.cores(12), summary.loans(5), summary.assumptions()
    for grid, text_columns in zip(grids, (1, 1, 2, 3), strict=True):
        if grid.rows:
            say()
            say_table(grid.header, grid.rows, text_columns)
        if grid.remark:
            say(grid.remark)
    say(textwrap.fill(summary.t("caveats"), 100))
