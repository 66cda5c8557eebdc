"""A table made ready for learning: arrays, their schema, and an account of what was done."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from lendwood.requests.data import Roles
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema import kinds
from lendwood.schema.firms import firm_codes
from lendwood.schema.kinds import Column
from lendwood.schema.labels import Outcomes, learn_outcomes
from lendwood.schema.names import name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import Days, read_periods
from lendwood.schema.predictor import KINDS
from lendwood.schema.roles import (
    Assignment,
    as_texts,
    assign_roles,
    find_target,
    guess_firm,
    named_outcomes,
)
from lendwood.schema.sample import Sample
from lendwood.schema.schema import Schema, as_matrix
from lendwood.schema.texts import category_key, read_texts
from lendwood.schema.truth import check_total
from lendwood.tables.table import Table, row_error
from lendwood.wording.messages import LendwoodError, Message


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Sample):
    """The labelled rows of a table."""

    _BY_ROW = (*Sample._BY_ROW, "periods", "rows")

    periods: Days | None
    rows: Ints  # positions in table.frame
    schema: Schema
    table: Table
    weight_column: str | None
    left_out: dict[str, Message]  # each column that has no role, and why
    marked_cells: dict[str, int]  # by column: infinities and marks such as N/A, read as missing
    warnings: tuple[Message, ...]

    @property
    def sample(self) -> Sample:
        """Methods see the columns by name, so moving one in the file changes no random draw."""
        order = np.argsort([name_key(name) for name in self.schema.names], kind="stable")
        arrays = {name: getattr(self, name) for name in Sample._BY_ROW}
        special = {j: p.special for j, p in enumerate(self.schema.predictors) if p.special}
        return Sample(
            **arrays, category_counts=self.category_counts, special=special, column_order=order
        )

    @property
    def unlabelled_rows(self) -> int:
        return len(self.table) - len(self)

    @property
    def label_texts(self) -> list[str]:
        """Each row's label as the file spells it."""
        return read_texts(self.table, self.schema.target).gather(self.rows).to_list()

    @property
    def label_position(self) -> int:
        """How many predictors come before the target in the file."""
        columns = self.table.frame.columns
        return len(set(columns[: columns.index(self.schema.target)]) & set(self.schema.names))

    @property
    def risky_is_first(self) -> bool:
        """Whether the first class that the file declares, or else shows, is risky."""
        dtype = self.table.frame.schema[self.schema.target]
        if not isinstance(dtype, pl.Enum):
            return bool(self.risky[0])
        risky = set(map(category_key, self.schema.risky_labels))
        labels = risky | set(map(category_key, self.schema.non_risky_labels))
        return next(key for key in map(category_key, dtype.categories) if key in labels) in risky

    def describe(self) -> list[Message]:
        """The lines that a run starts with."""
        schema, risky_count = self.schema, int(self.risky.sum())
        lines = [
            *self.table.account(),
            Message(
                "schema.target",
                column=schema.target,
                risky_count=risky_count,
                risky=schema.risky_labels,
                non_risky_count=len(self) - risky_count,
                non_risky=schema.non_risky_labels,
            ),
        ]
        if self.unlabelled_rows:
            id = "schema.dropped" if schema.dropped_labels else "schema.unlabelled"
            lines.append(Message(id, count=self.unlabelled_rows, labels=schema.dropped_labels))
        if self.firms is not None:
            lines.append(Message("schema.firm", column=schema.firm, count=self.firms.max() + 1))
        if self.periods is not None:
            known = self.periods[~np.isnat(self.periods)]
            span = {"first": known.min(), "last": known.max()} if len(known) else {}
            id = "schema.period_span" if span else "schema.period"
            lines.append(Message(id, column=schema.period, **span))
        if self.weight_column:
            lines.append(Message("schema.weight", column=self.weight_column))
        elif self.table.weight is not None:
            lines.append(Message("schema.own_weight"))
        for kind in KINDS:
            if names := [p.name for p in schema.predictors if p.kind == kind]:
                lines.append(Message(f"schema.predictors.{kind}", count=len(names), names=names))
        lines += _left_out_lines(self.left_out)
        coded = (predictor for predictor in schema.predictors if predictor.special)
        lines += [Message("schema.codes", column=p.name, codes=p.code_texts) for p in coded]
        if self.marked_cells:
            lines.append(
                Message(
                    "schema.marked",
                    count=sum(self.marked_cells.values()),
                    names=list(self.marked_cells),
                )
            )
        return [*lines, *self.warnings]


def _left_out_lines(left_out: dict[str, Message]) -> list[Message]:
    names: dict[Message, list[str]] = {}
    for name, reason in left_out.items():
        names.setdefault(reason, []).append(name)
    return [Message("schema.columns_left_out", reason=why, names=names[why]) for why in names]


def prepare(table: Table, roles: Roles, as_declared: bool = False) -> Dataset:
    """Give each column its role and kind, and turn the labelled rows into arrays.

    `as_declared` guesses nothing, and keeps categories in the file's order, as WEKA does.
    """
    target = find_target(table, roles)
    assigned = assign_roles(table, roles, target, guess=not as_declared)
    outcomes = learn_outcomes(table, target, *named_outcomes(roles))
    labelled = labelled_part(table, outcomes)
    firms = None if assigned.firm is None else firm_codes(labelled, assigned.firm)
    firm_count = len(labelled) if firms is None else int(firms.max()) + 1
    names = [name for name in table.frame.columns if assigned.role_of(name) is None]
    task = partial(read_predictor, labelled, assigned, firm_count, as_declared=as_declared)
    read = dict(zip(names, run(task, names), strict=True))
    columns = [column for column in read.values() if isinstance(column, Column)]
    left_out = {name: reason for name, reason in read.items() if isinstance(reason, Message)}
    if not columns:
        raise LendwoodError(
            "schema.no_predictor", name=table.name, reasons=_left_out_lines(left_out)
        )
    risky = outcomes.risky if labelled is table else outcomes.risky[outcomes.known]
    schema = Schema(
        tuple(column.predictor for column in columns),
        target,
        outcomes.risky_labels,
        outcomes.non_risky_labels,
        assigned.firm,
        assigned.period,
        table.decimal,
        as_texts(roles.drop_outcome),
    )
    return Dataset(
        category_counts=schema.category_counts,
        values=as_matrix([column.values for column in columns]),
        risky=risky,
        weight=_read_weight(labelled, assigned.weight, risky),
        firms=firms,
        periods=None if assigned.period is None else read_periods(labelled, assigned.period),
        rows=np.flatnonzero(outcomes.known),
        schema=schema,
        table=table,
        weight_column=assigned.weight,
        left_out=left_out,
        marked_cells={column.predictor.name: column.marked for column in columns if column.marked},
        warnings=_repeating_firms(labelled, assigned)
        if as_declared
        else _repeating_ids(labelled, assigned, left_out),
    )


def labelled_part(table: Table, outcomes: Outcomes) -> Table:
    return table if outcomes.known.all() else table.take(np.flatnonzero(outcomes.known))


def read_predictor(
    table: Table, assigned: Assignment, firm_count: int, name: str, as_declared: bool = False
) -> Column | Message:
    """A column that has no other role as a predictor, or the reason for leaving it out."""
    column: Column | Message
    if name in assigned.ignored:
        return kinds.IGNORED
    if name in assigned.results and name not in (*assigned.kinds, *assigned.scales):
        return kinds.RESULT
    if name in assigned.scales:
        column = kinds.ordered_column(table, name, assigned.scales[name])
    elif assigned.kinds.get(name) == "categorical":
        column = kinds.categorical_column(table, name, in_file_order=as_declared)
    elif assigned.kinds.get(name) == "numeric":
        column = kinds.numeric_column(table, name)
    elif as_declared:
        column = kinds.declared_column(table, name)
    else:
        column = kinds.guess_column(table, name, firm_count)
    if isinstance(column, Message):
        return column
    codes = None if as_declared else assigned.codes.get(name, ())
    if name in assigned.codes and column.predictor.kind != "numeric":
        raise LendwoodError("schema.codes_not_numeric", column=name)
    # WEKA keeps an empty column, and counts it when it draws subspaces.
    is_usable = column.predictor.kind == "numeric" or column.predictor.levels
    if not (as_declared and is_usable) and np.isnan(column.values).all():
        return kinds.EMPTY
    return replace(column, predictor=column.predictor.summarising(column.values, codes))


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
    column = guess_firm(table, [assigned.target])
    if column is None or firm_codes(table, column).max() + 1 == len(table):
        return ()
    return (Message("schema.weka_firms", column=column),)


def _repeating_ids(
    table: Table, assigned: Assignment, left_out: dict[str, Message]
) -> tuple[Message, ...]:
    if assigned.firm is not None:
        return ()
    return tuple(
        Message("schema.ids_repeat", name=name)
        for name, why in left_out.items()
        if why in (kinds.IDENTIFIER, kinds.TOO_MANY)
        if (ids := table.first_values(name, 10_000).frame.to_series()).n_unique() < 0.9 * len(ids)
    )
