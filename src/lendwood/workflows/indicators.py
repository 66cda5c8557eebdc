"""From statements and invoices to a table of indicators."""

from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path

import polars as pl

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.indicators import indicator_table
from lendwood.accounts.labelling import label_rows, with_outcomes
from lendwood.accounts.records import read_records
from lendwood.accounts.relations import read_outcomes
from lendwood.accounts.rows import rows_for
from lendwood.accounts.sources import LEDGERS, SIDES, each_source, open_sources
from lendwood.requests.commands import IndicatorsRequest, TemplateRequest
from lendwood.requests.data import ReadOptions
from lendwood.requests.functions import takes
from lendwood.runtime.outputs import Output, check_outputs
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import STATEMENTS
from lendwood.schema.periods import day_of_option
from lendwood.schema.roles import as_texts
from lendwood.tables.write import table_output, write_table
from lendwood.wording.messages import LendwoodError, Message, Notice, Option

_IDLE_DAYS = 31  # after which a ledger has ended, and is not merely quiet


@dataclass(frozen=True, eq=False)
class Indicators:
    """The indicators of a set of firms.

    Attributes
    ----------
    frame : polars.DataFrame
        `firm`, `period`, the indicators, `flags` and, where there is a label, `risky`.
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

    def summary(self, path: object) -> list[Message]:
        """Of the table, as it was written to `path`."""
        frame, firms = self.frame, self.frame["firm"].n_unique()
        lines = [Message("commands.wrote_rows", path=path, rows=len(frame), firms=firms)]
        if "risky" in frame:
            label = frame["risky"]
            lines.append(Message("commands.labels", rows=label.count(), risky=label.sum()))
        return lines


@takes(IndicatorsRequest)
def indicators(request: IndicatorsRequest) -> Indicators:
    """Build indicators from statements and invoices, one row for each SME and period.

    Without `events` or `outcomes`, the label comes from *ST in the firms' names.

    Returns
    -------
    Indicators
    """
    output = request.output
    table = table_output(output, ("firm", "period", "flags"))
    is_renewed = output and Path(output).is_file() and table.is_ours(Path(output))
    earlier = Path(output).resolve() if output and is_renewed else None
    files = each_source(request.statements, earlier)
    others = {kind: each_source(getattr(request, kind), earlier) for kind in LEDGERS}
    others |= {kind: [given] for kind in SIDES if (given := getattr(request, kind)) is not None}
    if not (files or others["sales"]):
        raise LendwoodError("accounts.no_statements")
    check_outputs([table], [*files, *chain(*others.values())], request.overwrite)
    dates = [day_of_option("as_of", text) for text in as_texts(request.as_of)]
    until = (
        day_of_option("observed_until", request.observed_until) if request.observed_until else None
    )
    if until and until > date.today():
        raise LendwoodError("options.future_day", option=Option("observed_until"))
    headers = HeaderMap(request.mapping, STATEMENTS, *SIDES.values(), *LEDGERS.values())
    sources = open_sources(files, others, request.part(ReadOptions), headers)
    records, notes = read_records(sources, request), sources.notes

    rows = rows_for(records.history, records.sales, records.links, dates)
    last = records.sales.last_day if records.sales else date.max
    if (rows["period"].sort()[-1] - last).days > _IDLE_DAYS:
        notes.append(Notice("accounts.ledger_ends", last=last))
    flags = RowFlags(len(rows))
    frame = indicator_table(records, rows, flags, request.paper)
    label: pl.Series | None
    if "outcomes" in sources.side:
        outcomes = read_outcomes(sources.side["outcomes"], records.firms, request, notes)
        frame, label = with_outcomes(frame, *outcomes, flags)
    else:
        label = label_rows(rows, records, request, until, flags, notes)
    frame = frame.with_columns(flags.texts(), *([] if label is None else [label]))
    if output is not None:
        write_table(frame, output)
    request.tell(*notes)
    return Indicators(frame, list(map(str, notes)), flags.counts())


@takes(TemplateRequest)
def indicators_template(request: TemplateRequest) -> None:
    """Write an Excel workbook to fill in with statements, invoices, links and events."""
    from lendwood.accounts.template import write_template

    path = Path(request.path)
    if path.suffix.lower() != ".xlsx":
        raise LendwoodError("accounts.template_name", path=path)
    if path.exists():
        raise LendwoodError("accounts.template_exists", path=path)
    check_outputs([Output(path, lambda _: False)])
    write_template(path)
