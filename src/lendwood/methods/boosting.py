"""The one boosting loop: Real AdaBoost (Friedman, Hastie and Tibshirani 2000)."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.kernels import kernel
from lendwood.trees.forest import Forest


class Round(NamedTuple):
    tree: Forest
    cells: Ints  # the cell of each training row
    log_odds: Floats  # the tree's output in each cell: twice the paper's h


# A learner is given each row's weight, above zero for a risky row and below for the others.
Learner = Callable[[Floats], Round]


def prior_log_odds(risky: Bools, weight: Floats) -> float:
    """WEKA's first step, which leaves the two classes nearly balanced."""
    return math.log((weight[risky].sum() + 1) / (weight[~risky].sum() + 1))


def boost(learner: Learner, risky: Bools, weight: Floats, prior: float) -> Iterator[Round]:
    """Yield round after round. The weights that the learner sees keep the sum of `weight`."""
    total = float(weight.sum())
    signed_weight = np.where(risky, weight, -weight)
    cells, log_odds = np.zeros(len(weight), np.uint32), np.array([prior])
    while True:
        parallel.checkpoint()
        _reweigh(signed_weight, cells, log_odds, total)
        latest = learner(signed_weight)
        yield latest
        _, cells, log_odds = latest


@kernel
def _reweigh(signed_weight: Floats, cells: Ints, log_odds: Floats, total: float) -> None:
    """Multiply each weight by exp(-y h), then rescale them all to `total`."""
    factors = np.empty((len(log_odds), 2))
    for cell in range(len(log_odds)):
        factors[cell, 0] = math.exp(log_odds[cell] / 2)
        factors[cell, 1] = 1 / factors[cell, 0]
    new_total = 0.0
    for row in range(len(cells)):
        signed_weight[row] *= factors[cells[row], np.uint8(signed_weight[row] > 0)]
        new_total += abs(signed_weight[row])
    for row in range(len(cells)):
        signed_weight[row] *= total / new_total
