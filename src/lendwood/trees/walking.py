"""Rows walk down trees one at a time. This serves every tree, and is quickest for few rows."""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import kernel, step
from lendwood.trees.forest import LEAF, Forest


def walk(forest: Forest, run_starts: Ints, smoothing: float, lines: Floats, sums: Floats) -> None:
    """Add each tree's output to its run's line of `sums`. `lines` has a line for each column.

    With `smoothing`, add the log-odds of the output instead, after drawing it that far in from
    0 and 1.
    """
    _walk(
        forest.starts, forest.column, forest.threshold, forest.first_child, forest.child_count,
        forest.share, forest.value, run_starts, smoothing, lines, sums,
    )  # fmt: skip


@step
def _output(tree: Any, root: int, lines: Floats, row: int, waiting: Ints, parts: Floats) -> float:
    column, threshold, first_child, child_count, share, value = tree
    output, part, node, pending = 0.0, 1.0, np.uint32(root), 0
    while True:
        while column[node] != LEAF:
            x = lines[np.uint32(column[node]), row]
            if math.isnan(x):
                break
            branch = int(x) if math.isnan(threshold[node]) else int(x > threshold[node])
            node = np.uint32(first_child[node] + branch)
        if column[node] == LEAF:
            output += part * value[node]
        for child in range(first_child[node], first_child[node] + child_count[node]):
            waiting[pending], parts[pending] = child, part * share[child]
            pending += share[child] > 0
        if pending == 0:
            return output
        pending -= 1
        node, part = np.uint32(waiting[pending]), parts[pending]


@kernel
def _walk(
    starts: Ints, column: Ints, threshold: Floats, first_child: Ints, child_count: Ints,
    share: Floats, value: Floats, run_starts: Ints, smoothing: float, lines: Floats, sums: Floats,
) -> None:  # fmt: skip
    tree = (column, threshold, first_child, child_count, share, value)
    waiting, parts = np.empty(len(column), np.int32), np.empty(len(column))
    for run in range(len(sums)):
        for root in starts[run_starts[run] : run_starts[run + 1]]:
            for row in range(lines.shape[1]):
                output = _output(tree, root, lines, row, waiting, parts)
                if smoothing:
                    pull = (1 - 2 * smoothing) * min(output, 1.0)
                    output = math.log((smoothing + pull) / (1 - smoothing - pull))
                sums[run, row] += output
