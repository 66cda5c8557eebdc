"""The target column: which rows are risky, which are not, and which have no outcome."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools
from lendwood.schema.texts import category_key, is_missing, read_distinct
from lendwood.tables.table import Table, quoted
from lendwood.wording.errors import LendwoodError


@dataclass(frozen=True, eq=False)
class Outcomes:
    risky: Bools  # for every row of the table
    known: Bools  # False where the row has no label
    risky_labels: tuple[str, ...]
    non_risky_labels: tuple[str, ...]


def learn_outcomes(
    table: Table, column: str, risky: Sequence[str], non_risky: Sequence[str]
) -> Outcomes:
    """Read the outcomes of training data, which must hold both kinds."""
    labels = _Labels(table, column, [*risky, *non_risky])
    risky_keys, non_risky_keys = set(map(category_key, risky)), set(map(category_key, non_risky))
    if not labels.counts:
        raise LendwoodError(f"{table.name}: the target {column!r} is empty. Name it with --target.")
    if not risky:
        raise labels.error("Say which value is risky with --risky.")
    if both := risky_keys & non_risky_keys:
        raise LendwoodError(f"{quoted(min(both))} is named by both --risky and --non-risky.")
    for value in risky:
        if category_key(value) not in labels.counts:
            raise labels.error(f"No row has the risky value {quoted(value)}.")
    others = set(labels.counts) - risky_keys
    if not others:
        raise labels.error("Every row is risky, and a model needs both outcomes.")
    if others - non_risky_keys and (non_risky or len(labels.counts) > 2):
        raise labels.error("Name each value with --risky or --non-risky.")
    return labels.outcomes(risky_keys)


def guess_outcomes(table: Table, column: str) -> Outcomes | None:
    """The outcomes of a column with just two values, taking the rarer for risky."""
    cells = table.frame.get_column(column)
    if not (cells.dtype.is_nested() or cells.head(1000).n_unique() > 20):
        labels = _Labels(table, column, [])
        if len(labels.counts) == 2:
            return labels.outcomes({labels.counts.most_common()[-1][0]})
    return None


def read_outcomes(
    table: Table, column: str, risky: Sequence[str], non_risky: Sequence[str]
) -> Outcomes:
    """Read the outcomes of new data by a model's labels. Either kind may be absent."""
    labels = _Labels(table, column, [*risky, *non_risky])
    if set(labels.counts) - set(map(category_key, [*risky, *non_risky])):
        raise labels.error(
            f"The model knows {', '.join(map(quoted, risky))} as risky"
            f" and {', '.join(map(quoted, non_risky))} as non-risky."
        )
    return labels.outcomes(set(map(category_key, risky)))


class _Labels:
    """A column's labels, with the spellings of each brought together under one key."""

    def __init__(self, table: Table, column: str, named: Sequence[str]) -> None:
        self.place = f"{table.name}: the target {column!r}"
        spellings, self.positions = read_distinct(table, column)
        named_keys = set(map(category_key, named))
        self.keys: list[str | None] = []
        self.counts: Counter[str] = Counter()
        self.shown: dict[str, str] = {}
        for spelling, count in zip(spellings, np.bincount(self.positions + 1)[1:], strict=True):
            key = category_key(spelling)
            is_label = key in named_keys or not is_missing(spelling)
            self.keys.append(key if is_label else None)
            if is_label:
                self.counts[key] += int(count)
                self.shown.setdefault(key, spelling)

    def outcomes(self, risky_keys: set[str]) -> Outcomes:
        keys = [*self.keys, None]
        shown = sorted(self.shown.items())
        return Outcomes(
            np.array([key in risky_keys for key in keys]).take(self.positions),
            np.array([key is not None for key in keys]).take(self.positions),
            tuple(text for key, text in shown if key in risky_keys),
            tuple(text for key, text in shown if key not in risky_keys),
        )

    def error(self, advice: str) -> LendwoodError:
        values = ", ".join(
            f"{quoted(self.shown[key])} ({count:,} row{'s' * (count != 1)})"
            for key, count in self.counts.most_common(10)
        )
        if len(self.counts) > 10:
            values += f" and {len(self.counts) - 10:,} more values"
            advice += " If this is not the column of outcomes, name that with --target."
        return LendwoodError(f"{self.place} holds {values}. {advice}")
