"""Rows that came after a model was trained, read by its schema."""

from dataclasses import dataclass, replace

import numpy as np

from lendwood.requests.data import KeyColumns
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.benchmark import Yardstick
from lendwood.schema.copies import with_copies
from lendwood.schema.dataset import Dataset
from lendwood.schema.doubts import UNSEEN_CATEGORY
from lendwood.schema.firm_search import FirmColumn
from lendwood.schema.firms import firm_codes, firm_keys
from lendwood.schema.groups import numbered, row_hashes
from lendwood.schema.names import find_column, require_column
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_timing
from lendwood.schema.roles import as_texts, guess_period, named_firm
from lendwood.schema.schema import Schema
from lendwood.schema.texts import read_texts
from lendwood.studies.provenance import DataSummary, summarise
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Option


@dataclass(frozen=True, eq=False)
class LaterRows:
    """In an order that their content fixes. `dataset.risky` counts only where `known`."""

    dataset: Dataset
    known: Bools
    unseen: dict[int, Bools]  # by column: the rows with a category that is new
    doubtful: Bools  # rows × columns
    flagged_rows: int
    skipped_rows: int

    def summary(self) -> DataSummary:
        dataset, has_outcomes = self.dataset, self.known.any()
        return replace(
            summarise(dataset.take(dataset.rows.argsort())),
            risky_rows=int(dataset.risky.sum()) if has_outcomes else None,
            unlabelled_rows=int(np.sum(~self.known)),
            target=dataset.schema.target if has_outcomes else None,
        )

    def describe(self) -> list[Message]:
        schema, known = self.dataset.schema, int(self.known.sum())
        roles = {
            "studies.firm": schema.firm,
            "schema.period": schema.period,
            "schema.weight": self.dataset.weight_column,
        }
        outcomes = "studies.outcomes" if known else "studies.no_outcomes"
        return [
            *self.dataset.table.account(),
            *(Message(id, column=column) for id, column in roles.items() if column),
            Message(outcomes, column=schema.target, count=known),
        ]


def read_later(
    table: Table,
    schema: Schema,
    given: KeyColumns,
    skip_bad_rows: bool,
    yardstick: Yardstick | None = None,
) -> LaterRows:
    schema, weight = (
        _with_roles(schema, table, given),
        chosen(table, given.weight, "weight", schema.weight),
    )
    encoded = schema.encode(table, skip_bad_rows)
    weights = read_amounts(table, weight) if weight else table.weight
    weights = np.ones(len(table)) if weights is None else weights
    outcomes, nothing = schema.outcomes(table), np.zeros(len(table), bool)
    risky, known = (outcomes.risky, outcomes.known) if outcomes else (nothing, nothing)
    periods = read_timing(table, schema.period) if schema.period else None
    keys = [firm_keys(read_texts(table, schema.firm))] if schema.firm else []
    when = [] if periods is None else [periods.view(np.int64)]
    rows = row_hashes(*encoded.values.T, risky, known, weights, *keys, *when).argsort(kind="stable")
    rows = rows[(~encoded.unscored & (weights > 0))[rows]]
    if not len(rows):
        raise LendwoodError("studies.nothing_to_monitor", name=table.name)
    firm = (
        FirmColumn(schema.firm, numbered(firm_codes(table, schema.firm)[rows]))
        if schema.firm
        else None
    )
    dataset = Dataset(
        values=encoded.values[rows],
        category_counts=schema.category_counts,
        risky=risky[rows],
        weight=weights[rows],
        firms=with_copies(
            firm.codes if firm else None, encoded.values[rows], risky[rows], near=False
        ),
        periods=None if periods is None else periods[rows],
        rows=rows,
        schema=schema,
        table=table,
        weight_column=weight,
        firm_column=firm,
        yardstick=yardstick,
    )
    unseen = {
        j: np.isin(rows, at)
        for (j, doubt), at in encoded.doubts.items()
        if doubt == UNSEEN_CATEGORY
    }
    flagged = int(np.count_nonzero(encoded.doubt_counts))
    return LaterRows(
        dataset, known[rows], unseen, encoded.doubtful[rows], flagged, int(encoded.unscored.sum())
    )


def chosen(table: Table, given: str | None, option: str, usual: str | None = None) -> str | None:
    """The column that an option names, or else the usual one if the table has it."""
    if given:
        return require_column(table, given, Option(option))
    return usual and find_column(table, usual)


def read_amounts(table: Table, column: str) -> Floats:
    """A blank counts as nothing."""
    amounts = np.nan_to_num(read_numbers(table, column))
    if len(wrong := np.flatnonzero((amounts < 0) | (amounts > 1e18))):
        raise table.cell_error(wrong[0], column, Message("studies.not_an_amount"))
    return amounts


def _with_roles(schema: Schema, table: Table, given: KeyColumns) -> Schema:
    taken = {find_column(table, name) for name in (*schema.names, schema.target)}
    return replace(
        schema,
        dropped_labels=(*schema.dropped_labels, *as_texts(given.drop_outcome)),
        target=chosen(table, given.target, "target") or schema.target,
        firm=chosen(table, given.firm, "firm", schema.firm) or named_firm(table, taken),
        period=chosen(table, given.period, "period", schema.period) or guess_period(table, taken),
    )
