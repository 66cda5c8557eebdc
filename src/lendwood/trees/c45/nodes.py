"""A C4.5 tree while it is grown and pruned.

The kernels carry a row's class in the sign of its weight: above zero if risky, else below.
"""

import math
from typing import Any

import numpy as np

from lendwood.runtime.kernels import step

TOLERANCE = 1e-6  # WEKA counts two numbers as equal when they differ by less
NO_ROOM = -1  # a kernel's answer when a work array is too short

NODE = np.dtype(
    [
        ("column", np.int32),
        ("first_child", np.int32),
        ("child_count", np.int32),  # 0 at a leaf
        ("opened_at", np.int32),  # how many nodes pruning had opened when it last opened this
        ("threshold", np.float64),  # NaN for a category test
        ("share", np.float64),
        ("risky", np.float64),
        ("non_risky", np.float64),
        ("errors", np.float64),  # of the leaves below: counted when collapsing, then estimated
        # What the node would hold if the rows now being sent down were to stay.
        ("sent_share", np.float64),
        ("sent_risky", np.float64),
        ("sent_non_risky", np.float64),
    ],
    align=True,
)


@step
def branch_of(value: float, threshold: float, branches: int) -> int:
    """A missing value takes the one after the last."""
    taken = value if math.isnan(threshold) else 1.0 * (value - threshold >= TOLERANCE)
    return int(float(branches) if math.isnan(value) else taken)


@step
def may_split(node: Any, min_weight: float) -> bool:
    total = node.risky + node.non_risky
    majority = node.non_risky if node.non_risky - node.risky > TOLERANCE else node.risky
    return bool(2 * min_weight - total <= TOLERANCE <= total - majority)
