"""Rows as a model's input, with the cells that cannot be taken at their word."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.wording.words import Words

# Each is a key of flags.toml. With the first three, the cell gives no figure at all.
MISSING, INFINITE, UNREADABLE = _ABSENT = "missing", "infinite", "unreadable"
UNSEEN_CATEGORY, OUT_OF_RANGE = "unseen", "far"
_MANY_FAR = 3


@dataclass(frozen=True, eq=False)
class Encoded:
    names: Sequence[str]
    values: Floats  # rows × predictors
    doubts: Mapping[tuple[int, str], Ints]  # for a column and a doubt, the rows that have it

    @cached_property
    def doubtful(self) -> Bools:
        """Rows × predictors."""
        cells = np.zeros(self.values.shape, bool)
        for (column, _), rows in self.doubts.items():
            cells[rows, column] = True
        return cells

    @cached_property
    def doubt_counts(self) -> Ints:
        return self._count(self.doubts)

    @cached_property
    def without_figures(self) -> Bools:
        """No cell is sound, and half or more hold nothing, as in a line of totals."""
        absent = self._count(key for key in self.doubts if key[1] in _ABSENT)
        return np.asarray((self.doubt_counts == len(self.names)) & (2 * absent >= len(self.names)))

    @cached_property
    def in_other_units(self) -> Bools:
        """So many figures are far out that the rest may be mistyped too, as percents are."""
        return self._count(key for key in self.doubts if key[1] == OUT_OF_RANGE) >= _MANY_FAR

    @cached_property
    def unscored(self) -> Bools:
        """The rows that get no PD."""
        return self.without_figures | (
            self._count(k for k in self.doubts if k[1] == UNREADABLE) > 0
        )

    def flags(self, t: Words, decisive: Bools | None = None) -> pl.Series:
        """For each row, such as "R1: missing; R5: infinite; the decision hangs on: R5", or ""."""
        flags = pl.Series("flags", [""]).new_from_index(0, len(self.values))
        if not self.doubts:
            return flags
        entries: list[tuple[str, Ints]] = [
            (t("flags.no_figures"), np.flatnonzero(self.without_figures))
        ]
        entries += [(self._flag(t, *key), rows) for key, rows in self.doubts.items()]
        which = np.repeat(np.arange(len(entries)), [len(rows) for _, rows in entries])
        rows = np.concatenate([rows for _, rows in entries], dtype=np.int64)
        flags = flags.scatter(
            *_joined(rows, pl.Series([e[0] for e in entries]).gather(which), "; ")
        )
        if decisive is not None and decisive.any():
            rows, columns = decisive.nonzero()
            at, names = _joined(rows, pl.Series(self.names).gather(columns), ", ")
            flags = flags.scatter(at, flags.gather(at) + f"; {t('flags.hangs_on')}: " + names)
        return flags

    def _flag(self, t: Words, column: int, doubt: str) -> str:
        return f"{self.names[column]}: {t(f'flags.{doubt}')}"

    def _count(self, keys: Iterable[tuple[int, str]]) -> Ints:
        counts = np.zeros(len(self.values), np.int16)
        for key in keys:
            counts[self.doubts[key]] += 1
        return counts


def _joined(rows: Ints, texts: pl.Series, separator: str) -> tuple[pl.Series, pl.Series]:
    pairs = pl.DataFrame({"row": rows, "text": texts})
    joined = pairs.group_by("row").agg(pl.col("text").str.join(separator)).sort("row")
    return joined["row"], joined["text"]
