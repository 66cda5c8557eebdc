"""The master scale: a grade for each range of PD."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.wording.messages import LendwoodError

MOST_GRADES = 100


@dataclass(frozen=True)
class GradeScale:
    """Grades from best to worst. A PD takes the first grade with `pd <= upper_pd`."""

    names: tuple[str, ...]
    upper_pds: tuple[float, ...]  # rising, and the last is 1

    def __post_init__(self) -> None:
        if not 2 <= len(self.names) <= MOST_GRADES or len(self.names) != len(self.upper_pds):
            raise LendwoodError("model.grade_count", most=MOST_GRADES)
        named = {name for name in self.names if isinstance(name, str) and name}
        if len(named) < len(self.names):
            raise LendwoodError("model.grade_names")
        if not all(low < high for low, high in pairwise((0, *self.upper_pds))):
            raise LendwoodError("model.grade_order")
        if self.upper_pds[-1] != 1:
            raise LendwoodError("model.worst_grade", grade=self.names[-1], pd=self.upper_pds[-1])

    def positions(self, pd: Floats) -> Ints:
        """Each PD's grade, as a position in `names`."""
        return np.searchsorted(self.upper_pds[:-1], pd)


# Each grade about doubles the odds, so the scale serves a 0.5% portfolio and a 35% sample alike.
DEFAULT_SCALE = GradeScale(
    names=tuple(f"G{number}" for number in range(1, 13)),
    upper_pds=(0.001, 0.002, 0.004, 0.008, 0.015, 0.03, 0.06, 0.12, 0.2, 0.35, 0.6, 1.0),
)
