"""The lender's choices, which turn a score into a PD, a grade and a decision."""

import math
from dataclasses import dataclass
from numbers import Integral

from lendwood.model.calibration import PD_FLOOR, Calibration, anchor
from lendwood.model.grades import DEFAULT_SCALE, GradeScale
from lendwood.runtime.arrays import Floats
from lendwood.schema.truth import Truth
from lendwood.validation.decisions import cutoff_for
from lendwood.wording.errors import LendwoodError

LONGEST_HORIZON = 600


@dataclass(frozen=True)
class Policy:
    default_rate: float | None = None
    cutoff: float | None = None
    cost_ratio: float | None = None
    grades: GradeScale = DEFAULT_SCALE
    horizon: int = 12

    def __post_init__(self) -> None:
        if self.cutoff is not None and self.cost_ratio is not None:
            raise LendwoodError("Give --cutoff or --cost-ratio, not both: each sets the cut-off.")
        for option, rate in (("--default-rate", self.default_rate), ("--cutoff", self.cutoff)):
            if rate is not None and not PD_FLOOR < rate < 1:
                raise LendwoodError(
                    f"{option} must be above the PD floor of {PD_FLOOR} and below 1, not {rate:g}. "
                    "Write 2% as 0.02."
                )
        highest = math.floor(1 / PD_FLOOR - 1)
        if self.cost_ratio is not None and not 1e-6 <= self.cost_ratio < highest:
            raise LendwoodError(
                f"--cost-ratio must be above 0 and below {highest}, not {self.cost_ratio:g}."
            )
        if not isinstance(self.horizon, Integral) or not 0 <= self.horizon <= LONGEST_HORIZON:
            raise LendwoodError(
                f"--horizon must be 0 to {LONGEST_HORIZON} whole months, not {self.horizon}."
            )

    def anchored(self, calibration: Calibration, scores: Floats, truth: Truth) -> Calibration:
        if self.default_rate is None:
            return calibration
        return anchor(calibration, scores, truth.risky, truth.weight, self.default_rate)

    def cutoff_at(self, default_rate: float) -> float:
        """By default, refuse the firms that are riskier than the portfolio's average.

        That counts the two classes' error rates alike, so it works at any default rate.
        """
        if self.cutoff is not None:
            return float(self.cutoff)
        if self.cost_ratio is not None:
            return cutoff_for(self.cost_ratio)
        return max(default_rate, 2 * PD_FLOOR)
