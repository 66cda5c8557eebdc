"""Columns sorted once, for every tree that exact growers make from the same rows."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class SortedColumns:
    values: Floats  # a line for each column
    order: Ints  # uint32: each column's rows by rising value, the missing ones last
    known_counts: Ints
    category_counts: Ints


def sort_columns(values: Floats, category_counts: Ints) -> SortedColumns:
    lines = np.require(values.T, np.float64, ["C", "W"])
    order = np.empty(lines.shape, np.uint32)

    def sort(start: int, stop: int) -> None:
        # NumPy's vector sort steps aside for NaN.
        order[start:stop] = np.argsort(np.fmin(lines[start:stop], np.inf), axis=1)

    parallel.run_blocks(sort, len(lines), smallest=1 + 50_000 // len(values))
    known_counts = len(values) - np.isnan(lines).sum(axis=1, dtype=np.int64)
    return SortedColumns(lines, order, known_counts, category_counts.astype(np.int64))
