"""The target column: which rows are risky, which are not, and which have no outcome."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools
from lendwood.schema.texts import category_key, is_missing, read_distinct
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message

Named = Sequence[str]  # outcomes, as the user spells them


@dataclass(frozen=True, eq=False)
class Outcomes:
    risky: Bools  # for every row of the table
    known: Bools  # False where the row has no label
    risky_labels: tuple[str, ...]
    non_risky_labels: tuple[str, ...]


def learn_outcomes(
    table: Table, column: str, risky: Named, non_risky: Named, dropped: Named
) -> Outcomes:
    """Read the outcomes of training data, which must hold both kinds."""
    labels = _Labels(table, column, [*risky, *non_risky], dropped)
    if not non_risky and labels.counts.keys() <= set(map(category_key, risky)):
        labels = _Labels(table, column, [*risky, "-"], dropped)  # beside +, a dash is no blank
    risky_keys, non_risky_keys = set(map(category_key, risky)), set(map(category_key, non_risky))
    if not labels.counts and not dropped:
        raise LendwoodError("schema.empty_target", name=table.name, column=column)
    if not risky:
        raise labels.error(Message("schema.which_risky"))
    if both := risky_keys & non_risky_keys | (risky_keys | non_risky_keys) & labels.dropped:
        raise LendwoodError("schema.both_outcomes", value=min(both))
    for value in risky:
        if category_key(value) not in labels.counts:
            raise labels.error(Message("schema.no_risky", value=value))
    others = set(labels.counts) - risky_keys
    if not others:
        raise labels.error(Message("schema.all_risky"))
    if others - non_risky_keys and (non_risky or len(labels.counts) > 2):
        raise labels.error(Message("schema.name_each"))
    return labels.outcomes(risky_keys)


def guess_outcomes(table: Table, column: str) -> Outcomes | None:
    """The outcomes of a column with just two values, taking the rarer for risky."""
    cells = table.frame.get_column(column)
    if not (cells.dtype.is_nested() or cells.head(1000).n_unique() > 20):
        labels = _Labels(table, column, [])
        if len(labels.counts) == 2:
            return labels.outcomes({labels.counts.most_common()[-1][0]})
    return None


def count_outcomes(table: Table, column: str) -> dict[str, int]:
    """The rows of each outcome, commonest first."""
    labels = _Labels(table, column, [])
    return {labels.shown[key]: count for key, count in labels.counts.most_common()}


def read_outcomes(
    table: Table, column: str, risky: Named, non_risky: Named, dropped: Named
) -> Outcomes:
    """Read the outcomes of new data by a model's labels. Either kind may be absent."""
    labels = _Labels(table, column, [*risky, *non_risky], dropped)
    if set(labels.counts) - set(map(category_key, [*risky, *non_risky])):
        raise labels.error(Message("schema.known_labels", risky=risky, non_risky=non_risky))
    return labels.outcomes(set(map(category_key, risky)))


class _Labels:
    """A column's labels, with the spellings of each brought together under one key."""

    def __init__(self, table: Table, column: str, named: Named, dropped: Named = ()) -> None:
        self.place = {"name": table.name, "column": column}
        spellings, self.positions = read_distinct(table, column)
        named_keys, self.dropped = (set(map(category_key, each)) for each in (named, dropped))
        self.keys: list[str | None] = []
        self.counts: Counter[str] = Counter()
        self.shown: dict[str, str] = {}
        for spelling, count in zip(spellings, np.bincount(self.positions + 1)[1:], strict=True):
            key = category_key(spelling)
            is_label = key not in self.dropped and (key in named_keys or not is_missing(spelling))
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

    def error(self, advice: Message) -> LendwoodError:
        values = [
            Message("schema.label_rows", label=self.shown[key], count=count)
            for key, count in self.counts.most_common(10)
        ]
        more = len(self.counts) - len(values)
        id = "schema.target_holds_many" if more else "schema.target_holds"
        return LendwoodError(id, **self.place, values=values, more=more, advice=advice)
