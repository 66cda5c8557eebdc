"""A table made ready for learning: arrays, their schema, and an account of what was done."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from lendwood.requests.data import Roles
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.benchmark import Yardstick, read_yardstick
from lendwood.schema.columns import read_column, settle
from lendwood.schema.firm_search import FirmColumn
from lendwood.schema.firms import firm_codes
from lendwood.schema.groups import first_rows, identical
from lendwood.schema.labels import Outcomes, learn_outcomes
from lendwood.schema.names import CORE_NAMES, find_column, name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import Days, read_timing, span
from lendwood.schema.predictor import KINDS
from lendwood.schema.roles import (
    Assignment,
    as_texts,
    assign_roles,
    find_target,
    named_firm,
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
    firm_column: FirmColumn | None  # `firms` also joins those that share a copy of a row
    yardstick: Yardstick | None = None
    left_out: Mapping[str, Message] = field(default_factory=dict)  # column: why it has no role
    marked_cells: Mapping[str, int] = field(default_factory=dict)  # such as N/A, by column
    warnings: tuple[Message, ...] = ()

    def merged(self) -> tuple["Dataset", Ints]:
        """Copies of a row as one row with their joint weight, and the place of each row in that.

        So a weight of n and n copies are the same thing from here on.
        """
        if self.firms is None or not self.firms_repeat:
            return self, np.arange(len(self))
        when = [] if self.periods is None else [self.periods.view(np.int64)]
        places = identical(self.firms, self.risky, *when, *self.values.T)
        once = replace(
            self.take(first_rows(places)), weight=np.bincount(places, self.weight).astype(float)
        )
        return once if self.firm_column or once.firms_repeat else replace(once, firms=None), places

    @property
    def random_folds_flatter(self) -> bool:
        """Whether that is worth measuring, which it is not for a few copies."""
        repeats = len(self) - self.firm_count
        return repeats > len(self) / 10 or repeats > self.copied_rows

    @property
    def copied_rows(self) -> int:
        """How many rows, or firms, have joined another's fold for being a copy."""
        alone = len(self) if self.firm_column is None else len(np.unique(self.firm_column.codes))
        return alone - self.firm_count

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

    def identities(self) -> pl.DataFrame:
        """Each row's number among the data rows, and its firm and period where there are such."""
        roles = {"firm": self.schema.firm, "period": self.schema.period}
        texts = {
            role: read_texts(self.table, c).gather(self.rows) for role, c in roles.items() if c
        }
        return pl.DataFrame({"row": self.rows + 1, **texts})

    @property
    def cores(self) -> Ints | None:
        """Each row's core enterprise, where the table names it."""
        column = find_column(self.table, CORE_NAMES)
        return None if column is None else firm_codes(self.table, column)[self.rows]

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
        if firm := self.firm_column:
            id = "schema.firm" if firm.is_id else "schema.firm_by_amount"
            lines.append(Message(id, column=firm.name, count=firm.codes.max() + 1))
        if self.periods is not None:
            ends = dict(zip(("first", "last"), span(self.periods) or (), strict=False))
            id = "schema.period_span" if ends else "schema.period"
            lines.append(Message(id, column=schema.period, **ends))
        if self.yardstick:
            lines.append(Message("schema.benchmark", column=self.yardstick.column))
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


def _left_out_lines(left_out: Mapping[str, Message]) -> list[Message]:
    names: dict[Message, list[str]] = {}
    for name, reason in left_out.items():
        names.setdefault(reason, []).append(name)
    return [Message("schema.columns_left_out", reason=why, names=names[why]) for why in names]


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
    columns, firm, rival = settled.predictors, settled.firm, assigned.benchmark
    if not columns:
        reasons = _left_out_lines(settled.left_out)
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
    )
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
        yardstick=read_yardstick(
            table, rival, assigned.scales.get(rival), assigned.codes.get(rival, ())
        )
        if rival
        else None,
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
