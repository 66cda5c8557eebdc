"""Finding the statements, links and events among the files and sheets that the user gave."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lendwood.schema.fields import FieldTable, HeaderMap
from lendwood.schema.firms import firm_of_file
from lendwood.schema.headers import EVENTS, ITEMS, LINKS, STATEMENTS
from lendwood.schema.names import listing
from lendwood.tables.read import ReadOptions, Source, Table, read_table
from lendwood.wording.errors import LendwoodError

_SIDE_SHEETS = {"links": LINKS, "events": EVENTS}


@dataclass(eq=False)
class Sources:
    statements: list[FieldTable] = field(default_factory=list)
    own_firms: list[str] = field(default_factory=list)  # for each of those without a firm column
    side: dict[str, FieldTable] = field(default_factory=dict)  # "links" and "events"
    notes: list[str] = field(default_factory=list)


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
        # The advice to read other sheets with --sheet does not apply: they have been read.
        found.notes += [note for note in columns.notes() if "--sheet" not in note]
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
            found.notes.append(f"Passed over {table.name}, which has no statement items.")
    if not statements:
        if first.sheet == "guide":
            raise LendwoodError(f"{source} has no statements yet. Fill in its first sheet.")
        raise LendwoodError(
            f"{first.name} has no column for a statement item, such as total_assets or revenue. "
            f"It has {listing(first.frame.columns)}. Statements need one row for each period and "
            "one column for each item; name other headers with --map 'revenue=Your header'."
        )
    path = Path(source if isinstance(source, str | os.PathLike) else "")
    for columns in statements:
        found.statements.append(columns)
        sheet = columns.table.sheet if len(statements) > 1 else None
        found.own_firms.append(firm_of_file(path, sheet))


def _other_sheets(
    source: Source, first: Table, options: ReadOptions, notes: list[str]
) -> list[Table]:
    tables = []
    for sheet in first.other_sheets if options.sheet is None else ():
        try:
            tables.append(read_table(source, replace(options, sheet=sheet)))
        except LendwoodError as error:
            notes.append(f"Passed over the sheet {sheet!r}: {error}")
    return tables
