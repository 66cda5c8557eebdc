"""Growing one binned tree from histograms of a weighted sample of the rows.

Weights are whole numbers here, so histograms subtract exactly. A tally packs the two classes in
one integer, risky in the high half, so that a row makes one addition to one slot for each column.
Histograms are cumulative: slot b holds bins 0 to b.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.runtime.kernels import int64, kernel, step
from lendwood.trees.binned.nodes import BinnedTree

UNITS = 2.0**29  # the whole weight; a half of a tally has room for eight times as much
RISKIER_SIDE = 0  # in place of a stand-in bin: blanks go to the riskier child

PLACE, START, END, DEPTH, FRAME_FIELDS = range(5)


class Rules(NamedTuple):
    depth: int
    random_cuts: bool  # try one cut at random in each column (Geurts and others 2006), not all
    shrinkage: float
    epsilon: float  # as a share of the whole weight
    min_leaf: float  # likewise
    sample_size: float


@step
def _random(state: Ints) -> float:
    """A number from 0 up to 1, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(int64(state[0] >> np.uint64(11))) * 2.0**-53


@step
def _draw_rows(
    signed_weight: Floats, total: float, size: float, start: float, rows: Ints, tallies: Ints
) -> int:
    """Keep every heavy row. Keep a light one with a chance in step with its weight, and give it
    the weight of the light rows that it stands for."""
    floor, count = total / size, np.uint64(0)
    # A Weyl sequence spreads the kept rows more evenly than independent draws would.
    draw, bar = np.uint32(start * 2.0**32), floor * 2.0**-32
    for row in range(len(signed_weight)):
        draw = np.uint32(draw + np.uint32(0x9E3779B9))
        rows[count] = row
        count += np.uint64(abs(signed_weight[row]) > draw * bar)
    scale = UNITS / total
    for i in range(count):
        weight = signed_weight[rows[i]]
        tallies[i] = int64(max(abs(weight), floor) * scale) << (32 * (weight > 0))
    return int64(count)


@step
def _fill_histograms(bins: Bytes, rows: Ints, tallies: Ints, histograms: Ints) -> None:
    for j in range(len(histograms)):
        for slot in range(histograms.shape[1]):
            histograms[j, slot] = 0
    # Three columns at a time share the loads, and hide the wait when rows hit the same slot.
    grouped = len(histograms) // 3 * 3
    for j in range(0, grouped, 3):
        a, b, c = histograms[j], histograms[j + 1], histograms[j + 2]
        a_bins, b_bins, c_bins = bins[j], bins[j + 1], bins[j + 2]
        for i in range(len(rows)):
            row, tally = rows[i], tallies[i]
            a[a_bins[row]] += tally
            b[b_bins[row]] += tally
            c[c_bins[row]] += tally
    for j in range(len(histograms)):
        a, a_bins = histograms[j], bins[j]
        for i in range(len(rows) if j >= grouped else 0):
            a[a_bins[rows[i]]] += tallies[i]
        running = 0
        for slot in range(len(a)):
            running += a[slot]
            a[slot] = running


@step
def _classes(tally: int) -> tuple[float, float]:
    return float(tally >> 32), float(tally & 0xFFFFFFFF)


@step
def _purity(tally: int, epsilon: float) -> float:
    """To second order, how much a leaf with the smoothed output lowers the loss."""
    risky, non_risky = _classes(tally)
    return (risky - non_risky) ** 2 / (risky + non_risky + 2 * epsilon)


@step
def _odds(tally: int, epsilon: float) -> float:
    """The paper's step (c): a leaf's output is the logarithm of this."""
    risky, non_risky = _classes(tally)
    return (risky + epsilon) / (non_risky + epsilon)


@step
def _may_beat(below: Ints, whole: int, epsilon: float, best: float) -> bool:
    """Whether some cut's purity reaches `best`. Most columns have none, and this is vector code."""
    reaching, missing = 0, below[0]
    for missing_right in range(2 if missing else 1):
        for cut in range(len(below)):
            left = below[cut] - missing * missing_right
            reaching += _purity(left, epsilon) + _purity(whole - left, epsilon) > best
    return reaching > 0


@step
def _direction(orders: Any, column: int, cut: int) -> int:
    """A cut among the codes sends all amounts the same way, so it is free of their order."""
    directions, code_bins = orders
    return int(directions[column] * (cut > code_bins[column] or code_bins[column] == 0))


@step
def _best_split(
    histograms: Ints, columns: Ints, orders: Any, rules: Any, state: Ints
) -> tuple[int, int, int, int]:
    """The best test's place in `columns` (or -1), cut, side for missing, and left tally."""
    epsilon, min_leaf, whole = rules.epsilon * UNITS, rules.min_leaf * UNITS, histograms[0, -1]
    best, found = _purity(whole, epsilon) + 1e-9, (-1, 0, 0, 0)
    for j in range(len(columns)):
        below = histograms[j]
        missing, first, end, codes = below[0], 0, 0, 0
        for slot in range(len(below)):
            first += below[slot] == missing
            end += below[slot] != whole
        first -= missing != 0  # this cut parts the missing from all the rest
        if rules.random_cuts and first < end:
            first += int(_random(state) * (end - first))
            end, codes = first + 1, orders[1][columns[j]]  # the cuts at codes are always tried
        elif not _may_beat(below, whole, epsilon, best):
            continue
        for turn in range(first, end + codes):
            cut = turn if turn < end else turn - end + 1
            for missing_right in range(2 if missing else 1):
                left = below[cut] - missing * missing_right
                purity = _purity(left, epsilon) + _purity(whole - left, epsilon)
                if purity <= best:
                    continue
                (a, b), (c, d) = _classes(left), _classes(whole - left)
                rise = _odds(whole - left, epsilon) - _odds(left, epsilon)
                if min(a + b, c + d) > min_leaf and _direction(orders, columns[j], cut) * rise >= 0:
                    best, found = purity, (j, cut, missing_right, left)
    return found


@step
def _partition(line: Bytes, node: Any, rows: Ints, tallies: Ints, spare: Any) -> int:
    """Put the rows that go left first, each side in its old order, and count them."""
    spare_rows, spare_tallies = spare
    shift, cut = node.missing_right, np.uint8(node.cut - node.missing_right)
    lefts = rights = np.uint64(0)
    for i in range(len(rows)):
        row, tally = rows[i], tallies[i]
        right = np.uint64(np.uint8(line[row] - shift) > cut)
        rows[lefts] = spare_rows[rights] = row
        tallies[lefts] = spare_tallies[rights] = tally
        lefts += np.uint64(1) - right
        rights += right
    for i in range(rights):
        rows[lefts + i], tallies[lefts + i] = spare_rows[i], spare_tallies[i]
    return int64(lefts)


@step
def _open_children(
    tree: BinnedTree, place: int, left: int, tallies: tuple[int, int], direction: int, rules: Any,
    bounds: Floats,
) -> None:  # fmt: skip
    """Give the children their outputs. A constrained test keeps their subtrees' outputs apart."""
    for side in range(2):
        output = rules.shrinkage * math.log(_odds(tallies[side], rules.epsilon * UNITS))
        tree[left + side].value = min(max(output, bounds[place, 0]), bounds[place, 1])
        tree[left + side].left = 0
        bounds[left + side, 0], bounds[left + side, 1] = bounds[place, 0], bounds[place, 1]
    if direction:
        middle, rising = (tree[left].value + tree[left + 1].value) / 2, int(direction > 0)
        bounds[left, rising] = bounds[left + 1, 1 - rising] = middle
    tree[place].left = left


@step
def _split_nodes(
    tree: BinnedTree, columns: Ints, orders: Any, stand_ins: Ints, rules: Any, state: Ints,
    work: Any, count: int,
) -> int:  # fmt: skip
    bins, rows, tallies, spare, histograms, frames, bounds = work
    _fill_histograms(bins, rows[:count], tallies[:count], histograms[0])
    tree[0].left, tree[0].value, bounds[0, 0], bounds[0, 1] = 0, 0.0, -math.inf, math.inf
    frames[0, PLACE], frames[0, START], frames[0, END], frames[0, DEPTH] = 0, 0, count, 1
    size, top = int64(1), 0
    while top >= 0:
        place, start, end = frames[top, PLACE], frames[top, START], frames[top, END]
        parent, node = histograms[top], tree[place]
        j, cut, missing_right, left = _best_split(parent, columns, orders, rules, state)
        if j < 0:
            top -= 1
            continue
        column = columns[j]
        direction = _direction(orders, column, cut)
        _open_children(tree, place, size, (left, parent[0, -1] - left), direction, rules, bounds)
        if parent[j, 0] == 0:  # no blank came here to learn from
            missing_right = stand_ins[column] > cut
            if stand_ins[column] == RISKIER_SIDE:
                missing_right = tree[size + 1].value > tree[size].value
        node.column, node.cut, node.missing_right = column, cut, missing_right
        size += 2
        if frames[top, DEPTH] == rules.depth:
            top -= 1
            continue

        middle = start + _partition(bins[j], node, rows[start:end], tallies[start:end], spare)
        # Only the smaller child is counted; the larger is what remains of the parent.
        small = int(end - middle < middle - start)
        for side in range(2):
            frame = frames[top + (side == small)]
            frame[PLACE] = node.left + side
            frame[START], frame[END] = (middle, end) if side else (start, middle)
        frames[top, DEPTH] = frames[top + 1, DEPTH] = frames[top, DEPTH] + 1
        top += 1
        own = slice(frames[top, START], frames[top, END])
        _fill_histograms(bins, rows[own], tallies[own], histograms[top])
        for j in range(len(columns)):
            for slot in range(parent.shape[1]):
                parent[j, slot] -= histograms[top, j, slot]
    return int(size)


@kernel
def grow(
    bins: Bytes, columns: Ints, orders: Any, stand_ins: Ints, signed_weight: Floats,
    total: float, rules: Any, state: Ints, work: Any, tree: BinnedTree, values: Floats,
) -> int:  # fmt: skip
    """Grow a tree on `columns` into `tree`, copy its outputs to `values`, and return its size."""
    sampled_bins, rows, tallies = work[0], work[1], work[2]
    count = _draw_rows(signed_weight, total, rules.sample_size, _random(state), rows, tallies)
    for j in range(len(columns)):
        line, sampled = bins[columns[j]], sampled_bins[j]
        for i in range(count):
            sampled[i] = line[rows[i]]
    for i in range(count):
        rows[i] = i
    size = _split_nodes(tree, columns, orders, stand_ins, rules, state, work, count)
    for place in range(size):
        values[place] = tree[place].value
    return size
