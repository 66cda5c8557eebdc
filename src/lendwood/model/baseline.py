"""Summaries of the training population, for `monitor`. They hold no firm."""

from dataclasses import dataclass

from lendwood.model.bands import Bands
from lendwood.runtime.arrays import Floats


@dataclass(frozen=True)
class Distribution:
    bins: Bands
    shares: tuple[float, ...]

    @classmethod
    def of(cls, bins: Bands, values: Floats, weight: Floats) -> "Distribution":
        return cls(bins, tuple(bins.shares(values, weight).round(9).tolist()))


@dataclass(frozen=True)
class Baseline:
    """Shares are those of a portfolio at the model's default rate."""

    firms: int  # the effective size of the sample
    columns: tuple[Distribution, ...]
    # A model scores the firms that it learned from more boldly than others, so both are kept.
    unseen_pd: Distribution
    seen_pd: Distribution
    grade_shares: tuple[float, ...]
    grade_auc: float  # out of fold
    grade_auc_error: float
