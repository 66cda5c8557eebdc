"""Check a model against new firms, with or without their outcomes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lendwood.model.credit_model import CreditModel, as_model
from lendwood.runtime.arrays import Floats
from lendwood.runtime.outputs import check_outputs
from lendwood.schema.dataset import Dataset, firm_codes
from lendwood.schema.names import find_column, require_column
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_periods
from lendwood.schema.roles import guess_firm, guess_period
from lendwood.schema.schema import Schema
from lendwood.studies.monitoring import LaterRows, monitor_book
from lendwood.studies.results import Monitoring
from lendwood.tables.read import ReadOptions, Source, Table, read_table
from lendwood.validation.findings import check_language
from lendwood.wording.errors import LendwoodError


def monitor(
    model: CreditModel | str | Path,
    data: Source,
    *,
    target: str | None = None,
    firm: str | None = None,
    period: str | None = None,
    weight: str | None = None,
    exposure: str | None = None,
    correlation: float = 0.0,
    skip_bad_rows: bool = False,
    report: str | Path | None = None,
    lang: str | None = None,
    log: Callable[[str], object] | None = None,
    **reading: Any,
) -> Monitoring:
    """Measure drift, grade concentration and migration, and back-test any outcomes.

    Parameters
    ----------
    model : CreditModel or path
    data : path or data frame
        The model's columns. Outcomes are used in the rows that have them.
    target, firm, period : str, optional
        By default, the columns that had these roles in training.
    weight : str, optional
        How many rows each row counts as, if the data is a weighted sample.
    exposure : str, optional
        Amounts for concentration by exposure. By default a column `exposure`, if there is one.
    correlation : float
        The asset correlation of the binomial test.
    report : path, optional
        Where to write the HTML report.
    skip_bad_rows, lang, **reading
        As for `CreditModel.score`.
    log
        As for `lendwood.train`.

    Returns
    -------
    Monitoring
        Its `verdict.level` is "good", "warning" or "alarm".
    """
    check_outputs([report], [model, data])
    if not 0 <= correlation < 1:
        raise LendwoodError(f"--correlation must be at least 0 and below 1, not {correlation:g}.")
    model = as_model(model)
    lang = check_language(lang or model.lang)
    table = read_table(data, ReadOptions(**reading))
    schema = _with_roles(model.schema, table, target, firm, period)
    weight = weight and require_column(table, weight, "--weight")
    exposure = _column(table, exposure, "--exposure", "exposure")
    book = _read_book(table, schema, weight, exposure, skip_bad_rows)
    if log:
        for line in _describe(model, book):
            log(line)
    result = monitor_book(model, book, correlation)
    if report is not None:
        from lendwood.report.monitoring import write_monitoring_report

        write_monitoring_report(result, report, lang)
    return result


def _column(table: Table, given: str | None, option: str, usual: str | None) -> str | None:
    return require_column(table, given, option) if given else usual and find_column(table, usual)


def _with_roles(
    schema: Schema, table: Table, target: str | None, firm: str | None, period: str | None
) -> Schema:
    taken = {find_column(table, name) for name in (*schema.names, schema.target)}
    return replace(
        schema,
        target=_column(table, target, "--target", None) or schema.target,
        firm=_column(table, firm, "--firm", schema.firm) or guess_firm(table, taken),
        period=_column(table, period, "--period", schema.period) or guess_period(table, taken),
    )


def _read_book(
    table: Table, schema: Schema, weight: str | None, exposure: str | None, skip_bad_rows: bool
) -> LaterRows:
    values, flags, bad = schema.encode(table, skip_bad_rows)
    weights = _amounts(table, weight) if weight else np.ones(len(table))
    rows = np.flatnonzero(~bad & (weights > 0))
    if not len(rows):
        raise LendwoodError(f"{table.name} has no row that can be scored and has any weight.")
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
        flagged_rows=int((flags != "").sum()),
        skipped_rows=int(bad.sum()),
    )


def _amounts(table: Table, column: str) -> Floats:
    """A blank counts as nothing."""
    amounts = np.nan_to_num(read_numbers(table, column))
    if len(wrong := np.flatnonzero((amounts < 0) | (amounts > 1e18))):
        raise table.cell_error(wrong[0], column, "is not an amount from 0 to 1e18.")
    return amounts


def _describe(model: CreditModel, book: LaterRows) -> list[str]:
    table, schema, known = book.dataset.table, book.dataset.schema, int(book.known.sum())
    roles = {"Firm": schema.firm, "Period": schema.period}
    return [
        model.describe(),
        f"Read {table.name}: {len(table):,} rows ({table.describe()}).",
        *table.notes,
        *(f"{role}: {column!r}." for role, column in roles.items() if column),
        f"Outcomes: {schema.target!r}, known in {known:,} rows."
        if known
        else f"No outcomes in a column {schema.target!r}, so no back-tests.",
    ]
