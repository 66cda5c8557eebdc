"""The one boosting loop: Real AdaBoost (Friedman, Hastie and Tibshirani 2000)."""

import math
from collections.abc import Callable

import numpy as np

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.kernels import kernel

# A learner is given each row's weight, above zero if it is risky and below if not, and their total.
# It returns a tree, each row's cell, and the log-odds in each cell (twice the paper's h).
type Learner[Tree] = Callable[[Floats, float], tuple[Tree, Ints, Floats]]


def prior_log_odds(risky: Bools, weight: Floats) -> float:
    """WEKA's first step, which leaves the two classes nearly balanced."""
    return math.log((weight[risky].sum() + 1) / (weight[~risky].sum() + 1))


class Booster[Tree]:
    """A row's weight is its own times its loss, exp(-y Σh).

    If `damped`, the loss u counts as u² / (1 + u²), as in Collins, Schapire and Singer (2002).
    The scores then estimate the same log-odds, but no mislabelled row can take over the sample.
    """

    def __init__(self, learner: Learner[Tree], risky: Bools, weight: Floats, damped: bool) -> None:
        self.prior = prior_log_odds(risky, weight)
        self._learner, self._risky, self._damped = learner, risky.view(np.uint8), damped
        self._own_weight = np.where(risky, weight, -weight)
        self._loss, self._weight = np.ones(len(weight)), np.empty(len(weight))
        self._add(np.zeros(len(weight), np.uint8), np.array([self.prior]))

    def next_round(self) -> tuple[Tree, Ints, Floats]:
        parallel.checkpoint()
        tree, cells, log_odds = self._learner(self._weight, self._total)
        self._add(cells, log_odds)
        return tree, cells, log_odds

    def log_odds(self, rows: Ints) -> Floats:
        """The scores so far. A row of weight zero is scored without being learned from."""
        return np.log(self._loss[rows]) * np.where(self._risky[rows], -2, 2)

    def _add(self, cells: Ints, log_odds: Floats) -> None:
        self._total = _reweigh(
            cells, log_odds, self._risky, self._damped, self._own_weight, self._loss, self._weight,
            np.empty((len(log_odds), 2)),
        )  # fmt: skip


@kernel
def _reweigh(
    cells: Ints, log_odds: Floats, risky: Ints, damped: bool, own_weight: Floats, loss: Floats,
    weight: Floats, factors: Floats,
) -> float:  # fmt: skip
    for cell in range(len(log_odds)):
        factors[cell, 0] = math.exp(log_odds[cell] / 2)
        factors[cell, 1] = 1 / factors[cell, 0]
    for row in range(len(cells)):
        loss[row] *= factors[cells[row], risky[row]]
    for row in range(len(cells)):  # apart, so that this is vector code
        # Held in range, so that weights stay finite however long separable data is boosted.
        u = loss[row] = min(max(loss[row], 1e-100), 1e100)
        weight[row] = own_weight[row] * (u * u / (1 + u * u) if damped else u)
    total = 0.0
    for row in range(len(cells)):
        total += abs(weight[row])
    return total
