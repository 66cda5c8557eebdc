"""The cut of a numeric column that J48 would take."""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, step
from lendwood.trees.c45.entropy import (
    GAIN,
    LANES,
    MIDPOINT,
    NO_CUT,
    RATIO,
    ROUGH_UNIT,
    entropy_of,
    gain_of,
    gain_ratio,
    mass_log,
    rough_cut,
    rough_entropy,
)
from lendwood.trees.c45.nodes import TOLERANCE

LEAST_GAP = 1e-5  # J48 never cuts between closer values
UNSURE = -1
RUN, MANY_CUTS = 16, 200  # where there are many cuts, runs of them are bounded first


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
        at_start, is_cut = rough_cut(r0, n0, a, b), (bounds[run] == 1) & (run < runs)
        least = min(least, np.int32(at_start if is_cut else NO_CUT))
        bounds[run] = min(rough_cut(r1, n0, a, b), rough_cut(r0, n1, a, b))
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
        entropy = rough_cut(shares[0, i], shares[1, i], risky_share, non_risky_share)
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
    before = entropy_of(all_risky, all_non_risky)
    highest = before / total - limit * ROUGH_UNIT + error  # bounds every cut passed over
    certain, holder, best = highest <= 0, 0, 0.0
    first, end = _span_within(rough, limit)
    for i in range(first, end):
        if rough[i] <= limit:
            left = entropy_of(risky[i], non_risky[i])
            right = entropy_of(all_risky - risky[i], all_non_risky - non_risky[i])
            gain = gain_of(before - left - right, all_risky + all_non_risky, total)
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
    error = 8e-6 + 1e-4 / total  # of the rough entropy, and of `mass_log` dropping tiny weights
    before = rough_entropy(np.float32(totals[0] / total), np.float32(totals[1] / total))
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
def numeric_candidate(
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
        branch_logs = mass_log(left) + mass_log(known - left)
        candidate[RATIO] = gain_ratio(gain, branch_logs, known, total)
        candidate[MIDPOINT] = midpoint if midpoint < xs[cut + 1] else xs[cut]


@step
def snapped(x: Floats, order: Ints, midpoint: float) -> float:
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
        if (x[row] - midpoint < TOLERANCE) & (x[row] - holder > TOLERANCE):
            holder = x[row]
    return holder
