"""The one subspace loop: Random Subspace (Ho 1998)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lendwood.ensemble.ensemble import Combination, Ensemble, Leaves
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Ints
from lendwood.trees.forest import Forest, join
from lendwood.wording.messages import Message


class Member(NamedTuple):
    trees: Sequence[Forest]
    intercept: float


def subspace_size(columns: int, rate: float) -> int:
    return min(max(int(columns * rate + 0.5), 1), columns)


def draw_subspaces(columns: int, rate: float, count: int, rng: np.random.Generator) -> Ints:
    """A line of column numbers for each of `count` subspaces."""
    shuffled = rng.permuted(np.tile(np.arange(columns), (count, 1)), axis=1)
    return np.ascontiguousarray(shuffled[:, : subspace_size(columns, rate)])


def fit_members[Plan](fit: Callable[[Plan], Member], plans: Sequence[Plan]) -> list[Member]:
    """Every random draw is made beforehand, in `plans`, so threads cannot change the result."""
    return parallel.run(fit, plans, Message("runtime.progress.members"))


def assemble(
    members: Sequence[Member], leaves: Leaves, combination: Combination, smoothing: float = 0.0
) -> Ensemble:
    return Ensemble(
        forest=join([trees for member in members for trees in member.trees]),
        member_starts=np.cumsum([0, *(sum(map(len, m.trees)) for m in members)], dtype=np.int32),
        intercepts=np.array([member.intercept for member in members]),
        leaves=leaves,
        combination=combination,
        smoothing=smoothing,
    )
