"""The lender's choices, which turn a score into a PD, a grade and a decision."""

from dataclasses import dataclass

from lendwood.model.calibration import Calibration, anchor
from lendwood.model.grades import DEFAULT_SCALE, GradeScale
from lendwood.requests.modelling import PD_FLOOR, Choices
from lendwood.runtime.arrays import Floats
from lendwood.schema.truth import Truth
from lendwood.validation.decisions import cutoff_for


@dataclass(frozen=True, kw_only=True)
class Policy(Choices):
    scale: GradeScale = DEFAULT_SCALE  # `grades`, as read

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
