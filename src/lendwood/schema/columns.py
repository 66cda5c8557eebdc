"""Each column of a table as a predictor, the firm, or left out; and the groups of its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from lendwood.runtime.arrays import Bools, Ints
from lendwood.runtime.parallel import run
from lendwood.schema import kinds
from lendwood.schema.copies import with_copies
from lendwood.schema.firm_search import FirmColumn, find_firm
from lendwood.schema.groups import first_rows, identical
from lendwood.schema.kinds import Column
from lendwood.schema.periods import Days
from lendwood.schema.roles import Assignment
from lendwood.schema.schema import as_matrix
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message


@dataclass(frozen=True, eq=False)
class Columns:
    predictors: list[Column]
    left_out: dict[str, Message]  # each column that has no role, and why
    firm: FirmColumn | None
    groups: Ints | None  # firms, joined where they share a copy of a row


def read_column(
    table: Table, assigned: Assignment, name: str, as_declared: bool = False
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
        column = kinds.guess_column(table, name)
    if isinstance(column, Message):
        return column
    if name in assigned.codes and column.predictor.kind != "numeric":
        raise LendwoodError("schema.codes_not_numeric", column=name)
    # WEKA keeps an empty column, and counts it when it draws subspaces.
    is_usable = column.predictor.kind == "numeric" or column.predictor.levels
    if not (as_declared and is_usable) and np.isnan(column.values).all():
        return kinds.EMPTY
    return column


def settle(
    table: Table,
    assigned: Assignment,
    read: Mapping[str, Column | Message],
    risky: Bools,
    periods: Days | None,
    as_declared: bool = False,
) -> Columns:
    """Take out the columns that name the firm, which only the other columns can show."""
    firm = None if as_declared else find_firm(table, assigned, read, risky, periods)
    rest = {name: read[name] for name in read if not (firm and firm.is_id and name == firm.name)}
    groups, kept = firm.codes if firm else None, _predictors(rest)
    if kept and not as_declared:
        groups = with_copies(groups, as_matrix([column.values for column in kept]), risky)
    counted: Ints | slice = slice(None)
    if groups is not None and groups.max() + 1 < len(table):
        for column in kept:
            name = column.predictor.name
            if name not in (*assigned.kinds, *assigned.scales) and kinds.names_the_groups(
                table, column, groups
            ):
                rest[name] = kinds.IDENTIFIER
        # A copy is no further sign that a value is typical, or is a code.
        counted = first_rows(identical(groups, *(c.values for c in _predictors(rest))))

    def summarised(column: Column) -> Column:
        codes = None if as_declared else assigned.codes.get(column.predictor.name, ())
        return replace(
            column, predictor=column.predictor.summarising(column.values[counted], codes)
        )

    left_out = {name: why for name, why in rest.items() if isinstance(why, Message)}
    return Columns(run(summarised, _predictors(rest)), left_out, firm, groups)


def _predictors(read: Mapping[str, Column | Message]) -> list[Column]:
    return [column for column in read.values() if isinstance(column, Column)]
