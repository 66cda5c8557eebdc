"""Which column names the firm: by how alike its rows are and, where that is silent, by its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeGuard

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Ints
from lendwood.runtime.parallel import run
from lendwood.schema import kinds
from lendwood.schema.firms import firm_codes
from lendwood.schema.groups import first_rows, identical, ranks
from lendwood.schema.identifiers import could_be_ids
from lendwood.schema.kinds import Column
from lendwood.schema.likeness import Likeness, likeness
from lendwood.schema.names import is_amount_name, is_group_name
from lendwood.schema.roles import Assignment, named_firm
from lendwood.schema.texts import read_texts
from lendwood.tables.table import Table
from lendwood.wording.messages import Message

_MAY_BE_THE_FIRM = (kinds.IDENTIFIER, kinds.COUNTER, kinds.TOO_MANY, kinds.IGNORED, kinds.UNNAMED)
_ROWS_FOR_AMOUNTS = 10_000
_MARGIN = 0.2  # of likeness


@dataclass(frozen=True, eq=False)
class FirmColumn:
    name: str
    codes: Ints
    is_id: bool = True  # an amount can tell firms apart too, and stays a predictor
    likeness: Likeness = field(default_factory=Likeness)


def find_firm(
    table: Table,
    assigned: Assignment,
    read: Mapping[str, Column | Message],
    risky: Bools,
    periods: np.ndarray | None,
) -> FirmColumn | None:
    """`read` has each column without a role, as a predictor or with the reason that it is none."""
    if assigned.firm is not None:
        return FirmColumn(assigned.firm, firm_codes(table, assigned.firm))
    # An ignored firm column still keeps each firm in one fold, which is never the worse way.
    free = {name: read[name] for name in read if name not in (*assigned.kinds, *assigned.scales)}
    name = named_firm(table, set(table.frame.columns) - set(free))
    measure = _Measure(table, read, risky, periods)
    named = FirmColumn(name, firm_codes(table, name), likeness=measure(name)) if name else None
    recurs = named is not None and named.codes.max() + 1 < len(table)
    names = [key for key, column in free.items() if key != name and _may_be(table, key, column)]
    if named and (named.likeness.has_own_figures or named.likeness.has_own_outcome):
        # A key of firm and year is alike too, but parts the firm that another column keeps whole.
        texts = (key for key in names if not _is_number(read[key]) and measure(key).figures >= 0.5)
        wider = (FirmColumn(key, firm_codes(table, key)) for key in texts)
        return next((each for each in wider if each.codes.max() < 0.7 * named.codes.max()), named)
    alike = {
        key: each
        for key, each in zip(names, run(measure, names), strict=True)
        # Beside a firm's usual name, outcomes alone could be those of a core enterprise's chain.
        if each.has_own_figures
        or (each.has_own_outcome and not named and _is_id(read[key]))
        # An id that recurs is no predictor anyway, so any likeness is reason enough.
        or (
            read[key] == kinds.IDENTIFIER
            and each.strength + each.half_the_figures > 0
            and not recurs
        )
    }
    ids = {key: each for key, each in alike.items() if _is_id(read[key])}
    if best := ids or (alike if not recurs else {}):
        least = max(each.strength for each in best.values()) - _MARGIN
        # Of columns that are about as telling, text is the surer id, and then the earlier one.
        key = min((k for k in best if best[k].strength >= least), key=lambda k: _is_number(read[k]))
        return FirmColumn(key, firm_codes(table, key), key in ids, best[key])
    return named and (_code_behind(table, named, free) or named)


class _Measure:
    """The likeness of the rows that share a value of a column."""

    def __init__(
        self,
        table: Table,
        read: Mapping[str, Column | Message],
        risky: Bools,
        periods: np.ndarray | None,
    ) -> None:
        self._table, self._risky = table, risky
        self._columns = {name: each for name, each in read.items() if isinstance(each, Column)}
        self._periods = None if periods is None else np.unique(periods, return_inverse=True)[1]
        lines = [column.values for column in self._columns.values()]
        # Copies of a row would make every column look like a firm.
        when = [] if self._periods is None else [self._periods]
        self._rows = first_rows(identical(*lines, risky, *when))

    def __call__(self, name: str) -> Likeness:
        column, rows = self._columns.get(name), self._rows
        if _is_number(column):
            rows = rows if _is_id(column) else rows[:_ROWS_FOR_AMOUNTS]
            cells = column.values[rows]
            codes = np.where(np.isnan(cells), -1, np.unique(cells, return_inverse=True)[1])
        else:
            codes = firm_codes(self._table, name)[rows]

        def others(at: Ints) -> Ints:
            places = [j for j, key in enumerate(self._columns) if key != name]
            return self._ranks[at][..., places]

        periods = None if self._periods is None else self._periods[rows]
        return likeness(
            codes, _is_number(column), others, self._risky[rows], periods, column is None
        )

    @cached_property
    def _ranks(self) -> Ints:
        lines = [column.values[self._rows] for column in self._columns.values()]
        return np.ascontiguousarray(ranks(lines).reshape(len(lines), len(self._rows)).T)


def _is_number(column: Column | Message | None) -> TypeGuard[Column]:
    return isinstance(column, Column) and column.predictor.kind == "numeric"


def _is_id(column: Column | Message) -> bool:
    if not _is_number(column):
        return True
    return could_be_ids(column.values) and not is_amount_name(column.predictor.name)


def _may_be(table: Table, name: str, column: Column | Message) -> bool:
    if is_group_name(name):
        return False
    if isinstance(column, Column):
        return column.predictor.kind != "ordered"
    dtype = table.frame.schema[name]
    return column in _MAY_BE_THE_FIRM and not (
        dtype.is_nested() or dtype.is_temporal() or dtype == pl.Binary
    )


def _code_behind(
    table: Table, named: FirmColumn, free: Mapping[str, Column | Message]
) -> FirmColumn | None:
    """A name that repeats on rows that are not alike has been masked, if each row has a code."""
    has_digits = read_texts(table, named.name).str.contains("[0-9]").fill_null(False)
    if (
        named.likeness.strength
        or named.codes.max() + 1 == len(table)
        or 2 * has_digits.sum() > len(table)
    ):
        return None
    for name in (name for name, why in free.items() if why == kinds.IDENTIFIER):
        if (codes := firm_codes(table, name)).max() + 1 == len(table):
            return FirmColumn(name, codes)
    return None
