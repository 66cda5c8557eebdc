"""Entropy and gain: exactly as J48 has them, and roughly, in vector code."""

import math
from typing import Any

import numpy as np

from lendwood.runtime.kernels import rough_step, step
from lendwood.trees.c45.nodes import TOLERANCE

ROUGH_UNIT = 2.0**-29  # rough entropies are integers, whose minimum compiles to vector code
NO_CUT = np.int32(2**31 - 1)
LANES = 32  # they are worked out in whole vectors of this length
GAIN, RATIO, MIDPOINT, CANDIDATE_FIELDS = range(4)  # of a column's best test


@step
def mass_log(weight: float) -> float:
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0


@step
def entropy_of(risky: float, non_risky: float) -> float:
    """Class entropy in bits, times the weight."""
    return mass_log(risky + non_risky) - mass_log(risky) - mass_log(non_risky)


@step
def gain_of(drop: float, known: float, total: float) -> float:
    return 0.0 if abs(drop * known / total) < TOLERANCE else drop / total


@step
def gain_ratio(gain: float, branch_logs: float, known: float, total: float) -> float:
    """The rows whose value is missing count as one more branch."""
    information = mass_log(total) - branch_logs - mass_log(total - known)
    return 0.0 if abs(information) < TOLERANCE else gain / (information / total)


@rough_step
def rough_entropy(risky: Any, non_risky: Any) -> Any:
    """`entropy_of` in single precision, within 3e-6 of the weight, with no call or branch."""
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
def rough_cut(risky: Any, non_risky: Any, all_risky: Any, all_non_risky: Any) -> Any:
    """The entropy of both sides of a cut, in rough units. The weights are shares of the node's."""
    right = rough_entropy(all_risky - risky, all_non_risky - non_risky)
    return np.int32((rough_entropy(risky, non_risky) + right) * np.float32(1 / ROUGH_UNIT))
