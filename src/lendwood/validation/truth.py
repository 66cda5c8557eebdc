"""What became of the rows that are being judged."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Truth:
    risky: Bools
    weight: Floats
    firms: Ints | None = None  # None makes each row a firm of its own

    def __len__(self) -> int:
        return len(self.risky)

    def take(self, rows: Ints | Bools) -> "Truth":
        firms = None if self.firms is None else self.firms[rows]
        return Truth(self.risky[rows], self.weight[rows], firms)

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


def count_firms(firms: Ints | None, rows: int) -> int:
    return rows if firms is None else len(np.unique(firms))
