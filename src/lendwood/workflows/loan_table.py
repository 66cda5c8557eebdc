"""What `portfolio` and `price` both start and end with."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from lendwood.requests.commands import PortfolioRequest, PriceRequest
from lendwood.requests.declaration import File, listed
from lendwood.runtime.outputs import together
from lendwood.schema.fields import FieldTable, HeaderMap
from lendwood.schema.headers import Headers
from lendwood.schema.names import require_column
from lendwood.tables.read import read_table
from lendwood.tables.write import write_table
from lendwood.wording.messages import Message, Option


def read_fields(request: PortfolioRequest | PriceRequest, layout: Headers) -> FieldTable:
    headers, table = HeaderMap(request.mapping, layout), read_table(request.scored, request)
    ignored = {require_column(table, name, Option("ignore")) for name in listed(request.ignore)}
    columns = headers.find(replace(table, frame=table.frame.drop(ignored)), layout)
    headers.check_all_seen()
    return columns


def account_of(columns: FieldTable) -> Message:
    """Which columns were used, each under its field's name where that differs."""
    names = (
        field if field == header else f"{field} ({header})"
        for field, header in columns.headers.items()
    )
    return Message("book.columns_used", columns=list(names))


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
