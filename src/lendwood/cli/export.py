"""`lendwood export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by train.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="What to write.")],
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="sql|onnx", help="Default: the extension of FILE."),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option("--dialect", metavar="sqlite|duckdb|postgres|mysql", help="Default: sqlite."),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option("--table", metavar="NAME", help="The table to score. Default: applicants."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option("--keep", metavar="COL", help="Also return this column. Repeatable."),
    ] = None,
) -> None:
    """Write a model as SQL or ONNX that gives the same pd and grade."""
    from lendwood.cli.terminal import say
    from lendwood.export.files import export_model

    export_model(model, output, format, dialect, table, keep or ())
    say(f"Wrote {output} ({output.stat().st_size:,} bytes).")
