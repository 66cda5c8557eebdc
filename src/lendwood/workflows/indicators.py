"""From financial statements to the paper's 18 indicators."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.indicators import indicator_table, sme_rows
from lendwood.accounts.labelling import label_rows
from lendwood.accounts.relations import read_events, read_links
from lendwood.accounts.sources import open_sources
from lendwood.accounts.statements.history import History
from lendwood.accounts.statements.reading import read_statements
from lendwood.requests.commands import IndicatorsRequest, TemplateRequest
from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source
from lendwood.requests.functions import takes
from lendwood.runtime.outputs import Output, check_outputs
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import EVENTS, LINKS, STATEMENTS
from lendwood.tables.write import table_output, write_table
from lendwood.wording.messages import LendwoodError, Message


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
        For each cause in `flags`, in English, the number of rows that have it.
    """

    frame: pl.DataFrame
    notes: list[str]
    counts: dict[Message, int]

    @property
    def causes(self) -> dict[str, int]:
        return {cause.text("en"): rows for cause, rows in self.counts.items()}


@takes(IndicatorsRequest)
def indicators(request: IndicatorsRequest) -> Indicators:
    """Build the paper's 18 indicators, one row for each SME and period.

    Without `events`, the label comes from *ST in the firms' names.

    Returns
    -------
    Indicators
    """
    files = _each(request.statements)
    if not files:
        raise LendwoodError("accounts.no_statements")
    side, output = {"links": request.links, "events": request.events}, request.output
    table = table_output(output, ("firm", "period", "R1", "flags"))
    check_outputs([table], [*files, *side.values()], request.overwrite)
    headers = HeaderMap(request.mapping, STATEMENTS, LINKS, EVENTS)
    sources = open_sources(files, side, request.part(ReadOptions), headers)
    notes = sources.notes

    history = History(read_statements(sources, request.firm_id, request, notes), request)
    firms = history.closing["firm"].unique(maintain_order=True)
    linked = read_links(sources.side["links"], firms, notes) if "links" in sources.side else None
    rows = sme_rows(history, linked)
    flags = RowFlags(len(rows))
    frame = indicator_table(history, rows, linked, flags)

    happened = None
    if "events" in sources.side:
        happened = read_events(sources.side["events"], firms, request.plain_st, notes)
    label = label_rows(rows, happened, request, flags, notes)
    frame = frame.with_columns(flags.texts(), *([] if label is None else [label]))
    if output is not None:
        write_table(frame, output)
    request.tell(*notes)
    return Indicators(frame, list(map(str, notes)), flags.counts())


@takes(TemplateRequest)
def indicators_template(request: TemplateRequest) -> None:
    """Write an Excel workbook to fill in with statements, links and events."""
    from lendwood.accounts.template import write_template

    path = Path(request.path)
    if path.suffix.lower() != ".xlsx":
        raise LendwoodError("accounts.template_name", path=path)
    if path.exists():
        raise LendwoodError("accounts.template_exists", path=path)
    check_outputs([Output(path, lambda _: False)])
    write_template(path)


def _each(given: Any) -> list[Source]:
    """The sources in a list of them, as against one source, which may be a list of records."""
    is_records = isinstance(given, list) and any(isinstance(entry, Mapping) for entry in given)
    if isinstance(given, list | tuple) and not is_records:
        return [source for entry in given for source in _each(entry)]
    return [] if given is None else [given]
