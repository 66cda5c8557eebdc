"""Collapsing, error-based pruning and subtree raising, and the finished tree's flat arrays.

Rows travel down on a stack: each open node's rows lie one after another, and a frame says which
node they belong to and which of its branches comes next. A row travels with two weights: the one
that it brings, and the one that the nodes on its way already hold for it.
"""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import boolean, int64, kernel, step
from lendwood.trees.c45.nodes import NO_ROOM, TOLERANCE
from lendwood.trees.forest import LEAF

PLACE, START, END, NEXT_BRANCH, FRAME_FIELDS = range(5)
BROUGHT, HELD = range(2)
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
def _send(nodes: Any, values: Floats, stack: Any, frame: Ints, on_top: bool) -> None:
    """Work out the children's `sent_` fields from the frame's rows.

    With `on_top`, the rows that the children hold count too; those of them that lack the tested
    value must all be in the frame.
    """
    rows, weights = stack[0][frame[START] : frame[END]], stack[1][frame[START] :]
    test, children = nodes[frame[PLACE]], nodes[_children(nodes[frame[PLACE]])]
    x, threshold = values[test.column], test.threshold
    for branch in range(len(children)):
        children[branch].sent_risky = children[branch].risky * on_top
        children[branch].sent_non_risky = children[branch].non_risky * on_top
    missing_risky = missing_non_risky = held_risky = held_non_risky = 0.0
    left_risky = left_non_risky = right_risky = right_non_risky = 0.0
    for i in range(len(rows)):
        value, brought, held = x[rows[i]], weights[i, BROUGHT], weights[i, HELD]
        brought_risky, risky_held = brought if brought > 0 else 0.0, held if held > 0 else 0.0
        risky = brought_risky - risky_held
        non_risky = risky - (brought - held)
        if math.isnan(value):
            missing_risky += brought_risky
            missing_non_risky += brought_risky - brought
            held_risky += risky_held
            held_non_risky += risky_held - held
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
        child = children[branch]
        child.sent_risky -= _passed(child.share) * held_risky
        child.sent_non_risky -= _passed(child.share) * held_non_risky
        known += child.sent_risky + child.sent_non_risky
    for branch in range(len(children)):
        child = children[branch]
        share = (child.sent_risky + child.sent_non_risky) / known
        child.sent_share = share if known >= TOLERANCE else 1 / len(children)
        child.sent_risky += _passed(child.sent_share) * missing_risky
        child.sent_non_risky += _passed(child.sent_share) * missing_non_risky


@step
def _passed(share: float) -> float:
    return share if share > TOLERANCE else 0.0


@step
def _open_frame(stack: Any, top: int, place: int) -> bool:
    """Start an empty frame above `top`. False if the stack might overflow."""
    frames = stack[2]
    if 2 * frames[top, END] - frames[top, START] >= len(stack[0]) or top + 1 >= len(frames):
        return False
    frames[top + 1, PLACE], frames[top + 1, NEXT_BRANCH] = place, 0
    frames[top + 1, START] = frames[top + 1, END] = frames[top, END]
    return True


@step
def _pass_down(nodes: Any, values: Floats, stack: Any, top: int, share: float) -> None:
    """Fill the frame above `top`, which is a child's, with the rows that go there."""
    rows, weights, frames, _ = stack
    test, child = nodes[frames[top, PLACE]], frames[top + 1, PLACE]
    x, threshold, branch = values[test.column], test.threshold, float(child - test.first_child)
    share, held_share = _passed(share), _passed(nodes[child].share)
    out = np.uint64(frames[top, END])
    for i in range(np.uint64(frames[top, START]), out):
        value = x[rows[i]]
        taken = value if math.isnan(threshold) else 1.0 * (value - threshold >= TOLERANCE)
        missing = math.isnan(value)
        rows[out] = rows[i]
        weights[out, BROUGHT] = weights[i, BROUGHT] * (share if missing else 1.0)
        weights[out, HELD] = weights[i, HELD] * (held_share if missing else 1.0)
        out += np.uint64(share + held_share > 0 if missing else taken == branch)
    frames[top + 1, END] = out


@step
def _pass_raised(nodes: Any, values: Floats, stack: Any, top: int) -> None:
    """Fill the frame above `top` with the rows that a raise of its child would add or move.

    A row that the child holds whole, and that no test below it divides, stays where it is.
    """
    rows, weights, frames, divided_at = stack
    test, child = nodes[frames[top, PLACE]], frames[top + 1, PLACE]
    x, threshold, branch = values[test.column], test.threshold, float(child - test.first_child)
    share, opened_at = _passed(nodes[child].share), nodes[child].opened_at
    out = np.uint64(frames[top, END])
    for i in range(np.uint64(frames[top, START]), out):
        value = x[rows[i]]
        taken = value if math.isnan(threshold) else 1.0 * (value - threshold >= TOLERANCE)
        held = share if math.isnan(value) else 1.0 * (taken == branch)
        rows[out] = rows[i]
        weights[out, BROUGHT], weights[out, HELD] = weights[i, BROUGHT], weights[i, BROUGHT] * held
        out += np.uint64((held < 1) | (divided_at[rows[i]] >= opened_at))
    frames[top + 1, END] = out


@step
def _raised_errors(
    nodes: Any, values: Floats, stack: Any, bottom: int, raised: int, limits: Any
) -> float:
    """The estimate if all rows of the frame `bottom` went through its child `raised`.

    NaN means that the stack is full.
    """
    frames, top, errors = stack[2], bottom + 1, 0.0
    if not _open_frame(stack, bottom, raised):
        return math.nan
    _pass_raised(nodes, values, stack, bottom)
    while top > bottom:
        frame = frames[top]
        node, branch = nodes[frame[PLACE]], frame[NEXT_BRANCH]
        if frame[START] == frame[END]:  # nothing changes here
            errors += node.errors
            branch = node.child_count
        elif branch == 0:
            _send(nodes, values, stack, frame, boolean(True))
        if branch == node.child_count:
            top -= 1
            continue
        frame[NEXT_BRANCH] += 1
        child = nodes[node.first_child + branch]
        if child.child_count:
            if not _open_frame(stack, top, node.first_child + branch):
                return math.nan
            _pass_down(nodes, values, stack, top, child.sent_share)
            top += 1
        elif child.sent_risky == child.risky and child.sent_non_risky == child.non_risky:
            errors += child.errors
        else:
            errors += _estimate(child.sent_risky, child.sent_non_risky, limits)
    return errors


@step
def _settle(
    nodes: Any, values: Floats, stack: Any, frame: Ints, limits: Any, time: int, is_moved: bool
) -> None:
    """Estimate the children's errors. After a raise, their rows are not those that grew them."""
    rows, divided_at, node = stack[0][frame[START] : frame[END]], stack[3], nodes[frame[PLACE]]
    if is_moved:
        _send(nodes, values, stack, frame, boolean(False))
    for place in range(node.first_child, node.first_child + node.child_count):
        child = nodes[place]
        if is_moved:
            child.share, child.risky = child.sent_share, child.sent_risky
            child.non_risky = child.sent_non_risky
        child.errors = _estimate(child.risky, child.non_risky, limits)
    node.opened_at, x = time, values[node.column]
    for i in range(len(rows)):
        if math.isnan(x[rows[i]]):
            divided_at[rows[i]] = time


@step
def _prune(nodes: Any, values: Floats, stack: Any, limits: Any, raising: bool) -> bool:
    """Prune from the leaves up, starting from the root's frame. False if the stack is full."""
    frames, top, time = stack[2], int64(0), int64(0)
    moved_from = len(frames)  # the lowest frame whose subtree is being pruned again after a raise
    while top >= 0:
        moved_from = moved_from if top >= moved_from else len(frames)
        frame = frames[top]
        node, branch = nodes[frame[PLACE]], frame[NEXT_BRANCH]
        if branch == 0:
            time += 1
            _settle(nodes, values, stack, frame, limits, time, top >= moved_from)
        if branch < node.child_count:
            frame[NEXT_BRANCH] += 1
            child = nodes[node.first_child + branch]
            if child.child_count:
                if not _open_frame(stack, top, node.first_child + branch):
                    return False
                _pass_down(nodes, values, stack, top, child.share)
                top += 1
            continue

        as_tree, heaviest, most = 0.0, int64(0), 0.0
        for place in range(node.first_child, node.first_child + node.child_count):
            as_tree += nodes[place].errors
            if most - (nodes[place].risky + nodes[place].non_risky) < TOLERANCE:
                heaviest, most = place, nodes[place].risky + nodes[place].non_risky
        as_leaf, raised = _estimate(node.risky, node.non_risky, limits), nodes[heaviest]
        as_raised = math.inf  # raising a leaf is the same as pruning to one
        if raising and raised.child_count:
            as_raised = _raised_errors(nodes, values, stack, top, heaviest, limits)
            if math.isnan(as_raised):
                return False
        if as_leaf - (min(as_tree, as_raised) + SLACK) < TOLERANCE:
            node.child_count, node.errors = 0, as_leaf
        elif as_raised - (as_tree + SLACK) < TOLERANCE:
            node.column, node.threshold = raised.column, raised.threshold
            node.first_child, node.child_count = raised.first_child, raised.child_count
            frame[NEXT_BRANCH], moved_from = 0, min(moved_from, top)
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
    column, first_child, child_count = links[0], links[1], links[2]
    source, parent = links[3], links[4]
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
        rows, weights, frames, divided_at = stack
        for row in range(len(signed_weight)):
            rows[row], divided_at[row] = row, 0
            weights[row, BROUGHT], weights[row, HELD] = signed_weight[row], 0.0
        frames[0, PLACE] = frames[0, START] = frames[0, NEXT_BRANCH] = 0
        frames[0, END] = len(signed_weight)
        if not _prune(nodes, values, stack, limits, raising):
            return NO_ROOM
    return _flatten(nodes, links, numbers, epsilon)
