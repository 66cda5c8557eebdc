"""Growing a C4.5 tree (Quinlan 1993) from columns that were sorted once.

A node's rows are a block: the same stretch of each line of `lists`. Line j holds the rows whose
value in the j-th column is known, in rising order; the last line holds all the node's rows, with
their weights at the same places of `weights`. Dividing a block keeps each line in order, so
nothing is sorted again.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, kernel, rough_step, step
from lendwood.trees.c45.nodes import NO_ROOM, TOLERANCE

LEAST_GAP = 1e-5  # J48 never cuts between closer values
ROUGH_UNIT = 2.0**-29  # rough entropies are integers, whose minimum compiles to vector code
NO_CUT = np.int32(2**31 - 1)
UNSURE = -1
RUN, MANY_CUTS = 16, 200  # where there are many cuts, runs of them are bounded first
LANES = 32  # rough entropies are worked out in whole vectors of this length

# A task is the rows that go to some of one node's branches.
PARENT, FIRST_BRANCH, END_BRANCH, START, TASK_FIELDS = range(5)
GAIN, RATIO, MIDPOINT, CANDIDATE_FIELDS = range(4)


class Scratch(NamedTuple):
    row_weight: Floats  # at the node in hand
    sides: Ints  # by row: bit 1 to stay in its block, and bit 2 to be copied
    branch_sides: Ints
    living: Ints  # the branches that may split
    tally: Floats
    candidates: Floats
    sums: Floats  # along a column: the value, and each class's weight so far
    shares: Floats
    rough: Ints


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


@rough_step
def _rough_cut(risky: Any, non_risky: Any, all_risky: Any, all_non_risky: Any) -> Any:
    """The entropy of both sides of a cut, in rough units. The weights are shares of the node's."""
    right = _rough_entropy(all_risky - risky, all_non_risky - non_risky)
    return np.int32((_rough_entropy(risky, non_risky) + right) * np.float32(1 / ROUGH_UNIT))


@step
def _bound_runs(
    xs: Floats, risky: Floats, non_risky: Floats, count: int, totals: Any, shares: Any, bounds: Ints
) -> tuple[int, Any]:
    """Give each RUN of `count` places an entropy that none of its cuts is below. Return the number
    of cuts, and the least entropy of those that start a run.

    Entropy is concave in the weights on the left, so it is least where all of a run's rows of one
    class come first.
    """
    scale, cuts, runs = 1 / totals[2], 0, (count + RUN - 1) // RUN
    for i in range(count):
        cuts += xs[i] + LEAST_GAP < xs[i + 1]
    for run in range(runs + 1):
        at = np.uint32(min(run * RUN, count - 1))
        shares[0, run], shares[1, run] = risky[at] * scale, non_risky[at] * scale
        bounds[run] = xs[at] + LEAST_GAP < xs[at + 1]
    a, b, least = np.float32(totals[0] * scale), np.float32(totals[1] * scale), NO_CUT
    for run in range((runs + LANES - 1) // LANES * LANES):
        r0, r1, n0, n1 = shares[0, run], shares[0, run + 1], shares[1, run], shares[1, run + 1]
        at_start, is_cut = _rough_cut(r0, n0, a, b), (bounds[run] == 1) & (run < runs)
        least = min(least, np.int32(at_start if is_cut else NO_CUT))
        bounds[run] = min(_rough_cut(r1, n0, a, b), _rough_cut(r0, n1, a, b))
    return cuts, least


@step
def _span_within(entropies: Ints, limit: int) -> tuple[int, int]:
    """From the first that is not above the limit to just past the last."""
    first, end = np.int32(len(entropies)), np.int32(0)
    for i in range(len(entropies)):
        first = min(first, np.int32(i) if entropies[i] <= np.int32(limit) else NO_CUT)
        end = max(end, np.int32(i + 1) if entropies[i] <= np.int32(limit) else np.int32(0))
    return int64(first), int64(end)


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
        entropy = _rough_cut(shares[0, i], shares[1, i], risky_share, non_risky_share)
        units = np.int32(entropy if shares[0, i] >= 0 else NO_CUT)
        rough[i] = units
        least = min(least, units)
    return cuts, least


@step
def _record_cut(
    risky: Floats, non_risky: Floats, totals: Any, rough: Ints, limit: int, error: float
) -> tuple[int, float]:
    """The cut that J48 ends with, and its gain, working exactly only on cuts up to `limit`.

    J48 visits cuts in order and takes one only if it beats the holder by the tolerance. Passing
    over poor cuts changes nothing once some cut beats all before it by that much. If none does,
    the cut is UNSURE.
    """
    all_risky, all_non_risky, total = totals
    before = _entropy(all_risky, all_non_risky)
    highest = before / total - limit * ROUGH_UNIT + error  # bounds every cut passed over
    certain, holder, best = highest <= 0, 0, 0.0
    first, end = _span_within(rough, limit)
    for i in range(first, end):
        if rough[i] <= limit:
            left = _entropy(risky[i], non_risky[i])
            right = _entropy(all_risky - risky[i], all_non_risky - non_risky[i])
            gain = _gain(before - left - right, all_risky + all_non_risky, total)
            certain |= gain - highest > TOLERANCE
            highest = max(highest, gain)
            if gain - best > TOLERANCE:
                holder, best = i, gain
    return holder if certain else UNSURE, best


@step
def _best_cut(
    xs: Floats, risky: Floats, non_risky: Floats, count: int, totals: Any, shares: Any, rough: Ints
) -> tuple[int, float]:
    """The cut among `count` places, and its gain after the MDL correction, if that is above 0.

    There are three sieves: bounds on runs of cuts, then rough entropies, then exact ones.
    """
    total, all_cuts, hope = totals[2], 0, 2.0  # no cut with more entropy than `hope` can be chosen
    error = 8e-6 + 1e-4 / total  # of the rough entropy, and of `_mass_log` dropping tiny weights
    before = _rough_entropy(np.float32(totals[0] / total), np.float32(totals[1] / total))
    margin, first, end = 2 * error + 4 * TOLERANCE, int64(0), count
    if count > MANY_CUTS:
        all_cuts, least = _bound_runs(xs, risky, non_risky, count, totals, shares, rough)
        hope = min(least * ROUGH_UNIT, before + 2 * error - math.log2(max(all_cuts, 1)) / total)
        runs = rough[: (count + RUN - 1) // RUN]
        first, end = _span_within(runs, int64((hope + margin) / ROUGH_UNIT))
        first, end = RUN * first, min(RUN * end, count)
    while first < end:
        span, lanes = slice(first, None), rough[: (end - first + LANES - 1) // LANES * LANES]
        cuts, least = _rough_scan(
            xs[span], risky[span], non_risky[span], end - first, totals, shares, lanes
        )
        description = math.log2(max(all_cuts, cuts, 1)) / total
        if cuts == 0 or before - least * ROUGH_UNIT + 2 * error < description:
            break
        limit = min(min(least * ROUGH_UNIT, hope) + margin, 2.0) / ROUGH_UNIT
        cut, gain = _record_cut(risky[span], non_risky[span], totals, lanes, int64(limit), error)
        if cut != UNSURE:
            return first + cut, gain - description
        margin, first, end = 4 * margin, 0, count
    return 0, 0.0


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
    totals = (all_risky, all_non_risky, total)
    cut, gain = _best_cut(xs, risky, non_risky, high - low, totals, shares, rough)
    if gain >= TOLERANCE:
        left = risky[cut] + non_risky[cut]
        midpoint = (xs[cut] + xs[cut + 1]) / 2
        candidate[GAIN] = gain
        branch_logs = _mass_log(left) + _mass_log(known - left)
        candidate[RATIO] = _gain_ratio(gain, branch_logs, known, total)
        candidate[MIDPOINT] = midpoint if midpoint < xs[cut + 1] else xs[cut]


@step
def _branch(value: float, threshold: float, branches: int) -> int:
    """A missing value takes the one after the last."""
    taken = value if math.isnan(threshold) else 1.0 * (value - threshold >= TOLERANCE)
    return int(float(branches) if math.isnan(value) else taken)


@step
def _tally_branches(
    x: Floats, threshold: float, rows: Ints, weights: Floats, tally: Floats
) -> None:
    """Each branch's risky and non-risky weight, and last those of the missing values."""
    for slot in range(len(tally)):
        tally[slot] = 0
    for i in range(len(rows)):
        branch = _branch(x[rows[i]], threshold, len(tally) // 2 - 1)
        tally[np.uint32(2 * branch + (weights[i] < 0))] += abs(weights[i])


@step
def _category_candidate(
    x: Floats, rows: Ints, weights: Floats, total: float, min_weight: float, tally: Floats,
    candidate: Floats,
) -> None:  # fmt: skip
    _tally_branches(x, math.nan, rows, weights, tally)
    heavy_branches = 0
    for slot in range(0, len(tally) - 2, 2):
        heavy_branches += min_weight - (tally[slot] + tally[slot + 1]) < TOLERANCE
    if heavy_branches < 2:
        return
    all_risky = all_non_risky = after = branch_logs = 0.0
    for slot in range(0, len(tally) - 2, 2):
        risky, non_risky = tally[slot], tally[slot + 1]
        all_risky += risky
        all_non_risky += non_risky
        branch_log = _mass_log(risky + non_risky)
        if risky and non_risky:
            after += branch_log - _mass_log(risky) - _mass_log(non_risky)
        branch_logs += branch_log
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
def _may_split(node: Any, min_weight: float) -> bool:
    total = node.risky + node.non_risky
    majority = node.non_risky if node.non_risky - node.risky > TOLERANCE else node.risky
    return bool(2 * min_weight - total <= TOLERANCE <= total - majority)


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
        alive += _may_split(children[branch], min_weight)
    if alive == 0:
        return 0
    half, side_of[test.child_count] = (alive + 1) // 2, 0
    for place in range(alive):
        side_of[living[place]] = side = 1 + (place >= half)
        side_of[test.child_count] |= side * (children[living[place]].share > TOLERANCE)
    x, rows, balance = values[test.column], lists[-1, start : start + count], 0
    threshold, branches = test.threshold, test.child_count
    for i in range(count):
        sides[rows[i]] = taken = side_of[np.uint32(_branch(x[rows[i]], threshold, branches))]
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


@kernel
def grow(
    data: Any, columns: Ints, in_mean: Ints, signed_weight: Floats, min_weight: float, nodes: Any,
    blocks: Any, work: Any,
) -> int:  # fmt: skip
    """Grow a tree on `columns` into `nodes` and return its size, or NO_ROOM.

    `values` and `order` have a line for each column. A task ends with the length of each list.
    """
    (values, order, known_counts, category_counts), (lists, weights, tasks) = data, blocks
    scan = work.row_weight, work.sums, work.shares, work.rough
    row_count, candidates, root = len(signed_weight), work.candidates, nodes[0]
    for j in range(len(columns)):
        known = 0 if category_counts[columns[j]] else known_counts[columns[j]]
        tasks[0, TASK_FIELDS + j] = known
        for i in range(known):
            lists[j, i] = order[columns[j], i]
    risky = non_risky = 0.0
    for row in range(row_count):
        lists[-1, row], weights[row] = row, signed_weight[row]
        risky += max(signed_weight[row], 0.0)
        non_risky += max(-signed_weight[row], 0.0)
    tasks[0, PARENT], tasks[0, FIRST_BRANCH], tasks[0, END_BRANCH] = -1, 0, 1
    tasks[0, START], tasks[0, -1] = 0, row_count
    root.share, root.risky, root.non_risky, root.child_count = 1.0, risky, non_risky, 0
    size, top = int64(1), int64(_may_split(root, min_weight)) - 1

    while top >= 0:
        task = tasks[top]
        start, count = task[START], task[-1]
        if task[END_BRANCH] - task[FIRST_BRANCH] > 1:
            if start + 2 * count + 2 > len(weights) or top + 2 > len(tasks):
                return NO_ROOM
            top += _halve_task(nodes, values, min_weight, blocks, work, top) - 1
            continue

        place = column = int64(0)
        if task[PARENT] >= 0:
            place = nodes[task[PARENT]].first_child + task[FIRST_BRANCH]
            column = nodes[task[PARENT]].column
        node, rows, own = nodes[place], lists[-1, start : start + count], weights[start:]
        x, share, total = values[column], node.share, node.risky + node.non_risky
        for i in range(count):  # a row that lacks the parent's value comes with the node's share
            own[i] = work.row_weight[rows[i]] = own[i] * (share if math.isnan(x[rows[i]]) else 1.0)
        for j in range(len(columns)):
            x, levels, found = values[columns[j]], category_counts[columns[j]], candidates[j]
            found[GAIN] = math.nan
            if levels:
                tally = work.tally[: 2 * levels + 2]
                _category_candidate(x, rows, own, total, min_weight, tally, found)
            else:
                line = lists[j, start : start + task[TASK_FIELDS + j]]
                _numeric_candidate(x, line, total, min_weight, scan, found)

        best = _best_candidate(candidates, in_mean)
        if best >= 0:
            column = columns[best]
            branches, threshold = category_counts[column], math.nan
            if not branches:
                known_order, branches = order[column, : known_counts[column]], 2
                threshold = _snapped(values[column], known_order, candidates[best, MIDPOINT])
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
