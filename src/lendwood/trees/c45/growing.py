"""Growing a C4.5 tree (Quinlan 1993) from columns that were sorted once.

A node's rows are a block: the same stretch of each line of `lists`. Line j holds the rows whose
value in the j-th column is known, in rising order; the last line holds all the node's rows, with
their weights at the same places of `weights`. Dividing a block keeps each line in order, so
nothing is sorted again.
"""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, kernel, rough_step, step
from lendwood.trees.c45.nodes import NO_ROOM, TOLERANCE

LEAST_GAP = 1e-5  # J48 never cuts between closer values
ROUGH_UNIT = 2.0**-29  # rough entropies are integers, whose minimum compiles to vector code
NO_CUT = np.int32(2**31 - 1)
LANES = 16  # rough entropies are worked out in whole vectors of this length

# A task is the rows that go to some of one node's branches.
PARENT, FIRST_BRANCH, END_BRANCH, START, TASK_FIELDS = range(5)
GAIN, RATIO, MIDPOINT, CANDIDATE_FIELDS = range(4)


@step
def _mass_log(weight: float) -> float:
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0


@step
def _entropy(risky: float, non_risky: float) -> float:
    """Class entropy in bits, times the weight."""
    return _mass_log(risky + non_risky) - _mass_log(risky) - _mass_log(non_risky)


@step
def _gain(drop: float, known: float, total: float) -> float:
    return 0.0 if abs(drop * known / total) < TOLERANCE else drop / total


@step
def _gain_ratio(gain: float, branch_logs: float, known: float, total: float) -> float:
    """The rows whose value is missing count as one more branch."""
    information = _mass_log(total) - branch_logs - _mass_log(total - known)
    return 0.0 if abs(information) < TOLERANCE else gain / (information / total)


@rough_step
def _rough_entropy(risky: Any, non_risky: Any) -> Any:
    """`_entropy` in single precision, within 3e-6 of the weight, with no call or branch."""
    f = np.float32
    minority = max(min(risky, non_risky), f(1e-20))
    share = minority / max(risky + non_risky, f(2e-20))
    bits = f(share).view(np.int32)
    exponent = f(np.int32((bits >> 23) - 127))
    t = f(np.int32(bits & 0x7FFFFF)) * f(2.0**-23)
    # Chebyshev fits of log2(1 + t), and of -(1 - p) log2(1 - p) / p up to a half.
    log = ((f(-0.024568535) * t + f(0.11761308)) * t + f(-0.27269756)) * t + f(0.45450849)
    log = ((log * t + f(-0.71731278)) * t + f(1.4424535)) * t + f(2.4434387e-06)
    rest = (f(-0.17957631) * share + f(0.021864094)) * share + f(-0.14748627)
    rest = ((rest * share + f(-0.23705913)) * share + f(-0.72149704)) * share + f(1.4426961)
    return minority * (rest - log - exponent)


@step
def _rough_scan(
    xs: Floats, risky: Floats, non_risky: Floats, count: int, totals: Any, shares: Any, rough: Ints
) -> tuple[int, Any]:
    """Fill `rough` with the entropy after each of `count` rows, or NO_CUT where there is no cut.

    Return the number of cuts and the least entropy.
    """
    all_risky, all_non_risky, total = totals
    scale = 1 / total
    cuts = 0
    for i in range(len(rough)):
        is_cut = (xs[i] + LEAST_GAP < xs[i + 1]) & (i < count)
        cuts += is_cut
        shares[0, i] = risky[i] * scale * is_cut - (not is_cut)  # -1 marks no cut
        shares[1, i] = non_risky[i] * scale * is_cut
    risky_share, non_risky_share = np.float32(all_risky * scale), np.float32(all_non_risky * scale)
    least = NO_CUT
    for i in range(len(rough)):
        a, b = shares[0, i], shares[1, i]
        entropy = _rough_entropy(a, b) + _rough_entropy(risky_share - a, non_risky_share - b)
        units = np.int32(np.int32(entropy * np.float32(1 / ROUGH_UNIT)) if a >= 0 else NO_CUT)
        rough[i] = units
        least = min(least, units)
    return cuts, least


@step
def _record_cut(
    risky: Floats, non_risky: Floats, totals: Any, rough: Ints, least: int, error: float
) -> tuple[int, float]:
    """The cut that J48 ends with, and its gain, working exactly only on the near-best cuts.

    J48 visits cuts in order and takes one only if it beats the holder by the tolerance. Passing
    over poor cuts changes nothing once some cut beats all before it by that much. If none does,
    look again at more.
    """
    all_risky, all_non_risky, total = totals
    before = _entropy(all_risky, all_non_risky)
    margin = 2 * error + 4 * TOLERANCE
    while True:
        limit = np.int32(min(least + margin / ROUGH_UNIT, 2.0**31 - 2))
        first, last = np.int32(len(rough)), np.int32(0)
        for i in range(len(rough)):
            first = min(first, np.int32(i) if rough[i] <= limit else NO_CUT)
            last = max(last, np.int32(i) if rough[i] <= limit else np.int32(0))
        highest = before / total - limit * ROUGH_UNIT + error  # bounds every cut passed over
        certain = highest <= 0
        holder, best = 0, 0.0
        for i in range(first, last + 1):
            if rough[i] <= limit:
                left = _entropy(risky[i], non_risky[i])
                right = _entropy(all_risky - risky[i], all_non_risky - non_risky[i])
                gain = _gain(before - left - right, all_risky + all_non_risky, total)
                certain |= gain - highest > TOLERANCE
                highest = max(highest, gain)
                if gain - best > TOLERANCE:
                    holder, best = i, gain
        if certain:
            return holder, best
        margin *= 4


@step
def _numeric_candidate(
    x: Floats, rows: Ints, total: float, min_weight: float, scratch: Any, candidate: Floats
) -> None:
    row_weight, sums, shares, rough = scratch
    xs, risky, non_risky = sums[0], sums[1], sums[2]
    count = len(rows)
    if count == 0 or x[rows[0]] + LEAST_GAP >= x[rows[count - 1]]:
        return
    all_risky = all_non_risky = 0.0
    for i in range(count):
        weight = row_weight[rows[i]]
        risky_part = weight if weight > 0 else 0.0
        all_risky += risky_part
        all_non_risky += risky_part - weight
        xs[i], risky[i], non_risky[i] = x[rows[i]], all_risky, all_non_risky
    known = all_risky + all_non_risky

    side = 0.1 * known / 2  # the least weight on either side of a cut
    if side - min_weight < TOLERANCE:
        side = min_weight
    elif side - 25 > TOLERANCE:
        side = 25.0
    if 2 * side - count > TOLERANCE:
        return
    low, high = int64(0), count - 1
    while low < high and side - (risky[low] + non_risky[low]) >= TOLERANCE:
        low += 1
    while low < high and side - (known - risky[high - 1] - non_risky[high - 1]) >= TOLERANCE:
        high -= 1

    xs, risky, non_risky = xs[low:], risky[low:], non_risky[low:]
    rough = rough[: (high - low + LANES - 1) // LANES * LANES]
    totals = (all_risky, all_non_risky, total)
    cuts, least = _rough_scan(xs, risky, non_risky, high - low, totals, shares, rough)
    if cuts == 0:
        return
    description = math.log2(cuts) / total  # the MDL correction
    error = 8e-6 + 1e-4 / total  # of the rough entropy, and of `_mass_log` dropping tiny weights
    if _entropy(all_risky, all_non_risky) / total - least * ROUGH_UNIT + error < description:
        return
    cut, gain = _record_cut(risky, non_risky, totals, rough, least, error)
    gain -= description
    if gain >= TOLERANCE:
        left = risky[cut] + non_risky[cut]
        midpoint = (xs[cut] + xs[cut + 1]) / 2
        candidate[GAIN] = gain
        candidate[RATIO] = _gain_ratio(
            gain, _mass_log(left) + _mass_log(known - left), known, total
        )
        candidate[MIDPOINT] = midpoint if midpoint < xs[cut + 1] else xs[cut]


@step
def _category_candidate(
    x: Floats, rows: Ints, weights: Floats, total: float, min_weight: float, tally: Floats,
    candidate: Floats,
) -> None:  # fmt: skip
    for slot in range(len(tally)):
        tally[slot] = 0
    for i in range(len(rows)):
        code = x[rows[i]]
        if not math.isnan(code):
            tally[np.uint32(2 * int(code) + (weights[i] < 0))] += abs(weights[i])
    all_risky = all_non_risky = after = branch_logs = 0.0
    heavy_branches = 0
    for slot in range(0, len(tally), 2):
        risky, non_risky = tally[slot], tally[slot + 1]
        all_risky += risky
        all_non_risky += non_risky
        branch_log = _mass_log(risky + non_risky)
        after += branch_log - _mass_log(risky) - _mass_log(non_risky)
        branch_logs += branch_log
        heavy_branches += min_weight - (risky + non_risky) < TOLERANCE
    if heavy_branches >= 2:
        known = all_risky + all_non_risky
        candidate[GAIN] = _gain(_entropy(all_risky, all_non_risky) - after, known, total)
        candidate[RATIO] = _gain_ratio(candidate[GAIN], branch_logs, known, total)


@step
def _best_candidate(candidates: Floats, in_mean: Ints) -> int:
    """The highest gain ratio among the columns of at least average gain, or -1."""
    gains, usable = 0.0, 0
    for j in range(len(in_mean)):
        if in_mean[j] and not math.isnan(candidates[j, GAIN]):
            gains += candidates[j, GAIN]
            usable += 1
    holder, best = -1, 0.0
    for j in range(len(in_mean) if usable else 0):
        if candidates[j, GAIN] >= gains / usable - 1e-3 and candidates[j, RATIO] - best > TOLERANCE:
            holder, best = j, candidates[j, RATIO]
    return holder


@step
def _snapped(x: Floats, order: Ints, midpoint: float) -> float:
    """J48's threshold: the largest value up to the midpoint in all the input, within tolerance."""
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if x[order[middle]] - midpoint < TOLERANCE else (low, middle)
    largest = x[order[low]]
    while low > 0 and x[order[low]] == largest:
        low -= 1
    if not 0 < largest - x[order[low]] <= TOLERANCE:
        return float(largest)
    holder = -math.inf  # two values are too close to tell apart, so the order of rows decides
    for row in range(len(x)):
        if x[row] - midpoint < TOLERANCE and x[row] - holder > TOLERANCE:
            holder = x[row]
    return holder


@step
def _branch(value: float, threshold: float) -> int:
    return int(value) if math.isnan(threshold) else int(value - threshold >= TOLERANCE)


@step
def _open_children(
    nodes: Any, parent: int, x: Floats, rows: Ints, weights: Floats
) -> bool:  # fmt: skip
    """Give each child its share of the known weight. False if all rows take one branch."""
    test = nodes[parent]
    children = nodes[test.first_child : test.first_child + test.child_count]
    for child in range(len(children)):
        children[child].share = 0
    known = 0.0
    for i in range(len(rows)):
        if not math.isnan(x[rows[i]]):
            children[_branch(x[rows[i]], test.threshold)].share += abs(weights[i])
            known += abs(weights[i])
    used = 0
    for child in range(len(children)):
        used += children[child].share > 0
        children[child].share /= known
    return used > 1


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
def _halve_task(
    nodes: Any, values: Floats, lists: Ints, weights: Floats, sides: Ints, tasks: Ints, top: int
) -> None:
    """Turn the top task into two, each with half its branches.

    The half with more rows stays in place. The other is copied behind it and is done first, so
    the blocks take little more room than the input.
    """
    task, copy, test = tasks[top], tasks[top + 1], nodes[tasks[top, PARENT]]
    first, end, start, count = task[FIRST_BRANCH], task[END_BRANCH], task[START], task[-1]
    middle = (first + end) // 2
    missing_sides = 0
    for branch in range(first, end):
        if nodes[test.first_child + branch].share > TOLERANCE:
            missing_sides |= 1 if branch < middle else 2
    x, rows = values[test.column], lists[-1, start : start + count]
    balance = 0
    for i in range(count):
        value = x[rows[i]]
        side = (
            missing_sides if math.isnan(value) else 1 + (_branch(value, test.threshold) >= middle)
        )
        sides[rows[i]] = side
        balance += (side >> 1) - (side & 1)
    copy[PARENT], copy[START] = task[PARENT], start + count + 1
    if balance > 0:
        for i in range(count):
            sides[rows[i]] = (sides[rows[i]] >> 1) | (sides[rows[i]] & 1) << 1
        task[FIRST_BRANCH], copy[FIRST_BRANCH], copy[END_BRANCH] = middle, first, middle
    else:
        task[END_BRANCH], copy[FIRST_BRANCH], copy[END_BRANCH] = middle, middle, end

    kept, copied = start, copy[START]
    for i in range(count):
        weights[kept] = weights[copied] = weights[start + i]
        kept += sides[rows[i]] & 1
        copied += sides[rows[i]] >> 1
    for line in range(len(lists)):
        slot = TASK_FIELDS + line
        task[slot], copy[slot] = _divide_line(lists[line], start, task[slot], copy[START], sides)


@step
def _weigh_node(
    node: Any, x: Floats, rows: Ints, weights: Floats, row_weight: Floats
) -> None:  # fmt: skip
    """Give the rows that lack the parent's value `x` the node's share, and add up the classes."""
    risky = non_risky = 0.0
    for i in range(len(rows)):
        weight = weights[i] * (node.share if math.isnan(x[rows[i]]) else 1.0)
        weights[i] = row_weight[rows[i]] = weight
        risky_part = weight if weight > 0 else 0.0
        risky += risky_part
        non_risky += risky_part - weight
    node.risky, node.non_risky, node.child_count = risky, non_risky, 0


@step
def _may_split(node: Any, min_weight: float) -> bool:
    total = node.risky + node.non_risky
    majority = node.non_risky if node.non_risky - node.risky > TOLERANCE else node.risky
    return bool(2 * min_weight - total <= TOLERANCE <= total - majority)


@kernel
def grow(
    values: Floats, order: Ints, known_counts: Ints, category_counts: Ints,
    columns: Ints, in_mean: Ints, signed_weight: Floats, min_weight: float,
    nodes: Any, lists: Ints, weights: Floats, tasks: Ints,
    sides: Ints, tally: Floats, candidates: Floats, scratch: Any,
) -> int:  # fmt: skip
    """Grow a tree on `columns` into `nodes` and return its size, or NO_ROOM.

    `values` and `order` have a line for each column. A task ends with the length of each list.
    """
    row_count = len(signed_weight)
    for j in range(len(columns)):
        known = 0 if category_counts[columns[j]] else known_counts[columns[j]]
        tasks[0, TASK_FIELDS + j] = known
        for i in range(known):
            lists[j, i] = order[columns[j], i]
    for row in range(row_count):
        lists[-1, row], weights[row] = row, signed_weight[row]
    tasks[0, PARENT], tasks[0, FIRST_BRANCH], tasks[0, END_BRANCH] = -1, 0, 1
    tasks[0, START], tasks[0, -1], nodes[0].share = 0, row_count, 1.0
    size, top = int64(1), int64(0)

    while top >= 0:
        task = tasks[top]
        start, count = task[START], task[-1]
        if task[END_BRANCH] - task[FIRST_BRANCH] > 1:
            if start + 2 * count + 2 > len(weights) or top + 2 > len(tasks):
                return NO_ROOM
            _halve_task(nodes, values, lists, weights, sides, tasks, top)
            top += 1
            continue

        place = column = int64(0)
        if task[PARENT] >= 0:
            place = nodes[task[PARENT]].first_child + task[FIRST_BRANCH]
            column = nodes[task[PARENT]].column
        node, rows, own = nodes[place], lists[-1, start : start + count], weights[start:]
        _weigh_node(node, values[column], rows, own, scratch[0])
        total = node.risky + node.non_risky
        best = -1
        if _may_split(node, min_weight):
            for j in range(len(columns)):
                x, slots, found = values[columns[j]], 2 * category_counts[columns[j]], candidates[j]
                found[GAIN] = math.nan
                if slots:
                    _category_candidate(x, rows, own, total, min_weight, tally[:slots], found)
                else:
                    line = lists[j, start : start + task[TASK_FIELDS + j]]
                    _numeric_candidate(x, line, total, min_weight, scratch, found)
            best = _best_candidate(candidates, in_mean)

        if best >= 0:
            column = columns[best]
            node.column, node.first_child = column, size
            node.child_count, node.threshold = category_counts[column], math.nan
            if not category_counts[column]:
                known_order = order[column, : known_counts[column]]
                node.child_count = 2
                node.threshold = _snapped(values[column], known_order, candidates[best, MIDPOINT])
            if size + node.child_count > len(nodes):
                return NO_ROOM
            if _open_children(nodes, place, values[column], rows, own):
                size += node.child_count
                task[PARENT], task[FIRST_BRANCH], task[END_BRANCH] = place, 0, node.child_count
                continue
            node.child_count = 0
        top -= 1
    return int(size)
