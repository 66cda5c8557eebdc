"""Rows walk down trees, node by node. This serves every tree."""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import kernel, step
from lendwood.trees.forest import LEAF, Forest

_NO_WEIGHT = np.empty(0)
_AT_ONCE = 512  # rows


def walk(
    forest: Forest,
    run_starts: Ints,
    smoothing: float,
    lines: Floats,
    sums: Floats,
    weight: Floats = _NO_WEIGHT,
) -> Floats:
    """Add each tree's output to its run's line of `sums`. `lines` has a line for each column.

    With `smoothing`, add the log-odds of the output instead, after drawing it that far in from
    0 and 1. With the rows' `weight`, return how much of it reaches each node.
    """
    cover = np.zeros(len(forest.cover) if len(weight) else 0)
    tree = (
        forest.column, forest.threshold, forest.first_child, forest.child_count,
        forest.share, forest.value, cover,
    )  # fmt: skip
    nodes = len(forest.column)
    work = np.empty(nodes, np.int32), np.empty(nodes), np.empty((2, _AT_ONCE), np.uint32)
    _walk(forest.starts, tree, run_starts, smoothing, lines, sums, weight, work)
    return cover


@step
def _output(
    tree: Any, root: int, lines: Floats, row: int, weight: float, waiting: Ints, parts: Floats
) -> float:
    column, threshold, first_child, child_count, share, value, cover = tree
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
            if weight:
                cover[node] += part * weight
        for child in range(first_child[node], first_child[node] + child_count[node]):
            waiting[pending], parts[pending] = child, part * share[child]
            pending += share[child] > 0
        if pending == 0:
            return output
        pending -= 1
        node, part = np.uint32(waiting[pending]), parts[pending]


@step
def _descend(tree: Any, root: int, lines: Floats, first: int, places: Ints, moving: Ints) -> None:
    """Take some rows down to a leaf or a missing value, a level at a time, so that none waits."""
    column, threshold, first_child = tree[0], tree[1], tree[2]
    count = np.uint32(len(places))
    for i in range(count):
        places[i], moving[i] = root, i
    while count:
        kept = np.uint32(0)
        for turn in range(count):
            i = moving[turn]
            node = places[i]
            x = lines[np.uint32(max(column[node], 0)), np.uint32(first + i)]
            moves = (column[node] != LEAF) & (x == x)
            branch = x if math.isnan(threshold[node]) else 1.0 * (x > threshold[node])
            child = np.uint32(first_child[node] + int(branch if moves else 0.0))
            places[i], moving[kept] = child if moves else node, i
            kept = np.uint32(kept + moves)
        count = kept


@kernel
def _walk(
    starts: Ints, tree: Any, run_starts: Ints, smoothing: float, lines: Floats, sums: Floats,
    weight: Floats, work: Any,
) -> None:  # fmt: skip
    _, _, first_child, child_count, _, _, cover = tree
    waiting, parts, places, moving = work[0], work[1], work[2][0], work[2][1]
    for run in range(len(sums)):
        for root in starts[run_starts[run] : run_starts[run + 1]]:
            for row in range(lines.shape[1]):
                if row % _AT_ONCE == 0:
                    _descend(tree, root, lines, row, places[: lines.shape[1] - row], moving)
                row_weight = weight[row] if len(weight) else 0.0
                node = places[row % _AT_ONCE]
                output = _output(tree, node, lines, row, row_weight, waiting, parts)
                if smoothing:
                    pull = (1 - 2 * smoothing) * min(output, 1.0)
                    output = math.log((smoothing + pull) / (1 - smoothing - pull))
                sums[run, row] += output
    for node in range(len(cover) - 1, -1, -1):
        for child in range(first_child[node], first_child[node] + child_count[node]):
            cover[node] += cover[child]
