"""C4.5 trees on one set of columns, for one set of weights after another."""

from statistics import NormalDist

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.trees.c45 import growing, pruning
from lendwood.trees.c45.choosing import category_slots
from lendwood.trees.c45.dividing import TASK_FIELDS
from lendwood.trees.c45.entropy import CANDIDATE_FIELDS, LANES
from lendwood.trees.c45.nodes import NO_ROOM, NODE, TOLERANCE
from lendwood.trees.forest import Forest
from lendwood.trees.sorted_columns import SortedColumns


class C45Grower:
    """Holds the kernels' work arrays, so that boosting allocates them once."""

    def __init__(
        self,
        data: SortedColumns,
        columns: Ints,
        min_leaf_weight: float,
        confidence: float,
        prune: bool,
        subtree_raising: bool,
        epsilon: float = 0.0,
    ) -> None:
        rows, categories = data.values.shape[1], data.category_counts[columns]
        # Columns with nearly as many categories as rows do not count in the average gain.
        few_valued = (categories == 0) | (0.3 * rows - categories > TOLERANCE)
        in_mean = few_valued | ~few_valued.any()
        # J48 keeps the confidence in single precision.
        level = np.float32(confidence)
        limits = (float(level), NormalDist().inv_cdf(float(1 - level)))

        self._data, self._columns, self._in_mean = data, columns.astype(np.int64), in_mean
        self._min_leaf_weight = float(min_leaf_weight)
        self._finishing = (limits, bool(prune), bool(subtree_raising), float(epsilon))
        padded, branches = rows + 2 * LANES, max(int(categories.max()), 2) + 1
        levels = categories[categories > 0]
        self._scratch = growing.Scratch(
            row_weight=np.empty(rows),
            sides=np.empty(rows, np.uint8),
            branch_sides=np.empty(branches, np.uint8),
            living=np.empty(branches, np.int64),
            slots=category_slots(data.values[columns[categories > 0]], levels),
            all_tallies=np.empty(2 * (levels + 1).sum()),
            tally=np.empty(2 * branches),
            candidates=np.empty((len(columns), CANDIDATE_FIELDS)),
            sums=np.zeros((3, padded)),
            shares=np.zeros((2, padded), np.float32),
            rough=np.empty(padded, np.int32),
        )
        self._make_room(4 * rows + 64)

    def grow(self, signed_weight: Floats) -> Forest:
        """The tree for weights that are above zero for risky rows and below for the others."""
        data = self._data
        while True:
            size = growing.grow(
                (data.values, data.order, data.known_counts, data.category_counts), self._columns,
                self._in_mean, signed_weight, self._min_leaf_weight, self._nodes, self._blocks,
                self._scratch,
            )  # fmt: skip
            if size != NO_ROOM:
                links, numbers = np.empty((5, size), np.int32), np.empty((4, size))
                size = pruning.finish(
                    self._nodes[:size], data.values, signed_weight, self._stack,
                    *self._finishing, links, numbers,
                )  # fmt: skip
            if size != NO_ROOM:
                column, first_child, child_count = links[:3, :size]
                threshold, share, cover, value = numbers[:, :size]
                starts = np.array([0, size], np.int32)
                return Forest(
                    starts, column, threshold, first_child, child_count, share, cover, value
                )
            self._make_room(4 * len(self._nodes))

    def _make_room(self, room: int) -> None:
        """Missing values multiply rows, so no size is sure to do. Untouched pages cost nothing."""
        lines, depth = len(self._columns) + 1, 64 + room // 256
        self._nodes = np.empty(room, NODE)
        self._blocks = (
            np.empty((lines, room), np.uint32),
            np.empty(room),
            np.empty((depth, TASK_FIELDS + lines), np.int64),
        )
        self._stack = (
            np.empty(16 * room, np.uint32),
            np.empty((16 * room, 2)),
            np.empty((4 * depth, pruning.FRAME_FIELDS), np.int64),
            np.empty(self._data.values.shape[1], np.int32),
        )
