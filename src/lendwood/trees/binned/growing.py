"""Growing one symmetric tree from a weighted sample of the rows.

Each level has one test, which every leaf so far takes if it gains by it. A row's answers to the
tests are the bits of its pattern, and the pattern alone says which leaf the row is in.

Weights are whole numbers here, so sums subtract exactly. A tally packs the two classes in one
integer, risky in the high half, so that a row makes one addition.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.runtime.kernels import int64, kernel, step
from lendwood.trees.binned.nodes import BinnedTree

UNITS = 2.0**29  # the whole weight; a half of a tally has room for eight times as much
RISKIER_SIDE = 0  # in place of a stand-in bin: blanks go to the side that is riskier on the whole
AT_ONCE = 5  # tests whose answers make one slot of a histogram

LINE, CUT, MISSING_RIGHT, TEST_FIELDS = range(4)
LOWEST, HIGHEST, HAS_BLANKS, SPAN_FIELDS = range(4)  # of a line's bins in the sample


class Rules(NamedTuple):
    depth: int
    cuts: int  # tried at random in each column (Geurts and others 2006)
    sharpened: bool  # the best of them is then moved to the best place near it
    shrinkage: float
    epsilon: float  # as a share of the whole weight
    min_leaf: float  # likewise
    sample_size: float


class Work(NamedTuple):
    rows: Ints  # of the sample; the next four follow their order
    tallies: Ints
    bins: Bytes  # a line for each column of the subspace
    patterns: Bytes
    slots: Ints
    spans: Ints
    tests: Ints
    histogram: Ints  # by pattern and slot
    rights: Ints  # for each of the tests in hand, the tally that it sends right from each node
    best: Ints  # the best test so far, followed by its line of `rights`
    wholes: Ints  # each node's tally; 0 once it is split
    leaf_of: Bytes  # by pattern
    bounds: Floats  # of each node's output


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
def _direction(orders: Any, column: int, cut: int) -> int:
    """A cut among the codes sends all amounts the same way, so it is free of their order."""
    directions, code_bins = orders
    return int(directions[column] * (cut > code_bins[column] or code_bins[column] == 0))


@step
def _gain(whole: int, right: int, direction: int, rules: Any) -> float:
    """Of one leaf, or 0 if it would not take the test. It has no branch, and so is vector code."""
    epsilon, left = rules.epsilon * UNITS, whole - right
    (a, b), (c, d) = _classes(left), _classes(right)
    gain = _purity(left, epsilon) + _purity(right, epsilon) - _purity(whole, epsilon)
    rise = (c + epsilon) * (b + epsilon) - (a + epsilon) * (d + epsilon)
    is_allowed = (min(a + b, c + d) > rules.min_leaf * UNITS) & (direction * rise >= 0)
    return gain if is_allowed & (gain > 1e-9) else 0.0


@step
def _add_answers(line: Bytes, cut: int, missing_right: int, codes: Ints) -> None:
    """Append a bit to each row's code. Less 1, the missing bin wraps round to the far right."""
    shift, last = np.uint8(missing_right), np.uint8(cut - missing_right)
    for i in range(len(codes)):
        codes[i] = 2 * codes[i] + (np.uint8(line[i] - shift) > last)


@step
def _offer(work: Any, count: int, line: int, cut: int) -> int:
    """Add a cut to the tests, once for each side that blanks could take."""
    for missing_right in range(1 + (work.spans[line, HAS_BLANKS] and cut > 0)):
        test = work.tests[count]
        test[LINE], test[CUT], test[MISSING_RIGHT] = line, cut, missing_right
        count += 1
    return count


@step
def _try_tests(
    work: Any, count: int, rows: int, level: int, size: int, columns: Ints, orders: Any,
    rules: Any, best: int,
) -> int:  # fmt: skip
    """The highest gain, of `best` and the first `count` tests. A new one goes to `work.best`."""
    slots, tallies, histogram, rights = work.slots[:rows], work.tallies, work.histogram, work.rights
    for first in range(0, count, AT_ONCE):
        for i in range(rows):
            slots[i] = work.patterns[i]
        for k in range(AT_ONCE):
            test = work.tests[min(first + k, count - 1)]
            _add_answers(work.bins[test[LINE]], test[CUT], test[MISSING_RIGHT], slots)
        for slot in range(1 << (level + AT_ONCE)):
            histogram[slot] = 0
        for i in range(rows):
            histogram[slots[i]] += tallies[i]
        for k in range(AT_ONCE):
            for node in range(size):
                rights[k, node] = 0
        for pattern in range(1 << level):
            leaf, found = work.leaf_of[pattern], histogram[pattern << AT_ONCE :]
            for k in range(AT_ONCE):
                right = 0
                for slot in range(1 << AT_ONCE):
                    right += found[slot] if slot >> (AT_ONCE - 1 - k) & 1 else 0
                rights[k, leaf] += right
        for k in range(min(AT_ONCE, count - first)):
            test, right = work.tests[first + k], rights[k]
            direction, total = _direction(orders, columns[test[LINE]], test[CUT]), 0
            for node in range(size):
                total += int64(_gain(work.wholes[node], right[node], direction, rules))
            if total > best:
                best = total
                for place in range(TEST_FIELDS + size):
                    work.best[place] = (
                        test[place] if place < TEST_FIELDS else right[place - TEST_FIELDS]
                    )
    return best


@step
def _choose_test(
    work: Any, rows: int, level: int, size: int, columns: Ints, orders: Any, rules: Any, state: Ints
) -> bool:
    """Put the level's test in `work.best`. False if no leaf would gain by any."""
    count = int64(0)
    for line in range(len(columns)):
        low, high = work.spans[line, LOWEST], work.spans[line, HIGHEST]
        parts = min(rules.cuts, high - low)
        for part in range(parts):
            count = _offer(
                work, count, line, low + int((part + _random(state)) / parts * (high - low))
            )
        for code in range(orders[1][columns[line]]):  # the cuts at codes are always tried
            count = _offer(work, count, line, code + 1)
    best, reach = int64(0), int64(0)
    while count:
        best = _try_tests(work, count, rows, level, size, columns, orders, rules, best)
        if not (best and rules.sharpened) or reach == 1:
            break
        line, cut, count = work.best[LINE], work.best[CUT], int64(0)
        low, high = work.spans[line, LOWEST], work.spans[line, HIGHEST]
        reach = (reach + 2) // 3 if reach else 1 + (high - low) // (3 * rules.cuts)
        for way in range(-2, 3):
            if way:
                count = _offer(work, count, line, min(max(cut + way * reach, low), high - 1))
    return best > 0


@step
def _split_leaves(
    tree: BinnedTree, size: int, work: Any, direction: int, rules: Any
) -> tuple[int, float]:
    """Return the tree's new size, and how much riskier the right side is on the whole.

    A constrained test keeps its subtrees' outputs apart.
    """
    bounds, rise = work.bounds, 0.0
    for place in range(size):
        whole, right = work.wholes[place], work.best[TEST_FIELDS + place]
        if not _gain(whole, right, direction, rules):
            continue
        for child in range(size, size + 2):
            tally = work.wholes[child] = right if child > size else whole - right
            output = rules.shrinkage * math.log(_odds(tally, rules.epsilon * UNITS))
            tree[child].value = min(max(output, bounds[place, 0]), bounds[place, 1])
            tree[child].left = 0
            bounds[child, 0], bounds[child, 1] = bounds[place, 0], bounds[place, 1]
        low, high = tree[size].value, tree[size + 1].value
        if direction:
            rising = int(direction > 0)
            bounds[size, rising] = bounds[size + 1, 1 - rising] = (low + high) / 2
        risky, non_risky = _classes(whole)
        rise += (high - low) * (risky + non_risky)
        tree[place].left, work.wholes[place] = size, 0
        size += 2
    return size, rise


@step
def _take_sample(bins: Bytes, columns: Ints, work: Any, rows: int) -> None:
    for line in range(len(columns)):
        source, sampled = bins[columns[line]], work.bins[line]
        for i in range(rows):
            sampled[i] = source[work.rows[i]]
        lowest, highest = np.uint8(255), np.uint8(0)
        for i in range(rows):
            lowest, highest = min(lowest, sampled[i]), max(highest, sampled[i])
        span = work.spans[line]
        span[LOWEST], span[HIGHEST], span[HAS_BLANKS] = lowest, highest, lowest == 0
    work.wholes[0] = 0
    for i in range(rows):
        work.patterns[i] = 0
        work.wholes[0] += work.tallies[i]


@kernel
def grow(
    bins: Bytes, columns: Ints, orders: Any, stand_ins: Ints, signed_weight: Floats,
    total: float, rules: Any, state: Ints, work: Any, tree: BinnedTree, patterns: Bytes,
    values: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Grow a tree on `columns` into `tree`, and return its size and the number of patterns.

    `patterns` gets that of every row, and `values` each pattern's output.
    """
    start = _random(state)
    rows = _draw_rows(signed_weight, total, rules.sample_size, start, work.rows, work.tallies)
    _take_sample(bins, columns, work, rows)
    tree[0].left, tree[0].value, work.leaf_of[0] = 0, 0.0, 0
    work.bounds[0, 0], work.bounds[0, 1] = -math.inf, math.inf
    for row in range(len(patterns)):
        patterns[row] = 0
    size, level = int64(1), int64(0)
    while level < rules.depth and _choose_test(
        work, rows, level, size, columns, orders, rules, state
    ):
        line, cut, missing_right = work.best[LINE], work.best[CUT], work.best[MISSING_RIGHT]
        column = columns[line]
        size, rise = _split_leaves(tree, size, work, _direction(orders, column, cut), rules)
        if not work.spans[line, HAS_BLANKS]:  # there were none to learn from
            is_riskier = stand_ins[column] == RISKIER_SIDE
            missing_right = int64(rise > 0 if is_riskier else stand_ins[column] > cut)
        for pattern in range((1 << level) - 1, -1, -1):
            leaf = work.leaf_of[pattern]
            node = tree[leaf]
            node.column, node.cut, node.missing_right = column, cut, missing_right
            for side in range(2):
                work.leaf_of[2 * pattern + side] = node.left + side if node.left else leaf
        _add_answers(work.bins[line], cut, missing_right, work.patterns[:rows])
        _add_answers(bins[column], cut, missing_right, patterns)
        level += 1
    for pattern in range(1 << level):
        values[pattern] = tree[work.leaf_of[pattern]].value
    return size, 1 << level
