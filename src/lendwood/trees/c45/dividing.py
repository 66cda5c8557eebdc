"""Dividing a node's rows among its branches.

A node's rows are a block: the same stretch of each line of `lists`. Line j holds the rows whose
value in the j-th column is known, in rising order; the last line holds all the node's rows, with
their weights at the same places of `weights`. Dividing a block keeps each line in order, so
nothing is sorted again.
"""

from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, step
from lendwood.trees.c45.nodes import TOLERANCE, branch_of, may_split

# A task is the rows that go to some of one node's branches. It ends with the length of each line.
PARENT, FIRST_BRANCH, END_BRANCH, START, TASK_FIELDS = range(5)


@step
def _divide_line(line: Ints, start: int, count: int, other: int, sides: Ints) -> tuple[int, int]:
    """Keep the rows with bit 1 in `sides` at `start`, and copy those with bit 2 to `other`."""
    kept, copied = np.uint64(start), np.uint64(other)
    rows = line[start : start + count]
    for i in range(count):
        row = rows[i]
        side = np.uint64(sides[row])
        line[kept] = line[copied] = row
        kept += side & np.uint64(1)
        copied += side >> np.uint64(1)
    return int64(kept) - start, int64(copied) - other


@step
def halve_task(
    nodes: Any, values: Floats, min_weight: float, blocks: Any, work: Any, top: int
) -> int:
    """Turn the top task into two, each with half of those of its branches that may split, and
    return how many tasks that makes. The rows of the other branches are needed no more.

    The half with more rows stays in place. The other is copied behind it and is done first, so
    the blocks take little more room than the input.
    """
    lists, weights, tasks = blocks
    task, copy, test = tasks[top], tasks[top + 1], nodes[tasks[top, PARENT]]
    children, start, count = nodes[test.first_child :], task[START], task[-1]
    sides, side_of, living, alive = work.sides, work.branch_sides, work.living, 0
    for branch in range(task[FIRST_BRANCH], task[END_BRANCH]):
        side_of[branch], living[alive] = 0, branch
        alive += may_split(children[branch], min_weight)
    if alive == 0:
        return 0
    half, side_of[test.child_count] = (alive + 1) // 2, 0
    for place in range(alive):
        side_of[living[place]] = side = 1 + (place >= half)
        side_of[test.child_count] |= side * (children[living[place]].share > TOLERANCE)
    x, rows, balance = values[test.column], lists[-1, start : start + count], 0
    threshold, branches = test.threshold, test.child_count
    for i in range(count):
        sides[rows[i]] = taken = side_of[np.uint32(branch_of(x[rows[i]], threshold, branches))]
        balance += int64(taken >> 1) - int64(taken & 1)
    if balance > 0:
        for i in range(count):
            sides[rows[i]] = (sides[rows[i]] >> 1) | (sides[rows[i]] & 1) << 1
    low, high = (copy, task) if balance > 0 else (task, copy)
    low[FIRST_BRANCH], low[END_BRANCH] = living[0], living[half - 1] + 1
    high[FIRST_BRANCH], high[END_BRANCH] = living[min(half, alive - 1)], living[alive - 1] + 1
    copy[PARENT], copy[START] = task[PARENT], start + count + 1

    own, kept, copied = weights[start:], np.uint64(start), np.uint64(copy[START])
    for i in range(count):
        weights[kept] = weights[copied] = own[i]
        kept += np.uint64(sides[rows[i]] & 1)
        copied += np.uint64(sides[rows[i]] >> 1)
    for line in range(len(lists)):
        slot = TASK_FIELDS + line
        task[slot], copy[slot] = _divide_line(lists[line], start, task[slot], copy[START], sides)
    return min(alive, 2)
