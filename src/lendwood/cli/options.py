"""Options that several commands share. Each has the name of its field in ReadOptions or Roles."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Data = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A CSV, TSV, Excel, Parquet, ARFF or JSON Lines file."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

Sheet = Annotated[
    str | None,
    option("--sheet", "NAME", "The Excel sheet, by name or number. Default: the first table."),
]
Encoding = Annotated[
    str | None, option("--encoding", "NAME", "A text file's encoding, such as gbk or utf-8.")
]
Decimal = Annotated[
    str | None, option("--decimal", "point|comma", "The decimal mark, to settle 1,234.")
]
Dates = Annotated[
    str | None, option("--dates", "dmy|mdy", "The order in dates, to settle 01/04/2024.")
]

Target = Annotated[
    str | None, option("--target", "COL", "The column of outcomes. Default: the last.")
]
Risky = Annotated[
    list[str] | None, option("--risky", "VALUE", "The target's value for risky. Repeatable.")
]
NonRisky = Annotated[
    list[str] | None,
    option("--non-risky", "VALUE", "A non-risky value, if the target has over two. Repeatable."),
]
Firm = Annotated[str | None, option("--firm", "COL", "The firm's id. Each firm stays in one fold.")]
Period = Annotated[str | None, option("--period", "COL", "The date, quarter or year of a row.")]
Weight = Annotated[str | None, option("--weight", "COL", "How many rows each row counts as.")]
Ignore = Annotated[
    list[str] | None, option("--ignore", "COL", "A column to leave out. Repeatable.")
]
Categorical = Annotated[
    list[str] | None, option("--categorical", "COL", "A column of categories. Repeatable.")
]
Numeric = Annotated[
    list[str] | None,
    option("--numeric", "COL", "A column of amounts that looks like an id. Repeatable."),
]
Ordered = Annotated[
    list[str] | None,
    option("--ordered", "COL=A,B,C", "A column whose values form this scale. Repeatable."),
]
SkipBadRows = Annotated[
    bool,
    typer.Option("--skip-bad-rows", help="Give a row with an unreadable cell a flag and no PD."),
]
