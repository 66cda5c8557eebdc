"""The one logistic regression, with a ridge penalty and sign constraints, by coordinate descent.

It calls no linear algebra library, whose sums can change with the number of threads.
"""

import math

import numpy as np

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.kernels import kernel

NEWTON_STEPS, SWEEPS = 10, 5
SETTLED = 1e-11  # a step of the scores, in log-odds


def fit_logistic(
    lines: Floats,
    outcome: Bools | Floats,
    weight: Floats,
    penalty: float,
    signs: Ints,
    prior: Floats | None = None,
    steps: int = NEWTON_STEPS,
) -> tuple[float, Floats]:
    """The intercept, and a slope for each line, drawn towards `prior` (else zero).

    A slope whose sign is given as 1 or -1 has that sign or is zero. An outcome may lie between 0
    and 1. The descent ends after `steps`, or sooner once no score moves.
    """
    prior = np.zeros(len(lines)) if prior is None else prior
    lines = np.ascontiguousarray(lines, np.float64)
    outcome = outcome.astype(np.float64)
    share = ((weight * outcome)[outcome > 0].sum() + 0.5) / (weight.sum() + 1)
    slopes = np.zeros(len(lines))
    intercept = _descend(
        lines, outcome, weight, float(penalty), signs.astype(np.int64), prior,
        math.log(share / (1 - share)), slopes, steps,
        np.empty((3, len(outcome))), np.empty((2, len(lines))),
    )  # fmt: skip
    return intercept, slopes


@kernel
def _descend(
    lines: Floats, outcome: Floats, weight: Floats, penalty: float, signs: Ints, prior: Floats,
    intercept: float, slopes: Floats, steps: int, by_row: Floats, by_line: Floats,
) -> float:  # fmt: skip
    rows = len(outcome)
    score, residual, curvature = by_row[0], by_row[1], by_row[2]
    means, spreads = by_line[0], by_line[1]
    for row in range(rows):
        score[row] = intercept
    for _ in range(steps):
        mass = drift = 0.0
        for row in range(rows):
            p = 1 / (1 + math.exp(-score[row]))
            # Overstating the curvature of a badly missed row keeps a step from overshooting.
            curvature[row] = weight[row] * max(p * (1 - p), abs(outcome[row] - p) / 4, 1e-12)
            residual[row] = weight[row] * (outcome[row] - p)
            mass += curvature[row]
            drift += residual[row]
        intercept += drift / mass
        moved = drift * drift / mass
        for row in range(rows):
            score[row] += drift / mass
            residual[row] -= curvature[row] * drift / mass
        # Each line is centred, which keeps the intercept at its best while the slope moves.
        for j in range(len(lines)):
            first = second = 0.0
            for row in range(rows):
                first += curvature[row] * lines[j, row]
                second += curvature[row] * lines[j, row] * lines[j, row]
            means[j], spreads[j] = first / mass, second - first * first / mass
        for visit in range(SWEEPS * len(lines) if len(lines) > 1 else len(lines)):
            j = visit % len(lines)
            x, pull = lines[j], penalty * (prior[j] - slopes[j])
            for row in range(rows):
                pull += residual[row] * x[row]
            change = pull / (spreads[j] + penalty)
            if signs[j] * (slopes[j] + change) < 0:
                change = -slopes[j]
            slopes[j] += change
            moved += change * change * spreads[j]
            mean = means[j]
            intercept -= change * mean
            for row in range(rows if change else 0):
                score[row] += change * (x[row] - mean)
                residual[row] -= change * (x[row] - mean) * curvature[row]
        if moved < SETTLED**2 * mass:
            break
    return intercept
