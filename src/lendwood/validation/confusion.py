"""Counts of right and wrong decisions, and the paper's figures from them."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.truth import as_count


@dataclass(frozen=True)
class WeightedFigures:
    """WEKA's class-weighted averages, which are what the paper's Table 2 prints."""

    tp_rate: float  # equals accuracy; Table 2's "Type II" is 1 less this
    fp_rate: float  # Table 2's "Type I"
    f_measure: float


@dataclass(frozen=True)
class Counts:
    """Rows by outcome and decision. With row weights these are sums of weights."""

    risky_caught: float
    risky_missed: float
    non_risky_passed: float
    non_risky_refused: float

    @classmethod
    def of(cls, risky: Bools, refused: Bools, weight: Floats) -> Counts:
        cells = (risky & refused, risky & ~refused, ~risky & ~refused, ~risky & refused)
        return cls(*(as_count(np.sum(weight * cell)) for cell in cells))

    @property
    def risky(self) -> float:
        return self.risky_caught + self.risky_missed

    @property
    def non_risky(self) -> float:
        return self.non_risky_passed + self.non_risky_refused

    @property
    def accuracy(self) -> float:
        return _share(self.risky_caught + self.non_risky_passed, self.risky + self.non_risky)

    @property
    def type_i_error(self) -> float:
        """The paper's Equation 2: the share of non-risky firms refused."""
        return _share(self.non_risky_refused, self.non_risky)

    @property
    def type_ii_error(self) -> float:
        """Equation 3: the share of risky firms passed."""
        return _share(self.risky_missed, self.risky)

    @property
    def f_measure(self) -> float:
        """Equation 4: the F-measure of the non-risky class."""
        return self._f_measure(self.non_risky_passed)

    @property
    def weighted(self) -> WeightedFigures:
        def average(of_risky: float, of_non_risky: float) -> float:
            total = self.risky * of_risky + self.non_risky * of_non_risky
            return _share(total, self.risky + self.non_risky)

        return WeightedFigures(
            tp_rate=self.accuracy,
            fp_rate=average(self.type_i_error, self.type_ii_error),
            f_measure=average(self._f_measure(self.risky_caught), self.f_measure),
        )

    def _f_measure(self, right: float) -> float:
        return _share(2 * right, 2 * right + self.risky_missed + self.non_risky_refused)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
