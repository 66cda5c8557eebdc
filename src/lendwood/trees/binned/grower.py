"""Binned trees on the same rows, for one set of weights and columns after another."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.trees.binned.growing import AT_ONCE, SPAN_FIELDS, TEST_FIELDS, Rules, Work, grow
from lendwood.trees.binned.nodes import NODE, BinnedTree


@dataclass(frozen=True, eq=False)
class BinnedColumns:
    bins: Bytes  # a line for each column
    edges: Floats
    directions: Ints  # 1 or -1 where outputs must rise or fall with the column
    stand_ins: Ints  # the bin that a blank follows at a node that saw none, or RISKIER_SIDE
    code_bins: Ints  # how many bins, after that of blanks, hold a code and are outside the order


class BinnedGrower:
    """Holds the kernels' work arrays. What `grow` returns is overwritten by its next call."""

    def __init__(self, data: BinnedColumns, column_count: int, rules: Rules, seed: int) -> None:
        rows = data.bins.shape[1]
        self._data, self._rules, self._state = data, rules, np.array([seed], np.uint64)
        nodes, patterns = 2 ** (rules.depth + 1), 2**rules.depth
        tests = 2 * (rules.cuts * column_count + int(data.code_bins.sum()) + 4)
        self._tree, self._values = np.zeros(nodes, NODE), np.empty(patterns)
        self._patterns = np.empty(rows, np.uint8)
        self._work = Work(
            rows=np.empty(rows + 1, np.uint32),
            tallies=np.empty(rows, np.int64),
            bins=np.empty((column_count, rows), np.uint8),
            patterns=np.empty(rows, np.uint8),
            slots=np.empty(rows, np.uint16),
            spans=np.empty((column_count, SPAN_FIELDS), np.int64),
            tests=np.empty((tests, TEST_FIELDS), np.int64),
            histogram=np.empty(patterns << AT_ONCE, np.int64),
            rights=np.empty((AT_ONCE, nodes), np.int64),
            best=np.empty(TEST_FIELDS + nodes, np.int64),
            wholes=np.empty(nodes, np.int64),
            leaf_of=np.empty(patterns, np.uint8),
            bounds=np.empty((nodes, 2)),
        )

    def grow(
        self, columns: Ints, signed_weight: Floats, total: float
    ) -> tuple[BinnedTree, Bytes, Floats]:
        """A tree, the pattern of every row, and each pattern's output."""
        data = self._data
        size, count = grow(
            data.bins, columns, (data.directions, data.code_bins), data.stand_ins, signed_weight,
            total, self._rules, self._state, self._work, self._tree, self._patterns, self._values,
        )  # fmt: skip
        return self._tree[:size], self._patterns, self._values[:count]

    def leaves(self, patterns: Ints) -> Bytes:
        """Their places in the last tree."""
        return self._work.leaf_of.take(patterns)
