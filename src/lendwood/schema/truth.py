"""What became of some rows, how much each counts, and whose it is."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.wording.messages import LendwoodError


@dataclass(frozen=True, eq=False)
class Truth:
    _BY_ROW: ClassVar[tuple[str, ...]] = ("risky", "weight", "firms")

    risky: Bools
    weight: Floats
    firms: Ints | None = None  # None makes each row a firm of its own

    def __len__(self) -> int:
        return len(self.risky)

    def take(self, rows: Ints | Bools) -> Self:
        arrays = {name: getattr(self, name) for name in self._BY_ROW}
        return replace(self, **{name: a[rows] for name, a in arrays.items() if a is not None})

    @property
    def firm_count(self) -> int:
        return len(self) if self.firms is None else len(np.unique(self.firms))

    @property
    def firms_repeat(self) -> bool:
        return self.firm_count < len(self)

    @property
    def has_both_classes(self) -> bool:
        return bool(self.weight[self.risky].any() and self.weight[~self.risky].any())

    @property
    def risky_rate(self) -> float:
        return self.mean(self.risky)

    def mean(self, values: Floats | Bools) -> float:
        return float(np.average(values, weights=self.weight))

    def counting_weight(self) -> Floats:
        """Weights that add up to Kish's effective sample size, for tests that count rows."""
        return self.weight * float(self.weight.sum() / np.sum(self.weight**2))

    def firm_codes(self) -> Ints:
        """Each row's firm, numbered from 0 without gaps."""
        if self.firms is None:
            return np.arange(len(self))
        return np.unique(self.firms, return_inverse=True)[1]


def check_total(weight: Floats, needed: float) -> None:
    """A weight counts as that many rows, and a split needs a few rows on each side."""
    if (total := float(weight.sum())) < needed:
        raise LendwoodError("schema.light_weights", total=total, factor=len(weight) / total)
