"""Why a cell of the indicator table is blank or doubtful, in words, for each row."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools
from lendwood.wording.messages import Message


class RowFlags:
    """Causes, each with the column that it touches and the rows where it holds."""

    def __init__(self, rows: int):
        self.rows = rows
        self._raised: dict[tuple[str, Message], Bools] = {}

    def add(self, column: str, id: str, where: Bools, **fields: Message) -> None:
        """`id` is a key of flags.toml."""
        if where.any():
            cause = Message(f"flags.{id}", **fields)
            self._raised[column, cause] = where | self._raised.get((column, cause), False)

    def counts(self) -> dict[Message, int]:
        """The rows that each cause touches, the commonest first."""
        rows: dict[Message, Bools] = {}
        for (_, cause), where in self._raised.items():
            rows[cause] = where | rows.get(cause, False)
        counts = {cause: int(where.sum()) for cause, where in rows.items()}
        return dict(sorted(counts.items(), key=lambda entry: -entry[1]))

    def texts(self) -> pl.Series:
        """One text a row, such as `R1, R3: current liabilities is zero; R5: negative equity`."""
        if not self._raised:
            return pl.Series("flags", [None] * self.rows, pl.String)
        # Many rows share a pattern of causes, so each pattern is put into words once.
        raised = np.column_stack(list(self._raised.values()))
        packed = np.packbits(raised, axis=1)
        patterns = packed.view(f"V{packed.shape[1]}").ravel()
        _, examples, pattern_of_row = np.unique(patterns, return_index=True, return_inverse=True)
        entries = [(column, str(cause)) for column, cause in self._raised]
        texts = [_in_words(entries[i] for i in np.flatnonzero(raised[row])) for row in examples]
        return pl.Series("flags", texts, pl.String).gather(pattern_of_row)


def _in_words(entries: Iterable[tuple[str, str]]) -> str | None:
    columns = defaultdict(list)
    for column, cause in entries:
        columns[cause].append(column)
    return "; ".join(f"{', '.join(names)}: {cause}" for cause, names in columns.items()) or None
