"""`lendwood inspect`."""

from lendwood.cli import options
from lendwood.wording.errors import LendwoodError


def inspect(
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
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    json: options.Json = False,
) -> None:
    """Show how a file is read: each column's role and kind, and likely leaks."""
    from lendwood.cli.terminal import say, say_json, say_table
    from lendwood.workflows import inspect as workflow

    result = workflow.inspect(
        data,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        dates=dates,
        target=target,
        risky=risky,
        non_risky=non_risky,
        firm=firm,
        period=period,
        weight=weight,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        ordered=ordered,
    )
    if json:
        say_json(result.to_json())
    else:
        say(f"Read {result.name}: {result.rows:,} rows ({result.reading}).")
        for line in (*result.notes, ""):
            say(line)
        rows = [
            [c.name, c.role, c.kind or "", f"{c.missing_share:7.1%}", c.detail]
            for c in result.columns
        ]
        say_table(["Column", "Role", "Kind", "Missing", "Details"], rows, text_columns=5)
        for leak in result.leaks:
            say(f"\n{leak}")
    if result.problems:
        raise LendwoodError("\n".join(result.problems))
