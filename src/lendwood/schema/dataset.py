"""A table made ready for learning: arrays, their schema, and an account of what was done."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema import kinds
from lendwood.schema.kinds import Column
from lendwood.schema.labels import Outcomes, learn_outcomes
from lendwood.schema.names import listing, name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import Days, read_periods
from lendwood.schema.predictor import KINDS
from lendwood.schema.roles import Assignment, Roles, assign_roles, find_target, guess_firm
from lendwood.schema.sample import Sample
from lendwood.schema.schema import Schema, as_matrix
from lendwood.schema.texts import category_key, merged, read_distinct, read_texts
from lendwood.tables.numerals import MISSING_MARKS
from lendwood.tables.table import Table
from lendwood.wording.errors import LendwoodError

__all__ = ["Dataset", "Roles", "prepare"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Sample):
    """The labelled rows of a table."""

    _BY_ROW = (*Sample._BY_ROW, "periods", "rows")

    periods: Days | None
    rows: Ints  # positions in table.frame
    schema: Schema
    table: Table
    weight_column: str | None
    left_out: dict[str, str]  # each column that has no role, and why
    marked_cells: dict[str, int]  # by column: infinities and marks such as N/A, read as missing
    warnings: tuple[str, ...]

    @property
    def sample(self) -> Sample:
        """Methods see the columns by name, so moving one in the file changes no random draw."""
        order = np.argsort([name_key(name) for name in self.schema.names], kind="stable")
        arrays = {name: getattr(self, name) for name in Sample._BY_ROW}
        return Sample(**arrays, category_counts=self.category_counts, column_order=order)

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

    def describe(self) -> list[str]:
        """The lines that a run starts with."""
        schema, risky_count = self.schema, int(self.risky.sum())
        lines = [
            f"Read {self.table.name}: {len(self.table):,} rows ({self.table.describe()}).",
            *self.table.notes,
            f"Target: {schema.target!r},"
            f" with {risky_count:,} risky ({listing(schema.risky_labels)})"
            f" and {len(self) - risky_count:,} non-risky ({listing(schema.non_risky_labels)}).",
        ]
        if self.unlabelled_rows:
            lines.append(f"Rows left out for having no label: {self.unlabelled_rows:,}.")
        if self.firms is not None:
            lines.append(f"Firm: {schema.firm!r}, with {self.firms.max() + 1:,} firms.")
        if self.periods is not None:
            known = self.periods[~np.isnat(self.periods)]
            span = f", from {known.min()} to {known.max()}" if len(known) else ""
            lines.append(f"Period: {schema.period!r}{span}.")
        if self.weight_column or self.table.weight is not None:
            source = repr(self.weight_column) if self.weight_column else "from the file"
            lines.append(f"Weight: {source}.")
        for kind in KINDS:
            if names := [p.name for p in schema.predictors if p.kind == kind]:
                lines.append(
                    f"{kind.capitalize()} predictors ({len(names)}): {listing(names, 20)}."
                )
        for reason in dict.fromkeys(self.left_out.values()):
            names = [name for name, why in self.left_out.items() if why == reason]
            lines.append(f"Left out ({reason}): {listing(names, 50)}.")
        if self.marked_cells:
            lines.append(
                "Infinite cells and marks such as N/A, read as missing:"
                f" {sum(self.marked_cells.values()):,}, in {listing(list(self.marked_cells))}."
            )
        return [*lines, *self.warnings]


def prepare(table: Table, roles: Roles) -> Dataset:
    """Give each column its role and kind, and turn the labelled rows into arrays."""
    target = find_target(table, roles)
    assigned = assign_roles(table, roles, target)
    outcomes = learn_outcomes(table, target, roles.risky, roles.non_risky)
    labelled = labelled_part(table, outcomes)
    firms = None if assigned.firm is None else firm_codes(labelled, assigned.firm)
    firm_count = len(labelled) if firms is None else int(firms.max()) + 1
    names = [name for name in table.frame.columns if assigned.role_of(name) is None]
    task = partial(read_predictor, labelled, assigned, firm_count, as_declared=roles.as_declared)
    read = dict(zip(names, run(task, names), strict=True))
    columns = [column for column in read.values() if isinstance(column, Column)]
    left_out = {name: reason for name, reason in read.items() if isinstance(reason, str)}
    if not columns:
        reasons = "".join(f" {name!r} is left out ({why})." for name, why in left_out.items())
        raise LendwoodError(f"{table.name} has no column to predict from.{reasons[:500]}")
    risky = outcomes.risky if labelled is table else outcomes.risky[outcomes.known]
    schema = Schema(
        tuple(column.predictor for column in columns),
        target,
        outcomes.risky_labels,
        outcomes.non_risky_labels,
        assigned.firm,
        assigned.period,
        table.decimal,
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
        if roles.as_declared
        else _repeating_ids(labelled, assigned, left_out),
    )


def labelled_part(table: Table, outcomes: Outcomes) -> Table:
    known = outcomes.known
    if known.all():
        return table
    weight = None if table.weight is None else table.weight[known]
    frame, row_numbers = table.frame.filter(known), table.row_numbers[known]
    return replace(table, frame=frame, row_numbers=row_numbers, weight=weight)


def firm_codes(table: Table, column: str) -> Ints:
    """Number the firms from 0 as they first appear. A row with no id is a firm of its own."""
    ids, positions = read_distinct(table, column)
    known = ids.str.normalize("NFKC")
    known = known.set(known.str.to_lowercase().is_in(MISSING_MARKS), None)
    if not known.equals(ids):
        ids, positions = merged(known, positions)
    codes = positions.astype(np.int64)
    codes[positions < 0] = len(ids) + np.arange(np.count_nonzero(positions < 0))
    return codes


def read_predictor(
    table: Table, assigned: Assignment, firm_count: int, name: str, as_declared: bool = False
) -> Column | str:
    """A column that has no other role as a predictor, or the reason for leaving it out."""
    column: Column | str
    if name in assigned.ignored:
        return "by --ignore"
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
    if isinstance(column, str):
        return column
    # WEKA keeps an empty column, and counts it when it draws subspaces.
    is_usable = column.predictor.kind == "numeric" or column.predictor.levels
    if not (as_declared and is_usable) and np.isnan(column.values).all():
        return "empty"
    return replace(column, predictor=column.predictor.summarising(column.values))


def _read_weight(table: Table, column: str | None, risky: Bools) -> Floats:
    weight = table.weight if column is None else np.array(read_numbers(table, column))
    if weight is None:
        return np.ones(len(table))
    if len(wrong := np.flatnonzero(~((weight >= 0) & (weight <= 1e15)))):
        problem = "is not a weight, which is a number from 0 to 1e15."
        if column is None:
            raise LendwoodError(f"{table.place(wrong[0])}: {weight[wrong[0]]} {problem}")
        raise table.cell_error(wrong[0], column, problem)
    for outcome, rows in (("risky", risky), ("non-risky", ~risky)):
        if not weight[rows].any():
            raise LendwoodError(f"{table.name}: every {outcome} row has a weight of 0.")
    # A weight counts as that many rows, and a split needs a few rows on each side.
    if weight.sum() < min(10, len(weight) / 2):
        raise LendwoodError(
            f"{table.name}: the weights sum to {weight.sum():.4g}, but a weight counts as that many"
            " rows, so no tree could split. Rescale them to average 1: multiply each by"
            f" {len(weight) / weight.sum():.6g}."
        )
    return weight


def _repeating_firms(table: Table, assigned: Assignment) -> tuple[str, ...]:
    column = guess_firm(table, [assigned.target])
    if column is None or firm_codes(table, column).max() + 1 == len(table):
        return ()
    return (
        f"Firms seem to repeat in {column!r}. WEKA's folds put one firm on both sides, which"
        " flatters every method. A run without --weka keeps each firm in one fold.",
    )


def _repeating_ids(table: Table, assigned: Assignment, left_out: dict[str, str]) -> tuple[str, ...]:
    if assigned.firm is not None:
        return ()
    return tuple(
        f"Values repeat in {name!r}. If it names the firm, say so with --firm, which keeps each"
        " firm in one fold."
        for name, why in left_out.items()
        if why.startswith(kinds.IDENTIFIER)
        if (ids := table.first_values(name, 10_000).frame.to_series()).n_unique() < 0.9 * len(ids)
    )
