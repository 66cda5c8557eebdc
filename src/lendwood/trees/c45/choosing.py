"""The worth of a test on categories, and the choice among all the columns' tests."""

import math

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import step
from lendwood.trees.c45.entropy import GAIN, RATIO, entropy_of, gain_of, gain_ratio, mass_log
from lendwood.trees.c45.nodes import TOLERANCE


def category_slots(lines: Floats, counts: Ints) -> Ints:
    """Rows × columns: where each row's category starts in a tally of all those columns.

    Each category has a risky and a non-risky weight there, and a column ends with its blanks.
    """
    starts = np.cumsum(counts + 1) - counts - 1
    return np.ascontiguousarray(2 * (np.fmin(lines.T, counts) + starts), np.uint32)


@step
def tally_categories(slots: Ints, rows: Ints, weights: Floats, tally: Floats) -> None:
    """A row at a time, so that no addition waits for the one before it."""
    for slot in range(len(tally)):
        tally[slot] = 0
    for i in range(len(rows) if len(tally) else 0):
        row, weight, is_non_risky = rows[i], abs(weights[i]), np.uint32(weights[i] < 0)
        for column in range(slots.shape[1]):
            tally[slots[row, column] + is_non_risky] += weight


@step
def category_candidate(tally: Floats, total: float, min_weight: float, candidate: Floats) -> None:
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
        branch_log = mass_log(risky + non_risky)
        if risky and non_risky:
            after += branch_log - mass_log(risky) - mass_log(non_risky)
        branch_logs += branch_log
    known = all_risky + all_non_risky
    candidate[GAIN] = gain_of(entropy_of(all_risky, all_non_risky) - after, known, total)
    candidate[RATIO] = gain_ratio(candidate[GAIN], branch_logs, known, total)


@step
def best_candidate(candidates: Floats, in_mean: Ints) -> int:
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
