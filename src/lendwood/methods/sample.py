"""The rows that a method learns from."""

from dataclasses import dataclass, replace

from lendwood.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Sample:
    values: Floats  # rows × columns; NaN is missing; a category is its code, from 0
    category_counts: Ints  # for each column: how many categories it has, or 0 if it is numeric
    risky: Bools
    weight: Floats
    groups: Ints | None = None  # each row's firm: no inner split parts a firm

    def __len__(self) -> int:
        return len(self.risky)

    def take(self, rows: Ints | Bools) -> "Sample":
        return replace(
            self,
            values=self.values[rows],
            risky=self.risky[rows],
            weight=self.weight[rows],
            groups=None if self.groups is None else self.groups[rows],
        )
