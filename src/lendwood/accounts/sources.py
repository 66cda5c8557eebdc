"""Finding the statements, ledgers, links and outcomes among folders, files and sheets."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path
from typing import Any

from lendwood.accounts.owners import Origin, origin_of
from lendwood.accounts.statements.forms import FormReader, FormStatement
from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source
from lendwood.schema.fields import FieldTable, HeaderMap
from lendwood.schema.headers import EVENTS, ITEMS, LINKS, OUTCOMES, PURCHASES, SALES, STATEMENTS
from lendwood.tables.cell_grids import read_grids, sheet_names
from lendwood.tables.read import read_table
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Notice

SIDES = {"links": LINKS, "events": EVENTS, "outcomes": OUTCOMES}
LEDGERS = {"sales": SALES, "purchases": PURCHASES}
_SHEET_NAMES = {"sales": "sales|销项|销售", "purchases": "purchase|进项|采购"}
_NO_DATA = re.compile(r"(?i)\.(pdf|docx?|md|png|jpe?g|html|zip|ini|db|lendwood)")


@dataclass(eq=False)
class Sources:
    """Each table comes with where it is from, should it have no firm column."""

    statements: list[tuple[FieldTable, Origin]] = field(default_factory=list)
    forms: list[tuple[FormStatement, Origin]] = field(default_factory=list)
    ledgers: dict[str, list[tuple[FieldTable, Origin]]] = field(default_factory=dict)
    side: dict[str, FieldTable] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)


def each_source(given: Any, output: Path | None = None) -> list[Source]:
    """The sources in a list or a folder of them. A list of records is one source."""
    if isinstance(given, list | tuple):
        if any(map(_is_record, given)):
            return [list(given)]
        return [source for entry in given for source in each_source(entry, output)]
    if isinstance(given, str) and "*" in given and not Path(given).exists():
        return sorted(glob(given)) or [given]  # noqa: PTH207 (cmd.exe leaves this to the program)
    if not (isinstance(given, str | os.PathLike) and Path(given).is_dir()):
        return [] if given is None else [given]
    found = [
        path
        for path in sorted(Path(given).rglob("*"))
        if path.is_file() and not _NO_DATA.fullmatch(path.suffix) and path.resolve() != output
        # Hidden files, and those by which Excel marks a workbook as open
        if not any(part.startswith((".", "~$", "_")) for part in path.relative_to(given).parts)
    ]
    return (
        [given]
        if all(path.suffix.lower() in (".parquet", ".pq") for path in found)
        else list(found)
    )


def _is_record(entry: Any) -> bool:
    """As against a dict of columns."""
    cells = entry.values() if isinstance(entry, Mapping) else [[]]
    return all(isinstance(cell, str) or not isinstance(cell, Iterable) for cell in cells)


def open_sources(
    statements: Sequence[Source],
    others: Mapping[str, Sequence[Source]],
    options: ReadOptions,
    headers: HeaderMap,
) -> Sources:
    """A workbook of statements may also have a sheet for each of `others`, named as that is."""
    found, reader = Sources(), FormReader(headers, options)
    for source in statements:
        _add_statements(found, source, options, headers, reader)
    if found.forms:
        found.notes.append(
            Message("accounts.forms", count=sum(not form.opening for form, _ in found.forms))
        )
    for kind, sources in others.items():
        for source in sources:
            if kind in LEDGERS:
                _add_ledger(found, kind, source, options, headers)
            else:
                found.side[kind] = headers.find(_side_table(kind, source, options), SIDES[kind])
    headers.check_all_seen()
    listed = (
        table for tables in (found.statements, *found.ledgers.values()) for table, _ in tables
    )
    for columns in (*listed, *found.side.values()):
        # The other sheets have been read too, so there is no call to name them.
        found.notes += [n for n in columns.table.account() if n.id != "tables.other_sheets"]
    return found


def _side_table(kind: str, source: Source, options: ReadOptions) -> Table:
    table = read_table(source, replace(options, sheet=None))
    if kind in map(str.casefold, table.other_sheets):
        return read_table(source, replace(options, sheet=kind))
    return table


def _add_statements(
    found: Sources, source: Source, options: ReadOptions, headers: HeaderMap, reader: FormReader
) -> None:
    path, had = _path_of(source), sum(map(len, found.ledgers.values()))
    grids, has_more = read_grids(source, options, reader.is_form)
    forms = [
        (form, grid)
        for grid in grids
        for form in reader.read(grid, f"{path.parent.name} {path.stem} {grid.sheet or ''}")
    ]
    named = {form.firm for form, _ in forms if form.firm}
    for form, grid in forms:
        sheet, day = grid.sheet if len(grids) > 1 else None, max(each.period for each, _ in forms)
        found.forms.append((form, (*named,) if len(named) == 1 else origin_of(path, sheet, day)))
    statements, first = [], None
    skipped = {grid.sheet for grid in grids}
    for table in _sheets(source, options, found.notes, skipped) if has_more else ():
        kind, first = (table.sheet or "").casefold(), first or table
        columns = headers.find(table, STATEMENTS)
        if kind in SIDES:
            found.side[kind] = headers.find(table, SIDES[kind])
        elif any(item in columns for item in ITEMS):
            statements.append(columns)
        elif kind in LEDGERS:
            found.ledgers.setdefault(kind, []).append(
                (headers.find(table, LEDGERS[kind]), origin_of(path, None))
            )
        elif kind != "guide":
            found.notes.append(Message("accounts.no_items", name=table.name))
    if first and not (statements or forms or sum(map(len, found.ledgers.values())) > had):
        if first.sheet == "guide":
            raise LendwoodError("accounts.empty_template", source=source)
        raise LendwoodError("accounts.no_item_column", name=first.name, columns=first.frame.columns)
    for columns in statements:
        found.statements.append(
            (columns, origin_of(path, columns.table.sheet if len(statements) > 1 else None))
        )


def _add_ledger(
    found: Sources, kind: str, source: Source, options: ReadOptions, headers: HeaderMap
) -> None:
    """Of a workbook, the sheets that are named for this side of the trade, or else all that fit."""
    names = sheet_names(source) if options.sheet is None else []
    other = next(side for side in LEDGERS if side != kind)
    own = [name for name in names if re.search(_SHEET_NAMES[kind], name, re.I)]
    skipped = {
        name
        for name in names
        if (name not in own if own else re.search(_SHEET_NAMES[other], name, re.I))
    }
    tables = [
        headers.find(table, LEDGERS[kind])
        for table in _sheets(source, options, found.notes, skipped)
    ]
    if not tables:
        raise LendwoodError("tables.no_rows", name=source)
    fitting = [each for each in tables if "date" in each and ("amount" in each or "total" in each)]
    for columns in fitting or tables[:1]:
        days = [] if "firm" in columns else columns.dates("date").drop_nulls().top_k(1).to_list()
        origin = origin_of(_path_of(source), None, *days)
        found.ledgers.setdefault(kind, []).append((columns, origin))
    found.notes += [
        Notice("accounts.no_invoices", name=each.table.name)
        for each in tables
        if fitting and each not in fitting
    ]


def _sheets(
    source: Source, options: ReadOptions, notes: list[Message], skipped: set[Any]
) -> Iterator[Table]:
    names = sheet_names(source) if options.sheet is None else []
    if len(names) < 2 and not skipped - {None}:
        yield read_table(source, options)
        return
    wanted, errors = [name for name in names if name not in skipped], {}
    for sheet in wanted:
        try:
            yield read_table(source, replace(options, sheet=sheet))
        except LendwoodError as error:
            errors[sheet] = error
    for sheet, problem in errors.items():
        if problem.message.id in ("tables.cell", "tables.at") and not _is_headless(problem):
            raise problem  # a fault in a table, which would lose its rows
        if problem.message.id not in ("tables.no_rows", "tables.empty"):
            notes.append(Notice("accounts.bad_sheet", sheet=sheet, error=problem.message))


def _is_headless(error: LendwoodError) -> bool:
    return bool(error.message.fields["problem"].id == "tables.no_header")


def _path_of(source: Source) -> Path:
    return Path(source if isinstance(source, str | os.PathLike) else "")
