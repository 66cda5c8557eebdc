"""A table made ready for learning: arrays, their schema, and an account of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Ints
from lendwood.schema.benchmark import Yardstick
from lendwood.schema.firm_search import FirmColumn
from lendwood.schema.firms import firm_codes
from lendwood.schema.groups import first_rows, identical
from lendwood.schema.names import CORE_NAMES, find_column, name_key
from lendwood.schema.periods import Days, span
from lendwood.schema.predictor import KINDS
from lendwood.schema.sample import Sample
from lendwood.schema.schema import Schema
from lendwood.schema.texts import category_key, read_texts
from lendwood.tables.table import Table
from lendwood.wording.messages import Message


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

    def merged(self) -> tuple[Dataset, Ints]:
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
        lines += left_out_lines(self.left_out)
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


def left_out_lines(left_out: Mapping[str, Message]) -> list[Message]:
    names: dict[Message, list[str]] = {}
    for name, reason in left_out.items():
        names.setdefault(reason, []).append(name)
    return [Message("schema.columns_left_out", reason=why, names=names[why]) for why in names]
