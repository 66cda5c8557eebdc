"""From a table and what the user says of it to a dataset."""

from functools import partial

import numpy as np

from lendwood.requests.data import Roles
from lendwood.runtime.arrays import Bools, Floats
from lendwood.runtime.parallel import run
from lendwood.schema.benchmark import read_yardstick
from lendwood.schema.columns import read_column, settle
from lendwood.schema.dataset import Dataset, left_out_lines
from lendwood.schema.firms import firm_codes
from lendwood.schema.labels import Outcomes, learn_outcomes
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import read_timing
from lendwood.schema.roles import (
    Assignment,
    as_texts,
    assign_roles,
    find_target,
    named_firm,
    named_outcomes,
)
from lendwood.schema.schema import Schema, as_matrix
from lendwood.schema.table_units import sole_unit
from lendwood.schema.truth import check_total
from lendwood.tables.table import Table, row_error
from lendwood.wording.messages import LendwoodError, Message


def prepare(
    table: Table, roles: Roles, as_declared: bool = False, benchmark: str | None = None
) -> Dataset:
    """Give each column its role and kind, and turn the labelled rows into arrays.

    `as_declared` guesses nothing, and keeps categories in the file's order, as WEKA does.
    """
    target = find_target(table, roles)
    assigned = assign_roles(table, roles, target, not as_declared, benchmark)
    outcomes = learn_outcomes(table, target, *named_outcomes(roles))
    labelled = labelled_part(table, outcomes)
    risky = outcomes.risky if labelled is table else outcomes.risky[outcomes.known]
    periods = None if assigned.period is None else read_timing(labelled, assigned.period)
    names = [name for name in table.frame.columns if assigned.role_of(name) is None]
    task = partial(read_column, labelled, assigned, as_declared=as_declared)
    read = dict(zip(names, run(task, names), strict=True))
    settled = settle(labelled, assigned, read, risky, periods, as_declared)
    columns, firm = settled.predictors, settled.firm
    if not columns:
        reasons = left_out_lines(settled.left_out)
        raise LendwoodError("schema.no_predictor", name=table.name, reasons=reasons)
    schema = Schema(
        tuple(column.predictor for column in columns),
        target,
        outcomes.risky_labels,
        outcomes.non_risky_labels,
        firm.name if firm and firm.is_id else None,
        assigned.period,
        table.decimal,
        as_texts(roles.drop_outcome),
        assigned.weight,
        sole_unit(table),
    )
    yardstick = None
    if rival := assigned.benchmark:
        scale, codes = assigned.scales.get(rival), assigned.codes.get(rival, ())
        yardstick = read_yardstick(table, rival, scale, codes)
    return Dataset(
        category_counts=schema.category_counts,
        values=as_matrix([column.values for column in columns]),
        risky=risky,
        weight=_read_weight(labelled, assigned.weight, risky),
        firms=settled.groups,
        periods=periods,
        rows=np.flatnonzero(outcomes.known),
        schema=schema,
        table=table,
        weight_column=assigned.weight,
        firm_column=firm,
        yardstick=yardstick,
        left_out=settled.left_out,
        marked_cells={column.predictor.name: column.marked for column in columns if column.marked},
        warnings=_repeating_firms(labelled, assigned) if as_declared else (),
    )


def labelled_part(table: Table, outcomes: Outcomes) -> Table:
    return table if outcomes.known.all() else table.take(np.flatnonzero(outcomes.known))


def _read_weight(table: Table, column: str | None, risky: Bools) -> Floats:
    weight = table.weight if column is None else np.array(read_numbers(table, column))
    if weight is None:
        return np.ones(len(table))
    if len(wrong := np.flatnonzero(~((weight >= 0) & (weight <= 1e15)))):
        if column is None:
            problem = Message("schema.weight_in_file", weight=weight[wrong[0]])
            raise row_error(table.name, table.row_numbers[wrong[0]], problem)
        raise table.cell_error(wrong[0], column, Message("schema.not_a_weight"))
    for name, rows in (("risky", risky), ("non_risky", ~risky)):
        if not weight[rows].any():
            outcome = Message(f"terms.outcome.{name}")
            raise LendwoodError("schema.no_weight", name=table.name, outcome=outcome)
    check_total(weight, needed=min(10, len(weight) / 2))
    return weight


def _repeating_firms(table: Table, assigned: Assignment) -> tuple[Message, ...]:
    column = named_firm(table, [assigned.target])
    if column is None or firm_codes(table, column).max() + 1 == len(table):
        return ()
    return (Message("schema.weka_firms", column=column),)
