"""The model of correlated default: an economy factor, and a factor for each supply chain.

A firm defaults when its standard normal asset value falls below Φ⁻¹(PD). With Z the economy, F the
chain and ε the supplier's own luck, all independent and standard normal:

    core enterprise   √ρ Z + √(1 − ρ) F
    supplier          √ρ Z + √(1 − ρ) (√κ F + √(1 − κ) ε)

ρ is each firm's economy correlation and κ the chain correlation. The chain's factor is the core
enterprise's own fortune, and κ = 0 leaves the one-factor model of Vasicek.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.parallel import run

_SURE = 1e-15  # PDs of 0 and 1 are held this far inside, which keeps thresholds finite
_BLOCK = 32_768


@dataclass(frozen=True, eq=False)
class Obligors:
    """Firms that default when economy·Z + chain·F + own·ε < threshold."""

    threshold: Floats
    economy: Floats
    chain: Floats
    own: Floats

    def given(self, economy: Economy) -> Obligors:
        """The same firms in that economy, scaled so that their values are standard again."""
        spread = np.sqrt(np.maximum(1 - self.economy**2 * (1 - economy.variance), 1e-12))
        threshold = ((self.threshold - self.economy * economy.mean) / spread).clip(-30, 30)
        loading = self.economy * economy.variance**0.5
        return Obligors(threshold, loading / spread, self.chain / spread, self.own / spread)

    def correlation(self, other: Obligors) -> Floats:
        """With a firm of the same chain."""
        return self.economy * other.economy + self.chain * other.chain


@dataclass(frozen=True)
class Economy:
    """What is known of Z, where above 0 is good. By default, nothing."""

    mean: float = 0.0
    variance: float = 1.0


def obligors(pd: Floats, rho: Floats, chain_correlation: Floats | float) -> Obligors:
    return Obligors(
        threshold=ndtri(pd.clip(_SURE, 1 - _SURE)),
        economy=np.sqrt(rho),
        chain=np.sqrt((1 - rho) * chain_correlation),
        own=np.sqrt((1 - rho) * (1 - chain_correlation)),
    )


def over_years(pd: Floats, years: Floats | float) -> Floats:
    """From the PD of one year, or of any one span, at a constant hazard."""
    with np.errstate(divide="ignore"):
        return np.where(years == 1, pd, -np.expm1(np.log1p(-pd) * years))


def basel_correlation(pd: Floats) -> Floats:
    """The corporate asset correlation of Basel's CRE31: 24% at a PD of 0, falling to 12%."""
    weight = np.expm1(-50 * pd) / np.expm1(-50)
    return np.asarray(0.12 * weight + 0.24 * (1 - weight))


def default_given_other(threshold: Floats, other: Floats, correlation: Floats) -> Floats:
    """P(X < threshold | Y < other) for standard normals with a correlation of 0 or more.

    Plackett's integral over the correlation has only positive terms, so it keeps its relative
    precision at the tiny PDs of strong guarantors.
    """
    chances, is_close = np.empty_like(threshold), correlation > 0.8
    jobs = [
        (rows[start : start + _BLOCK], nodes)
        for rows, nodes in ((np.flatnonzero(~is_close), 20), (np.flatnonzero(is_close), 64))
        for start in range(0, len(rows), _BLOCK)
    ]

    def block(job: tuple[Ints, int]) -> None:
        rows, nodes = job
        chances[rows] = _integral(threshold[rows], other[rows], correlation[rows], nodes)

    run(block, jobs)
    return chances


def _integral(threshold: Floats, other: Floats, correlation: Floats, nodes: int) -> Floats:
    span = np.arcsin(correlation.clip(max=1))
    excess = np.zeros_like(threshold)
    for node, weight in zip(*np.polynomial.legendre.leggauss(nodes), strict=True):
        sine = np.sin(span * (node + 1) / 2)
        excess += weight * np.exp(-((threshold - other * sine) ** 2 / (1 - sine**2) + other**2) / 2)
    return np.asarray(np.minimum(ndtr(threshold) + excess * span / (4 * np.pi) / ndtr(other), 1))
