"""The challenger that validators know: monotone weight-of-evidence bins, logistic regression.

Each column becomes one tree, so the scorecard is saved, explained and exported like any model.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.methods.binning import bin_sample
from lendwood.methods.logistic import fit_logistic
from lendwood.methods.settings import Settings
from lendwood.methods.subspaces import Member, assemble
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.sample import Sample
from lendwood.trees.binned.grower import BinnedColumns
from lendwood.trees.binned.growing import RISKIER_SIDE
from lendwood.trees.binned.nodes import step_tree, to_forest

FINE_BINS = 24
LEAST_CHI_SQUARE = 1.0  # neighbours that differ by less are merged
PRIOR_ROWS = 1.0  # of the rarer class, added to each bin at the overall rate
PENALTY = 8.0
MOST_ROWS = 100_000


class _Steps(NamedTuple):
    cuts: list[int]  # the last fine bin of each step but the last
    step_of_bin: Ints  # step 0 is the missing values
    evidence: Floats  # each step's log-odds against the overall odds
    covers: Floats


def fit_scorecard(sample: Sample, settings: Settings) -> Ensemble:
    data, features = bin_sample(sample, settings, bin_count=FINE_BINS)
    rising = np.where(sample.category_counts > 0, 1, data.directions)
    columns = [_monotone_steps(sample, data, j, rising[j]) for j in range(len(data.bins))]

    rows, weight = sample.thinned(MOST_ROWS, settings.seed)
    lines = np.array(
        [s.evidence[s.step_of_bin][bins[rows]] for s, bins in zip(columns, data.bins, strict=True)]
    )
    # No slope is negative, so a riskier bin never earns more points.
    signs = np.ones(len(lines), int)
    intercept, slopes = fit_logistic(lines, sample.risky[rows], weight, PENALTY, signs)
    trees = [
        step_tree(column, steps.cuts, slope * steps.evidence, steps.covers)
        for column, (steps, slope) in enumerate(zip(columns, slopes, strict=True))
        if slope * np.ptp(steps.evidence) > 1e-9
    ]
    member = Member([to_forest(trees, data.edges)], intercept)
    return replace(assemble([member], "log-odds", "sum"), features=features)


def _monotone_steps(sample: Sample, data: BinnedColumns, column: int, direction: int) -> _Steps:
    slots, first = data.edges.shape[1], 1 + data.code_bins[column]  # the first bin of amounts
    tally: Any = np.bincount(
        2 * data.bins[column] + sample.risky, sample.weight, 2 * slots
    ).reshape(-1, 2)
    overall = tally.sum(axis=0) + 0.5

    def steps_for(sign: int) -> _Steps:
        cuts = [*range(1, first), *_merge_bins(tally, first, sign)]
        step_of_bin = np.searchsorted([0, *cuts], np.arange(slots))
        classes = np.add.reduceat(tally, [0, 1, *(cut + 1 for cut in cuts)])
        shares = (classes + PRIOR_ROWS * overall / overall.min()) / overall
        evidence = np.log(shares[:, 1] / shares[:, 0])
        # Smoothing can swap two steps.
        evidence[first:] = sign * np.maximum.accumulate(sign * evidence[first:])
        if data.stand_ins[column] == RISKIER_SIDE:
            evidence[0] = evidence[1:].max()
        return _Steps(cuts, step_of_bin, evidence, classes.sum(axis=1))

    def information_value(steps: _Steps) -> float:
        gap = tally[:, 1] / overall[1] - tally[:, 0] / overall[0]
        return float((gap * steps.evidence[steps.step_of_bin]).sum())

    return max(map(steps_for, [direction] if direction else [1, -1]), key=information_value)


def _merge_bins(tally: Floats, first: int, sign: int) -> list[int]:
    """Merge the two most alike neighbours until each step of risk is clear and goes one way."""
    ends = [b for b in range(first, len(tally)) if tally[b].any()]
    groups: list[list[float]] = tally[ends].tolist()

    def step_up(place: int) -> float:
        (a, b), (c, d) = groups[place], groups[place + 1]
        cross, spread = sign * (a * d - b * c), (a + b) * (c + d) * (a + c) * (b + d)
        return cross * abs(cross) * (a + b + c + d) / spread if spread else 0.0

    while len(groups) > 1:
        weakest = min(range(len(groups) - 1), key=step_up)
        if step_up(weakest) >= LEAST_CHI_SQUARE:
            break
        (a, b), (c, d) = groups[weakest], groups.pop(weakest + 1)
        groups[weakest] = [a + c, b + d]
        del ends[weakest]
    return ends[:-1]
