"""Finding the statements, links and events among the files and sheets that the user gave."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source
from lendwood.schema.fields import FieldTable, HeaderMap
from lendwood.schema.headers import EVENTS, ITEMS, LINKS, STATEMENTS
from lendwood.tables.read import read_table
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message

_SIDE_SHEETS = {"links": LINKS, "events": EVENTS}

_KIND_OF_STATEMENT = re.compile(
    r"(?<![a-z])(balances?( ?sheets?)?|sheets?\d*|income|statements?|financials|bs|is|pl|pnl)"
    r"(?![a-z])|(合并)?(资产负债表|利润表|损益表|财务报表)",
    re.I,
)


@dataclass(eq=False)
class Sources:
    statements: list[FieldTable] = field(default_factory=list)
    own_firms: list[str] = field(default_factory=list)  # for each of those without a firm column
    side: dict[str, FieldTable] = field(default_factory=dict)  # "links" and "events"
    notes: list[Message] = field(default_factory=list)


def open_sources(
    statements: Sequence[Source], side: dict[str, Source], options: ReadOptions, headers: HeaderMap
) -> Sources:
    """Read the files. A workbook may hold several statements, and sheets `links` and `events`."""
    found = Sources()
    for source in statements:
        _add_statements(found, source, options, headers)
    for kind, source in side.items():
        if source is not None:
            table = read_table(source, replace(options, sheet=None))
            if kind in map(str.casefold, table.other_sheets):
                table = read_table(source, replace(options, sheet=kind))
            found.side[kind] = headers.find(table, _SIDE_SHEETS[kind])
    headers.check_all_seen()
    for columns in (*found.statements, *found.side.values()):
        # The other sheets have been read too, so there is no call to name them.
        found.notes += [n for n in columns.table.account() if n.id != "tables.other_sheets"]
    return found


def _add_statements(
    found: Sources, source: Source, options: ReadOptions, headers: HeaderMap
) -> None:
    first = read_table(source, options)
    sheets = [first, *(_other_sheets(source, first, options, found.notes))]
    statements = []
    for table in sheets:
        kind = (table.sheet or "").casefold()
        if kind in _SIDE_SHEETS:
            found.side[kind] = headers.find(table, _SIDE_SHEETS[kind])
        elif any(item in headers.find(table, STATEMENTS) for item in ITEMS):
            statements.append(headers.find(table, STATEMENTS))
        elif kind != "guide":
            found.notes.append(Message("accounts.no_items", name=table.name))
    if not statements:
        if first.sheet == "guide":
            raise LendwoodError("accounts.empty_template", source=source)
        raise LendwoodError("accounts.no_item_column", name=first.name, columns=first.frame.columns)
    path = Path(source if isinstance(source, str | os.PathLike) else "")
    for columns in statements:
        found.statements.append(columns)
        sheet = columns.table.sheet if len(statements) > 1 else None
        found.own_firms.append(_firm_of_file(path, sheet))


def _other_sheets(
    source: Source, first: Table, options: ReadOptions, notes: list[Message]
) -> list[Table]:
    tables = []
    for sheet in first.other_sheets if options.sheet is None else ():
        try:
            tables.append(read_table(source, replace(options, sheet=sheet)))
        except LendwoodError as error:
            notes.append(Message("accounts.bad_sheet", sheet=sheet, error=error.message))
    return tables


def _firm_of_file(path: Path, sheet: str | None) -> str:
    """For a file without a firm column: `acme_income.csv` and `acme/income.csv` are acme's."""
    for name in (sheet or "", path.name.removesuffix(".gz").rpartition(".")[0], path.parent.name):
        if firm := _KIND_OF_STATEMENT.sub("", name).strip(" _-."):
            return firm
    return "firm"
