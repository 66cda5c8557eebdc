"""The one predictor: sums of tree outputs for any forest."""

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.trees.binned.bins import assign_bins
from lendwood.trees.binned.nodes import BinnedTree, from_forest
from lendwood.trees.binned.routing import BLOCK, add_outputs
from lendwood.trees.blocks import for_each_block
from lendwood.trees.forest import Forest
from lendwood.trees.walking import walk

MANY_ROWS = 32  # from here on it pays to turn the values into bins


class TreeSummer:
    """Walks few rows and routes many. Both ways add the same numbers in the same order."""

    def __init__(self, forest: Forest, run_starts: Ints, smoothing: float) -> None:
        self._forest, self._run_starts, self._smoothing = forest, run_starts, smoothing
        self._binned: dict[int, tuple[BinnedTree, Floats] | None] = {}

    def sums(self, values: Floats) -> Floats:
        """A line for each run of trees, with each row's sum of their outputs."""
        forest, runs = self._forest, self._run_starts
        binned = self._as_binned(values.shape[1]) if len(values) >= MANY_ROWS else None
        sums = np.empty((len(runs) - 1, len(values)))

        def predict(rows: slice, lines: Floats) -> None:
            block = np.zeros((len(sums), lines.shape[1]))
            if binned is None:
                walk(forest, runs, self._smoothing, lines, block)
            else:
                nodes, edges = binned
                bins = np.empty(lines.shape, np.uint8)
                assign_bins(lines, edges, bins, 0)
                add_outputs(nodes, forest.value, forest.starts, runs, bins, block)
            sums[:, rows] = block

        for_each_block(values, BLOCK, predict)
        return sums

    def _as_binned(self, columns: int) -> tuple[BinnedTree, Floats] | None:
        if columns not in self._binned:
            self._binned[columns] = None if self._smoothing else from_forest(self._forest, columns)
        return self._binned[columns]
