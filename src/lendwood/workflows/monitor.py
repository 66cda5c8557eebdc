"""Check a model against new firms, with or without their outcomes."""

from dataclasses import replace

import numpy as np

from lendwood.model.credit_model import as_model
from lendwood.report.monitoring import write_monitoring_report
from lendwood.report.page import report_output
from lendwood.requests.commands import MonitorRequest
from lendwood.requests.data import KeyColumns
from lendwood.requests.functions import takes
from lendwood.runtime.arrays import Floats
from lendwood.runtime.outputs import check_outputs
from lendwood.schema.dataset import Dataset
from lendwood.schema.firms import firm_codes
from lendwood.schema.names import find_column, require_column
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_periods
from lendwood.schema.roles import as_texts, guess_firm, guess_period
from lendwood.schema.schema import Schema
from lendwood.studies.monitoring.monitoring import LaterRows, monitor_book
from lendwood.studies.monitoring.results import Monitoring
from lendwood.tables.read import read_table
from lendwood.tables.table import Table
from lendwood.wording.messages import (
    LendwoodError,
    Message,
    Option,
    speaking,
    words,
)


@takes(MonitorRequest)
def monitor(request: MonitorRequest) -> Monitoring:
    """Measure drift, grade concentration and migration, and back-test any outcomes.

    Returns
    -------
    Monitoring
        Its `verdict.level` is "good", "warning" or "alarm".
    """
    check_outputs([report_output(request.report)], [request.model, request.data], request.overwrite)
    model, table = as_model(request.model), read_table(request.data, request)
    schema = _with_roles(model.schema, table, request)
    weight = _column(table, request.weight, "weight", None)
    exposure = _column(table, request.exposure, "exposure", "exposure")
    book = _read_book(table, schema, weight, exposure, request.skip_bad_rows)
    request.tell(model.describe(), *_describe(book))
    result = monitor_book(model, book, request.correlation)
    if request.report is not None:
        with speaking(words(model.lang).lang):
            write_monitoring_report(result, request.report)
    return result


def _column(table: Table, given: str | None, option: str, usual: str | None) -> str | None:
    if given:
        return require_column(table, given, Option(option))
    return usual and find_column(table, usual)


def _with_roles(schema: Schema, table: Table, given: KeyColumns) -> Schema:
    taken = {find_column(table, name) for name in (*schema.names, schema.target)}
    return replace(
        schema,
        dropped_labels=(*schema.dropped_labels, *as_texts(given.drop_outcome)),
        target=_column(table, given.target, "target", None) or schema.target,
        firm=_column(table, given.firm, "firm", schema.firm) or guess_firm(table, taken),
        period=_column(table, given.period, "period", schema.period) or guess_period(table, taken),
    )


def _read_book(
    table: Table, schema: Schema, weight: str | None, exposure: str | None, skip_bad_rows: bool
) -> LaterRows:
    encoded = schema.encode(table, skip_bad_rows)
    values, bad = encoded.values, encoded.unscored
    weights = _amounts(table, weight) if weight else np.ones(len(table))
    rows = np.flatnonzero(~bad & (weights > 0))
    if not len(rows):
        raise LendwoodError("studies.nothing_to_monitor", name=table.name)
    outcomes, nothing = schema.outcomes(table), np.zeros(len(table), bool)
    dataset = Dataset(
        values=values[rows],
        category_counts=schema.category_counts,
        risky=(outcomes.risky if outcomes else nothing)[rows],
        weight=weights[rows],
        firms=firm_codes(table, schema.firm)[rows] if schema.firm else None,
        periods=read_periods(table, schema.period)[rows] if schema.period else None,
        rows=rows,
        schema=schema,
        table=table,
        weight_column=weight,
        left_out={},
        marked_cells={},
        warnings=(),
    )
    return LaterRows(
        dataset,
        known=(outcomes.known if outcomes else nothing)[rows],
        exposure=_amounts(table, exposure)[rows] if exposure else None,
        flagged_rows=int(np.count_nonzero(encoded.doubt_counts)),
        skipped_rows=int(bad.sum()),
    )


def _amounts(table: Table, column: str) -> Floats:
    """A blank counts as nothing."""
    amounts = np.nan_to_num(read_numbers(table, column))
    if len(wrong := np.flatnonzero((amounts < 0) | (amounts > 1e18))):
        raise table.cell_error(wrong[0], column, Message("studies.not_an_amount"))
    return amounts


def _describe(book: LaterRows) -> list[Message]:
    schema, known = book.dataset.schema, int(book.known.sum())
    roles = {"studies.firm": schema.firm, "schema.period": schema.period}
    outcomes = "studies.outcomes" if known else "studies.no_outcomes"
    return [
        *book.dataset.table.account(),
        *(Message(id, column=column) for id, column in roles.items() if column),
        Message(outcomes, column=schema.target, count=known),
    ]
