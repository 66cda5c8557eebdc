"""From financial statements to the paper's 18 indicators."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.indicators import indicator_table, sme_rows
from lendwood.accounts.labelling import Labelling, label_rows
from lendwood.accounts.relations import read_events, read_links
from lendwood.accounts.sources import open_sources
from lendwood.accounts.statements.calendar import Calendar
from lendwood.accounts.statements.history import History
from lendwood.accounts.statements.reading import read_statements
from lendwood.runtime.outputs import check_outputs
from lendwood.schema.fields import HeaderMap, Pairs
from lendwood.schema.headers import EVENTS, LINKS, STATEMENTS
from lendwood.tables.read import ReadOptions, Source
from lendwood.tables.write import check_extension, write_table
from lendwood.wording.errors import LendwoodError


@dataclass(frozen=True, eq=False)
class Indicators:
    """The paper's Table 1 for a set of firms.

    Attributes
    ----------
    frame : polars.DataFrame
        `firm`, `period`, `core`, `R1` to `R18`, `flags` and, where there is a label, `risky`.
    notes : list of str
        How the inputs were read, and where the label came from.
    causes : dict
        For each cause in `flags`, the number of rows that have it.
    """

    frame: pl.DataFrame
    notes: list[str]
    causes: dict[str, int]


def indicators(
    *statements: Source,
    links: Source = None,
    events: Source = None,
    output: str | Path | None = None,
    horizon: int = 12,
    same_date: bool = False,
    plain_st: bool = False,
    observed_until: date | str | None = None,
    flows: str | None = None,
    year_end: int = 12,
    mapping: Pairs = None,
    firm_id: str | None = None,
    **reading: str | None,
) -> Indicators:
    """Build the paper's 18 indicators, one row for each SME and period.

    Parameters
    ----------
    *statements : paths or data frames
        Balance sheets and income statements, together or apart, of SMEs and core enterprises.
    links : path or data frame, optional
        Each SME's core enterprise, when they traded, and the non-financial scores.
    events : path or data frame, optional
        Defaults or *ST dates. Without them the label comes from *ST in the firms' names.
    output : path, optional
        A file to write the table to.
    horizon : int
        The months after a statement within which an event makes it risky.
    same_date : bool
        Label by the status on the statement's own date instead.
    plain_st : bool
        Count plain ST as risky too.
    observed_until : date or str, optional
        The day up to which outcomes are complete. By default, the last date in the data.
    flows : {"year-to-date", "quarterly", "yearly"}, optional
        What an income statement covers. By default the year to date, unless it looks otherwise.
    year_end : int
        The month in which the financial year ends.
    mapping : dict, optional
        Other headers, such as ``{"revenue": "Turnover"}``.
    firm_id : str, optional
        The firm of files without a firm column. By default it comes from the file's name.
    **reading
        `sheet`, `encoding`, `decimal` and `dates`, as in `ReadOptions`.

    Returns
    -------
    Indicators
    """
    files = [file for entry in statements for file in _each(entry)]
    if not files:
        raise LendwoodError("Name at least one file of statements, or ask for a --template.")
    calendar = Calendar(flows, year_end)
    labelling = Labelling(horizon, same_date, plain_st, _day(observed_until))
    if output is not None:
        check_extension(output)
        check_outputs([output], [*files, links, events])
    headers = HeaderMap(mapping, STATEMENTS, LINKS, EVENTS)
    side = {"links": links, "events": events}
    sources = open_sources(files, side, ReadOptions(**reading), headers)
    notes = sources.notes

    history = History(read_statements(sources, firm_id, calendar, notes), calendar)
    firms = history.closing["firm"].unique(maintain_order=True)
    linked = read_links(sources.side["links"], firms, notes) if "links" in sources.side else None
    rows = sme_rows(history, linked)
    flags = RowFlags(len(rows))
    frame = indicator_table(history, rows, linked, flags)

    happened = None
    if "events" in sources.side:
        happened = read_events(sources.side["events"], firms, plain_st, notes)
    label = label_rows(rows, happened, labelling, flags, notes)
    frame = frame.with_columns(flags.texts(), *([] if label is None else [label]))
    if output is not None:
        write_table(frame, output)
    return Indicators(frame, notes, flags.counts())


def indicators_template(path: str | Path) -> None:
    """Write an Excel workbook to fill in with statements, links and events."""
    from lendwood.accounts.template import write_template

    if Path(path).suffix.lower() != ".xlsx":
        raise LendwoodError(f"The template is a workbook, so {path} must end in .xlsx.")
    check_outputs([path])
    if Path(path).exists():
        raise LendwoodError(f"{path} exists, and may have been filled in. Name a new file.")
    write_template(path)


def _each(entry: Source) -> list[Source]:
    """A list of files, as against one source, which may be a list of records."""
    is_list = isinstance(entry, list | tuple) and not any(isinstance(e, Mapping) for e in entry)
    return list(entry) if is_list else [entry]


def _day(value: date | str | None) -> date | None:
    try:
        return None if value is None else date.fromisoformat(str(value)[:10])
    except ValueError:
        raise LendwoodError(f"--observed-until is a date like 2024-12-31, not {value!r}.") from None
