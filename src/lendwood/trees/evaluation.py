"""The outputs and contributions of any forest, each by the quickest way that its trees allow.

Tables serve trees of a few tests, routing other trees on bins, and walking the rest.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.trees import shapley
from lendwood.trees.binned.bins import BLOCK, assign_bins
from lendwood.trees.binned.nodes import BinnedTree, from_forest
from lendwood.trees.binned.routing import add_outputs
from lendwood.trees.binned.tables import Tables
from lendwood.trees.blocks import for_each_block
from lendwood.trees.forest import Forest
from lendwood.trees.walking import walk

MANY_ROWS = 32  # from here on routing is quicker than walking
Transform = Callable[[Floats], Floats]  # of a block's lines, to those that the trees test


class Evaluator:
    def __init__(self, forest: Forest, run_starts: Ints, transform: Transform = np.asarray) -> None:
        self._forest, self._run_starts, self._transform = forest, run_starts, transform

    def sums(self, values: Floats, smoothing: float = 0.0) -> Floats:
        """A line for each run of trees, with each row's sum of their outputs."""
        forest, run_starts = self._forest, self._run_starts
        sums = np.empty((len(run_starts) - 1, len(values)))
        binned, tables = (None, None) if smoothing else (self._binned, self._tables)

        def predict(rows: slice, given: Floats) -> None:
            lines = self._transform(given)
            block = np.zeros((len(sums), lines.shape[1]))
            if tables:
                tables.add_outputs(self._bins(lines), block)
            elif binned and len(values) >= MANY_ROWS:
                bins, leaves = self._bins(lines), np.empty(lines.shape[1], np.uint8)
                add_outputs(binned[0], forest.value, forest.starts, run_starts, bins, block, leaves)
            else:
                walk(forest, run_starts, smoothing, lines, block)
            sums[:, rows] = block

        for_each_block(values, BLOCK, predict)
        return sums

    def contributions(self, values: Floats, width: int) -> Floats:
        """Each of `width` lines' part in each row's sum of outputs. `base` completes the sum."""
        parts, tables = np.empty((len(values), width)), self._tables
        explainer = self._explainer

        def explain(rows: slice, given: Floats) -> None:
            lines = self._transform(given)
            block = np.zeros(lines.shape)
            if tables:
                tables.add_contributions(self._bins(lines), block)
            else:
                explainer.add_parts(lines, block)
            parts[rows] = block.T

        for_each_block(values, BLOCK // 2 if tables else shapley.BLOCK, explain)
        return parts

    @property
    def base(self) -> float:
        return self._explainer.base

    def _bins(self, lines: Floats) -> Bytes:
        edges = self._binned[1]  # type: ignore[index]
        bins = np.empty((len(edges), lines.shape[1]), np.uint8)
        assign_bins(lines[: len(edges)], edges, bins, 0)
        return bins

    @cached_property
    def _binned(self) -> tuple[BinnedTree, Floats] | None:
        return from_forest(self._forest)

    @cached_property
    def _tables(self) -> Tables | None:
        return Tables.of(self._forest, self._binned[0], self._run_starts) if self._binned else None

    @cached_property
    def _explainer(self) -> shapley.Explainer:
        return shapley.Explainer(self._forest)
