"""Collapsing, error-based pruning and subtree raising, and the finished tree's flat arrays.

Rows travel down on a stack: `rows` and `weights` hold each open node's rows one after another,
and a frame says which node they belong to and which of its branches comes next.
"""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import boolean, int64, kernel, step
from lendwood.trees.c45.nodes import NO_ROOM, TOLERANCE
from lendwood.trees.forest import LEAF

PLACE, START, END, NEXT_BRANCH, FRAME_FIELDS = range(5)
SLACK = 0.1  # a simpler tree wins even with this many more estimated errors


@step
def _errors(risky: float, non_risky: float) -> float:
    return risky if non_risky - risky > TOLERANCE else non_risky


@step
def _estimate(risky: float, non_risky: float, limits: tuple[float, float]) -> float:
    """The upper confidence limit of a leaf's errors."""
    confidence, z = limits
    total, errors = risky + non_risky, _errors(risky, non_risky)
    if total < TOLERANCE:
        return 0.0
    whole_errors = max(errors, 1.0)
    extra = max(total - whole_errors, 0.0)
    if whole_errors + 0.5 < total:
        rate = (whole_errors + 0.5) / total
        spread = z * math.sqrt(rate / total - rate * rate / total + z * z / (4 * total * total))
        extra = total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total) - whole_errors
    if errors < 1:  # the normal approximation fails here: interpolate from a faultless leaf
        faultless = total * (1 - confidence ** (1 / total))
        extra = faultless + errors * (extra - faultless)
    return errors + extra


@step
def _children(node: Any) -> slice:
    return slice(node.first_child, node.first_child + node.child_count)


@step
def _collapse(nodes: Any) -> None:
    """Make a leaf of every node whose subtree gets no more training rows right than it does."""
    for place in range(len(nodes) - 1, -1, -1):
        node, children = nodes[place], nodes[_children(nodes[place])]
        own = _errors(node.risky, node.non_risky)
        node.errors = 0.0 if node.child_count else own
        for child in range(len(children)):
            node.errors += children[child].errors
        if node.errors >= own - 1e-3:
            node.child_count = 0


@step
def _send(nodes: Any, values: Floats, stack: Any, frame: Ints, on_top: bool) -> bool:
    """Work out the children's `sent_` fields from the frame's rows. True if no value is missing.

    With `on_top`, the rows join those that the children hold.
    """
    rows, weights = stack[0][frame[START] : frame[END]], stack[1][frame[START] :]
    test, children = nodes[frame[PLACE]], nodes[_children(nodes[frame[PLACE]])]
    x, threshold = values[test.column], test.threshold
    for branch in range(len(children)):
        children[branch].sent_risky = children[branch].risky * on_top
        children[branch].sent_non_risky = children[branch].non_risky * on_top
    missing_risky = missing_non_risky = 0.0
    left_risky = left_non_risky = right_risky = right_non_risky = 0.0
    for i in range(len(rows)):
        value = x[rows[i]]
        risky = weights[i] if weights[i] > 0 else 0.0
        non_risky = risky - weights[i]
        if math.isnan(value):
            missing_risky += risky
            missing_non_risky += non_risky
        elif math.isnan(threshold):
            children[int(value)].sent_risky += risky
            children[int(value)].sent_non_risky += non_risky
        else:  # multiplied, not branched on: the side is as good as random
            right = 1.0 * (value - threshold >= TOLERANCE)
            right_risky += right * risky
            right_non_risky += right * non_risky
            left_risky += risky - right * risky
            left_non_risky += non_risky - right * non_risky
    children[0].sent_risky += left_risky
    children[0].sent_non_risky += left_non_risky
    children[1].sent_risky += right_risky
    children[1].sent_non_risky += right_non_risky

    known = 0.0
    for branch in range(len(children)):
        known += children[branch].sent_risky + children[branch].sent_non_risky
    for branch in range(len(children)):
        child = children[branch]
        share = (child.sent_risky + child.sent_non_risky) / known
        child.sent_share = share if known >= TOLERANCE else 1 / len(children)
        if child.sent_share > TOLERANCE:
            child.sent_risky += child.sent_share * missing_risky
            child.sent_non_risky += child.sent_share * missing_non_risky
    return missing_risky + missing_non_risky == 0


@step
def _push(
    nodes: Any, values: Floats, stack: Any, top: int, branch: int, share: float, others: bool
) -> bool:
    """Open a frame for one child with its rows or, with `others`, all the weight that it lacks."""
    rows, weights, frames = stack
    place, start, end = frames[top, PLACE], frames[top, START], frames[top, END]
    if 2 * end - start >= len(rows) or top + 1 >= len(frames):
        return False
    x, threshold = values[nodes[place].column], nodes[place].threshold
    share = share if share > TOLERANCE else 0.0
    share = 1 - share if others else share
    out = np.uint64(end)
    for i in range(np.uint64(start), np.uint64(end)):
        value = x[rows[i]]
        taken = value if math.isnan(threshold) else 1.0 * (value - threshold >= TOLERANCE)
        missing = math.isnan(value)
        rows[out], weights[out] = rows[i], weights[i] * (share if missing else 1.0)
        out += np.uint64(share > 0 if missing else (taken == branch) != others)
    frame = frames[top + 1]
    frame[PLACE], frame[NEXT_BRANCH] = nodes[place].first_child + branch, 0
    frame[START], frame[END] = end, out
    return True


@step
def _raised_errors(
    nodes: Any, values: Floats, stack: Any, bottom: int, branch: int, limits: Any, enough: float
) -> float:
    """The estimate if all rows of the frame `bottom` went through one branch's subtree.

    It may stop early at any figure above `enough`. NaN means that the stack is full.
    """
    frames = stack[2]
    raised = nodes[_children(nodes[frames[bottom, PLACE]])][branch]
    # If the subtree divides none of its own rows, they stay put, and only the rest need travel.
    on_top = raised.whole == 1
    top = bottom + 1
    if not _push(nodes, values, stack, bottom, branch, raised.share, on_top):
        return math.nan
    if not on_top:
        frames[top, START], frames[top, END] = frames[bottom, START], frames[bottom, END]
    errors = 0.0
    while top > bottom and errors <= enough:
        frame = frames[top]
        children, branch = nodes[_children(nodes[frame[PLACE]])], frame[NEXT_BRANCH]
        if branch == 0:
            _send(nodes, values, stack, frame, on_top)
        if branch == len(children):
            top -= 1
            continue
        frame[NEXT_BRANCH] += 1
        child = children[branch]
        if on_top and child.sent_risky == child.risky and child.sent_non_risky == child.non_risky:
            errors += child.errors
        elif child.child_count == 0:
            errors += _estimate(child.sent_risky, child.sent_non_risky, limits)
        elif _push(nodes, values, stack, top, branch, child.sent_share, boolean(False)):
            top += 1
        else:
            return math.nan
    return errors


@step
def _prune(nodes: Any, values: Floats, stack: Any, limits: Any, raising: bool) -> bool:
    """Prune from the leaves up, starting from the root's frame. False if the stack is full."""
    frames, top = stack[2], int64(0)
    while top >= 0:
        frame = frames[top]
        node, children = nodes[frame[PLACE]], nodes[_children(nodes[frame[PLACE]])]
        branch = frame[NEXT_BRANCH]
        if branch == 0:  # after a raise, other rows arrive than those that grew the node
            node.whole = _send(nodes, values, stack, frame, boolean(False))
            for b in range(len(children)):
                child = children[b]
                child.share, child.whole = child.sent_share, 1
                child.risky, child.non_risky = child.sent_risky, child.sent_non_risky
                child.errors = _estimate(child.risky, child.non_risky, limits)
        if branch < len(children):
            frame[NEXT_BRANCH] += 1
            child = children[branch]
            if child.child_count:
                if not _push(nodes, values, stack, top, branch, child.share, boolean(False)):
                    return False
                top += 1
            continue

        as_tree, heaviest, most = 0.0, int64(0), 0.0
        for b in range(len(children)):
            as_tree += children[b].errors
            node.whole &= children[b].whole
            if most - (children[b].risky + children[b].non_risky) < TOLERANCE:
                heaviest, most = b, children[b].risky + children[b].non_risky
        as_leaf = _estimate(node.risky, node.non_risky, limits)
        raised = children[heaviest]
        as_raised = math.inf  # raising a leaf is the same as pruning to one
        if raising and raised.child_count:
            enough = as_tree + SLACK + TOLERANCE
            as_raised = _raised_errors(nodes, values, stack, top, heaviest, limits, enough)
            if math.isnan(as_raised):
                return False
        if as_leaf - (min(as_tree, as_raised) + SLACK) < TOLERANCE:
            node.child_count, node.whole, node.errors = 0, 1, as_leaf
        elif as_raised - (as_tree + SLACK) < TOLERANCE:
            node.column, node.threshold = raised.column, raised.threshold
            node.first_child, node.child_count = raised.first_child, raised.child_count
            frame[NEXT_BRANCH] = 0
            continue
        else:
            node.errors = as_tree
        top -= 1
    return True


@step
def _last_on_the_left(threshold: float) -> float:
    """The largest number that J48's tolerant test sends left, so that a plain <= can serve."""
    low, high = threshold, threshold + 2 * TOLERANCE
    while low < (low + high) / 2 < high:
        middle = (low + high) / 2
        low, high = (middle, high) if middle - threshold < TOLERANCE else (low, middle)
    return low


@step
def _flatten(nodes: Any, links: Ints, numbers: Floats, epsilon: float) -> int:
    """Write the nodes that remain, level by level, in the layout of `Forest`."""
    column, first_child, child_count, source, parent = (
        links[0],
        links[1],
        links[2],
        links[3],
        links[4],
    )
    threshold, share, cover, value = numbers[0], numbers[1], numbers[2], numbers[3]
    source[0] = parent[0] = 0
    size, place = 1, 0
    while place < size:
        node = nodes[source[place]]
        cover[place] = node.risky + node.non_risky
        empty = cover[place] < TOLERANCE
        share[place] = 0.0 if empty else min(node.share, 1.0)
        rows = nodes[source[parent[place]]] if empty else node
        value[place] = rows.risky / (rows.risky + rows.non_risky)
        if epsilon:
            value[place] = math.log((rows.risky + epsilon) / (rows.non_risky + epsilon))
        column[place], threshold[place] = LEAF, 0.0
        first_child[place], child_count[place] = 0, node.child_count
        if node.child_count:
            column[place], threshold[place] = node.column, _last_on_the_left(node.threshold)
            first_child[place] = size
        for branch in range(node.child_count):
            source[size], parent[size] = node.first_child + branch, place
            size += 1
        place += 1
    return size


@kernel
def finish(
    nodes: Any, values: Floats, signed_weight: Floats, stack: Any, limits: tuple[float, float],
    prune: bool, raising: bool, epsilon: float, links: Ints, numbers: Floats,
) -> int:  # fmt: skip
    """Collapse and prune a grown tree, flatten it and return its size, or NO_ROOM.

    A leaf's value is its share of risky weight or, given an `epsilon`, its smoothed log-odds.
    """
    _collapse(nodes)
    if prune and nodes[0].child_count:
        rows, weights, frames = stack
        for row in range(len(signed_weight)):
            rows[row], weights[row] = row, signed_weight[row]
        frames[0, PLACE] = frames[0, START] = frames[0, NEXT_BRANCH] = 0
        frames[0, END] = len(signed_weight)
        if not _prune(nodes, values, stack, limits, raising):
            return NO_ROOM
    return _flatten(nodes, links, numbers, epsilon)
