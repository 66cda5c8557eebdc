"""A table's rows, a page at a time, and one row in full."""

from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Depends, Request, Response

from lendwood.requests.data import ReadOptions
from lendwood.schema.names import FIRM_NAMES, find_column
from lendwood.schema.results import DECISIONS, FLAGS, REASON_COLUMNS
from lendwood.service.uploads import download
from lendwood.tables.table import Table
from lendwood.tables.write import write_table
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import described, existing, table_in
from lendwood.workbench.forms import Typed, offered, reading_of, typed_in
from lendwood.workbench.layout import page
from lendwood.workbench.sheets import Selection, heading_of, shown_rows

routes = APIRouter()
Selected = Annotated[Selection, Depends()]
_READING = offered(ReadOptions)
PAGE_ROWS, _MOST_COLUMNS = 50, 100
_EXCEL_CELLS = 500_000  # more would keep the user waiting, and a CSV opens in Excel too
_LEADING = {
    "scored": ["pd", "grade", "decision", "reason_1", FLAGS],
    "offers": ["pd", "request", "limit", "rate", "limited_by", "no_offer"],
    "loans": ["pd", "exposure", "expected_loss", "stage", "ecl", "rwa"],
}


@routes.get("/rows")
def rows(request: Request, selection: Selected, name: str = "", start: int = 0) -> Response:
    table, kind = _opened(request, name)
    positions, columns = selection.positions(table, kind), _in_order(table, kind)[:_MOST_COLUMNS]
    start = min(max(start, 0), max(len(positions) - 1, 0) // PAGE_ROWS * PAGE_ROWS)
    shown = positions.slice(start, PAGE_ROWS)
    frame = table.frame[shown]
    cells = shown_rows(frame.select(map(frame.get_column, columns)), kind)
    return page(
        request,
        "rows",
        name=name,
        kind=kind,
        heading=partial(heading_of, kind),
        table=table,
        selection=selection,
        seen=_version(name),
        reading=_READING,
        typed=_typed(request),
        columns=columns,
        rows=list(zip(shown, cells, strict=True)),
        start=start,
        step=PAGE_ROWS,
        count=len(positions),
        fits_excel=len(positions) * table.frame.width <= _EXCEL_CELLS,
        **_tallies(table.frame, kind),
    )


@routes.get("/row")
def row(request: Request, selection: Selected, name: str = "", at: int = 0) -> Response:
    table, kind = _opened(request, name)
    if not 0 <= at < len(table):
        raise LendwoodError("workbench.no_page")
    positions = selection.positions(table, kind)
    place = positions.index_of(at)
    before, after = (
        None if place is None or not 0 <= place + way < len(positions) else positions[place + way]
        for way in (-1, 1)
    )
    firm, raw = find_column(table, FIRM_NAMES), table.frame.row(at, named=True)
    return page(
        request,
        "row",
        name=name,
        kind=kind,
        heading=partial(heading_of, kind),
        number=int(table.row_numbers[at]),
        firm=firm and raw[firm],
        decision=raw.get("decision"),
        cells=shown_rows(table.frame.slice(at, 1), kind)[0],
        leading=[column for column in _LEADING.get(kind, []) if column in raw],
        reason_columns=REASON_COLUMNS,
        before=before,
        after=after,
    )


@routes.get("/selection")
def selected_rows(
    request: Request, selection: Selected, name: str = "", excel: bool = False
) -> Response:
    table, kind = _opened(request, name)
    write = partial(write_table, table.frame[selection.positions(table, kind)], like=table)
    return download(f"{PurePosixPath(name).stem}-rows.{'xlsx' if excel else 'csv'}", write)


def _opened(request: Request, name: str) -> tuple[Table, str]:
    """A list's links say which version of the file they count rows in."""
    seen = request.query_params.get("seen")
    if seen and seen != _version(name) and request.scope["path"] != "/rows":
        raise LendwoodError("workbench.replaced", name=name)
    table, file = table_in(name, reading_of(_typed(request)), True), described(name)
    return table, file.kind if file else "table"


def _version(name: str) -> str:
    return str(existing(name).stat().st_mtime_ns)


def _typed(request: Request) -> Typed:
    return typed_in(_READING, request.query_params.multi_items())


def _in_order(table: Table, kind: str) -> list[str]:
    """A result comes right after the firm, so that it shows without scrolling."""
    columns = table.frame.columns
    leading = [find_column(table, FIRM_NAMES), *_LEADING[kind]] if kind in _LEADING else []
    return list(dict.fromkeys([*(name for name in leading if name in columns), *columns]))


def _tallies(frame: pl.DataFrame, kind: str) -> dict[str, Any]:
    """What the filters of a scored table offer."""
    if kind != "scored":
        return {"decisions": {}, "grades": []}
    decisions = dict(frame["decision"].cast(pl.String).value_counts().iter_rows())
    pd = pl.col("pd").cast(pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
    grades = frame.group_by(pl.col("grade").cast(pl.String)).agg(pd.min()).drop_nulls().sort("pd")
    return {
        "decisions": {decision: decisions.get(decision, 0) for decision in DECISIONS},
        "grades": grades["grade"].to_list(),
    }
