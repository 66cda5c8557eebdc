"""From a method's log-odds to a probability of default."""

from dataclasses import dataclass, replace

import numpy as np

from lendwood.ensemble.ensemble import logistic, logit
from lendwood.methods.logistic import fit_logistic
from lendwood.requests.modelling import PD_FLOOR
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.truth import Truth

# A slope stays positive, so the PD keeps the method's order and its monotone constraints.
_LEAST_SLOPE = 1e-3
_MOST_STEPS = 1000


@dataclass(frozen=True)
class Calibration:
    """`pd = max(floor, logistic(slope * log_odds + intercept))`."""

    slope: float
    intercept: float
    default_rate: float  # of the population that the PD is meant for
    anchored: bool = False  # whether that rate is the user's, and not the sample's
    floor: float = PD_FLOOR

    def log_odds(self, scores: Floats) -> Floats:
        """The PD's log-odds before the floor."""
        return self.slope * scores + self.intercept

    def pd(self, scores: Floats) -> Floats:
        return np.maximum(logistic(self.log_odds(scores)), self.floor)


def calibrate(scores: Floats, risky: Bools, weight: Floats) -> Calibration:
    """Fit the map to out-of-fold scores by Platt's method (1999)."""
    weight = weight / Truth(risky, weight).class_weights().min()
    # Targets just short of 0 and 1 keep the slope finite on separable scores.
    non_risky_rows, risky_rows = np.bincount(risky, weight, 2)
    target = np.where(risky, (risky_rows + 1) / (risky_rows + 2), 1 / (non_risky_rows + 2))
    centre = float(np.average(scores, weights=weight))
    line, rising = (scores - centre)[None], np.ones(1, int)
    level, (slope,) = fit_logistic(line, target, weight, 1e-9, rising, steps=_MOST_STEPS)
    rate = float(np.average(risky, weights=weight))
    if slope < _LEAST_SLOPE:
        slope, level = _LEAST_SLOPE, logit(float(np.average(target, weights=weight)))
    return Calibration(float(slope), float(level - slope * centre), rate)


def anchor(
    calibration: Calibration, scores: Floats, risky: Bools, weight: Floats, default_rate: float
) -> Calibration:
    """Shift the map so that its mean PD is `default_rate` on a portfolio with that rate.

    The portfolio is the sample with its two classes reweighted. Matching the mean on the sample
    as it stands would understate risk, because a sample rich in risky firms should score high.
    """
    weight = portfolio_weight(risky, weight, default_rate)
    return replace(relevel(calibration, scores, weight, default_rate), anchored=True)


def relevel(calibration: Calibration, scores: Floats, weight: Floats, rate: float) -> Calibration:
    """The same slope, at the level where the mean PD is `rate`."""
    low, high = calibration.intercept - 40, calibration.intercept + 40
    for _ in range(48):
        calibration = replace(calibration, intercept=(low + high) / 2)
        if np.average(calibration.pd(scores), weights=weight) < rate:
            low = calibration.intercept
        else:
            high = calibration.intercept
    return replace(calibration, default_rate=rate, anchored=False)


def portfolio_weight(risky: Bools, weight: Floats, default_rate: float) -> Floats:
    """Weights that add up to 1, of which the risky rows hold `default_rate`."""
    scales = default_rate / weight[risky].sum(), (1 - default_rate) / weight[~risky].sum()
    return np.asarray(weight * np.where(risky, *scales))
