"""What `portfolio` and `price` both start and end with."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from lendwood.requests.commands import PortfolioRequest, PriceRequest
from lendwood.requests.declaration import File, listed
from lendwood.runtime.outputs import together
from lendwood.schema.fields import FieldTable, HeaderMap
from lendwood.schema.headers import Headers
from lendwood.schema.names import find_column, require_column
from lendwood.tables.table import Table
from lendwood.tables.write import write_table
from lendwood.wording.messages import Message, Option


def read_fields(
    request: PortfolioRequest | PriceRequest, *tables: tuple[Table, Headers]
) -> list[FieldTable]:
    """A column that is mapped or ignored may be in any of the tables."""
    headers, ignored = (
        HeaderMap(request.mapping, *(each for _, each in tables)),
        listed(request.ignore),
    )
    for name in ignored:
        if not any(find_column(table, name) for table, _ in tables):
            require_column(tables[0][0], name, Option("ignore"))
    found = []
    for table, layout in tables:
        dropped = {column for name in ignored if (column := find_column(table, name))}
        found.append(headers.find(replace(table, frame=table.frame.drop(dropped)), layout))
    headers.check_all_seen()
    return found


def account_of(columns: FieldTable, id: str = "book.columns_used") -> Message:
    """Which columns were used, each under its field's name where that differs."""
    names = (
        field if field == header else f"{field} ({header})"
        for field, header in columns.headers.items()
    )
    return Message(id, name=columns.table.name, columns=list(names))


def write_results(
    request: PortfolioRequest | PriceRequest,
    rows: pl.DataFrame,
    write_report: Callable[[File], None],
) -> None:
    with together():
        if request.output is not None:
            write_table(rows, request.output)
        if request.report is not None:
            write_report(request.report)
