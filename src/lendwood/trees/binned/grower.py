"""Binned trees on the same rows, for one set of weights and columns after another."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.trees.binned.growing import FRAME_FIELDS, Rules, grow
from lendwood.trees.binned.nodes import MOST_NODES, NODE, BinnedTree
from lendwood.trees.binned.routing import find_leaves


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
        self._tree, self._values = np.zeros(MOST_NODES, NODE), np.empty(MOST_NODES)
        self._leaves = np.empty(rows, np.uint8)
        self._work = (
            np.empty((column_count, rows), np.uint8),
            np.empty(rows + 1, np.uint32),
            np.empty(rows, np.int64),
            (np.empty(rows, np.uint32), np.empty(rows, np.int64)),
            np.empty((rules.depth, column_count, data.edges.shape[1]), np.int64),
            np.empty((rules.depth, FRAME_FIELDS), np.int64),
            np.empty((MOST_NODES, 2)),
        )

    def grow(
        self, columns: Ints, signed_weight: Floats, total: float
    ) -> tuple[BinnedTree, Bytes, Floats]:
        """A tree, the leaf of every row, and each node's output."""
        data = self._data
        size = grow(
            data.bins, columns, (data.directions, data.code_bins), data.stand_ins, signed_weight,
            total, self._rules, self._state, self._work, self._tree, self._values,
        )  # fmt: skip
        tree = self._tree[:size]
        find_leaves(tree, data.bins, self._leaves)
        return tree, self._leaves, self._values[:size]
