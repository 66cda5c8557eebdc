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

from lendwood.runtime.arrays import Floats

_SURE = 1e-15  # PDs of 0 and 1 are held this far inside, which keeps thresholds finite


@dataclass(frozen=True, eq=False)
class Obligors:
    """Firms that default when economy·Z + chain·F + own·ε < threshold."""

    threshold: Floats
    economy: Floats
    chain: Floats
    own: Floats


def obligors(pd: Floats, economy_correlation: float | None, chain_correlation: Floats) -> Obligors:
    rho = basel_correlation(pd)
    if economy_correlation is not None:
        rho = np.full_like(pd, economy_correlation)
    return Obligors(
        threshold=ndtri(pd.clip(_SURE, 1 - _SURE)),
        economy=np.sqrt(rho),
        chain=np.sqrt((1 - rho) * chain_correlation),
        own=np.sqrt((1 - rho) * (1 - chain_correlation)),
    )


def basel_correlation(pd: Floats) -> Floats:
    """The corporate asset correlation of Basel's CRE31: 24% at a PD of 0, falling to 12%."""
    weight = np.expm1(-50 * pd) / np.expm1(-50)
    return np.asarray(0.12 * weight + 0.24 * (1 - weight))


def default_given_other(threshold: Floats, other: Floats, correlation: Floats) -> Floats:
    """P(X < threshold | Y < other) for standard normals with a correlation of 0 or more.

    Plackett's integral over the correlation has only positive terms, so it keeps its relative
    precision at the tiny PDs of strong guarantors.
    """
    span = np.arcsin(correlation.clip(max=1))
    excess = np.zeros_like(threshold)
    for node, weight in zip(*np.polynomial.legendre.leggauss(64), strict=True):
        angle = span * (node + 1) / 2
        gap = (threshold - other * np.sin(angle)) / np.cos(angle)
        excess += weight * np.exp(-(gap**2 + other**2) / 2)
    return np.asarray(np.minimum(ndtr(threshold) + excess * span / (4 * np.pi) / ndtr(other), 1))
