"""Growing a C4.5 tree (Quinlan 1993) from columns that were sorted once."""

import math
from typing import Any, NamedTuple

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, kernel, step
from lendwood.trees.c45.choosing import best_candidate, category_candidate, tally_categories
from lendwood.trees.c45.cuts import numeric_candidate, snapped
from lendwood.trees.c45.dividing import (
    END_BRANCH,
    FIRST_BRANCH,
    PARENT,
    START,
    TASK_FIELDS,
    halve_task,
)
from lendwood.trees.c45.entropy import GAIN, MIDPOINT
from lendwood.trees.c45.nodes import NO_ROOM, TOLERANCE, branch_of, may_split


class Scratch(NamedTuple):
    row_weight: Floats  # at the node in hand
    sides: Ints  # by row: bit 1 to stay in its block, and bit 2 to be copied
    branch_sides: Ints
    living: Ints  # the branches that may split
    slots: Ints
    all_tallies: Floats  # of the columns of categories
    tally: Floats  # of the chosen test
    candidates: Floats
    sums: Floats  # along a column: the value, and each class's weight so far
    shares: Floats
    rough: Ints


@step
def _tally_branches(
    x: Floats, threshold: float, rows: Ints, weights: Floats, tally: Floats
) -> None:
    """Each branch's risky and non-risky weight, and last those of the missing values."""
    for slot in range(len(tally)):
        tally[slot] = 0
    for i in range(len(rows)):
        branch = branch_of(x[rows[i]], threshold, len(tally) // 2 - 1)
        tally[np.uint32(2 * branch + (weights[i] < 0))] += abs(weights[i])


@step
def _open_children(children: Any, tally: Floats) -> bool:
    """Give each its share of the known weight, and its classes. False if one takes all."""
    known, used = 0.0, 0
    for slot in range(len(tally) - 2):
        known += tally[slot]
    for branch in range(len(children)):
        child, risky, non_risky = children[branch], tally[2 * branch], tally[2 * branch + 1]
        used += risky + non_risky > 0
        child.share, child.child_count = (risky + non_risky) / known, 0
        passed = child.share if child.share > TOLERANCE else 0.0
        child.risky, child.non_risky = risky + passed * tally[-2], non_risky + passed * tally[-1]
    return used > 1


@kernel
def grow(
    data: Any, columns: Ints, in_mean: Ints, signed_weight: Floats, min_weight: float, nodes: Any,
    blocks: Any, work: Any,
) -> int:  # fmt: skip
    """Grow a tree on `columns` into `nodes` and return its size, or NO_ROOM.

    `values` and `order` have a line for each column.
    """
    (values, order, known_counts, category_counts), (lists, weights, tasks) = (
        data,
        blocks,
    )
    scan = work.row_weight, work.sums, work.shares, work.rough
    row_count, candidates, root = len(signed_weight), work.candidates, nodes[0]
    for j in range(len(columns)):
        known = 0 if category_counts[columns[j]] else known_counts[columns[j]]
        tasks[0, TASK_FIELDS + j] = known
        line, rising = lists[j], order[columns[j]]
        for i in range(known):
            line[i] = rising[i]
    risky = non_risky = 0.0
    for row in range(row_count):
        lists[-1, row], weights[row] = row, signed_weight[row]
        risky += max(signed_weight[row], 0.0)
        non_risky += max(-signed_weight[row], 0.0)
    tasks[0, PARENT], tasks[0, FIRST_BRANCH], tasks[0, END_BRANCH] = -1, 0, 1
    tasks[0, START], tasks[0, -1] = 0, row_count
    root.share, root.risky, root.non_risky, root.child_count = 1.0, risky, non_risky, 0
    size, top = int64(1), int64(may_split(root, min_weight)) - 1

    while top >= 0:
        task = tasks[top]
        start, count = task[START], task[-1]
        if task[END_BRANCH] - task[FIRST_BRANCH] > 1:
            if start + 2 * count + 2 > len(weights) or top + 2 > len(tasks):
                return NO_ROOM
            top += halve_task(nodes, values, min_weight, blocks, work, top) - 1
            continue

        place = column = int64(0)
        if task[PARENT] >= 0:
            place = nodes[task[PARENT]].first_child + task[FIRST_BRANCH]
            column = nodes[task[PARENT]].column
        node, rows, own = nodes[place], lists[-1, start : start + count], weights[start:]
        x, share, total = values[column], node.share, node.risky + node.non_risky
        for i in range(count):  # a row that lacks the parent's value comes with the node's share
            own[i] = work.row_weight[rows[i]] = own[i] * (share if math.isnan(x[rows[i]]) else 1.0)
        slot = 0
        tally_categories(work.slots, rows, own, work.all_tallies)
        for j in range(len(columns)):
            x, levels, found = values[columns[j]], category_counts[columns[j]], candidates[j]
            found[GAIN] = math.nan
            if levels:
                tally, slot = work.all_tallies[slot : slot + 2 * levels + 2], slot + 2 * levels + 2
                category_candidate(tally, total, min_weight, found)
            else:
                line = lists[j, start : start + task[TASK_FIELDS + j]]
                numeric_candidate(x, line, total, min_weight, scan, found)

        best = best_candidate(candidates, in_mean)
        if best >= 0:
            column = columns[best]
            branches, threshold = category_counts[column], math.nan
            if not branches:
                known_order, branches = order[column, : known_counts[column]], 2
                threshold = snapped(values[column], known_order, candidates[best, MIDPOINT])
            if size + branches > len(nodes):
                return NO_ROOM
            tally = work.tally[: 2 * branches + 2]
            _tally_branches(values[column], threshold, rows, own, tally)
            if _open_children(nodes[size : size + branches], tally):
                node.column, node.threshold = column, threshold
                node.first_child, node.child_count = size, branches
                task[PARENT], task[FIRST_BRANCH], task[END_BRANCH] = place, 0, branches
                size += branches
                continue
        top -= 1
    return int(size)
