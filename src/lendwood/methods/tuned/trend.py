"""The smoothest member: logistic regression on ranks, stored as one step function a column."""

from typing import Any

import numpy as np

from lendwood.methods.logistic import fit_logistic
from lendwood.methods.subspaces import Member
from lendwood.schema.sample import Sample
from lendwood.trees.binned.grower import BinnedColumns
from lendwood.trees.binned.growing import RISKIER_SIDE
from lendwood.trees.binned.nodes import step_trees, to_forest

PRIOR_SHARE = 0.2
STEPS = 16
PENALTY = 1.0
ROWS_PER_RARE_ROW, MOST_ROWS = 12, 20_000


class Trend:
    def __init__(self, sample: Sample, data: BinnedColumns, seed: int) -> None:
        most = int(np.clip(ROWS_PER_RARE_ROW * sample.rarer_weight, 2_000, MOST_ROWS))
        rows, self._weight = sample.thinned(most, seed)
        self._data, self._bins = data, data.bins[:, rows]
        # Each bin's step, and its rank from -1/2 to 1/2. Blanks and each code have a step apart.
        codes = data.code_bins[:, None]
        bin_counts = np.isfinite(data.edges).sum(axis=1, keepdims=True) + 1 - codes
        step_counts = np.minimum(bin_counts, STEPS)
        bins = np.minimum(np.arange(data.edges.shape[1]) - codes, bin_counts)
        steps = np.where(bins > 0, (bins - 1) * step_counts // bin_counts + 1, bins)
        self._steps, ranks = steps + codes, (steps - 1) / np.maximum(step_counts - 1, 1) - 0.5
        ranks[(steps <= 0) & (self._steps > 0)] = 0
        ranks[:, 0] = np.take_along_axis(ranks, data.stand_ins[:, None], axis=1)[:, 0]

        is_apart = steps <= 0
        is_apart[:, 0] = self._bins.min(axis=1) == 0
        columns, apart = is_apart.nonzero()
        marks = 0.5 * (self._bins[columns] == apart[:, None])
        lines = np.vstack([np.take_along_axis(ranks, self._bins, 1), marks])
        signs = np.append(data.directions, np.zeros(len(apart), int))
        self._intercept, slopes = fit_logistic(
            lines, sample.risky[rows], self._weight, PENALTY, signs
        )
        self._values = ranks * slopes[: len(ranks), None]
        self._values[columns, apart] += 0.5 * slopes[len(ranks) :]
        filled = data.stand_ins == RISKIER_SIDE
        self._values[filled, 0] = self._values[filled, 1:].max(axis=1)

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        scores = np.full(len(rows), self._intercept)
        for values, bins in zip(self._values, self._data.bins, strict=True):
            scores += values[bins[rows]]
        return scores

    def member(self) -> Member:
        trees, intercept = [], self._intercept
        for column, (steps, values) in enumerate(zip(self._steps, self._values, strict=True)):
            if np.ptp(values) < 1e-9:
                intercept += values[0]
                continue
            firsts = np.unique(steps, return_index=True)[1]
            covers: Any = np.bincount(steps[self._bins[column]], self._weight, len(firsts))
            trees += step_trees(column, (firsts[2:] - 1).tolist(), values[firsts], covers)
        return Member([to_forest(trees, self._data.edges)], intercept)
