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
    def count(self) -> float:
        return as_count(self.weight.sum())

    @property
    def risky_count(self) -> float:
        return as_count(self.weight[self.risky].sum())

    @property
    def risky_rate(self) -> float:
        return self.mean(self.risky)

    def mean(self, values: Floats | Bools) -> float:
        return float(np.average(values, weights=self.weight))

    @property
    def independent_firms(self) -> float:
        """Kish's effective number, since a firm's rows are near copies of each other."""
        by_firm = np.bincount(self.firm_codes(), self.weight)
        return float(by_firm.sum() ** 2 / np.sum(by_firm**2)) if by_firm.any() else 0.0

    @property
    def row_worth(self) -> float:
        """The independent rows that a unit of weight is worth, for tests that count defaults."""
        spread = self.weight * (self.risky - np.clip(self.risky_rate, 1e-9, 1 - 1e-9)) ** 2
        return float(spread.sum() / np.sum(spread * self.weight))

    def class_weights(self) -> Floats:
        """The mean weight of the non-risky rows that have any, and that of the risky ones."""
        rows = np.bincount(self.risky[self.weight > 0], minlength=2)
        return np.where(rows, np.bincount(self.risky, self.weight, 2) / rows.clip(1), 1)

    def firm_codes(self) -> Ints:
        """Each row's firm, numbered from 0 without gaps."""
        if self.firms is None:
            return np.arange(len(self))
        return np.unique(self.firms, return_inverse=True)[1]


def as_count(weight: float) -> float:
    """A row counts as many times as its weight. A whole count is an int, as JSON should show it."""
    return round(weight) if abs(weight - round(weight)) < 1e-6 else float(weight)


def check_total(weight: Floats, needed: float) -> None:
    """A weight counts as that many rows, and a split needs a few rows on each side."""
    if (total := float(weight.sum())) < needed:
        raise LendwoodError("schema.light_weights", total=total, factor=len(weight) / total)
