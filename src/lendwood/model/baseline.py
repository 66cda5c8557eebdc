"""A summary of the development sample, for `monitor` and `recalibrate`. It holds no firm's row.

It is kept by score, so that it can stand for a portfolio at any default rate and under any cut-off.
"""

from dataclasses import dataclass

import numpy as np

from lendwood.model.bands import Bands
from lendwood.model.calibration import Calibration, portfolio_weight
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.truth import Truth


@dataclass(frozen=True)
class Cells:
    """Narrow ranges of the method's score, rising, with the share of each class in each."""

    scores: tuple[float, ...]
    non_risky: tuple[float, ...]
    risky: tuple[float, ...]

    def rows(self, default_rate: float) -> tuple[Floats, Truth]:
        """The scores and outcomes of a portfolio at that rate: two weighted rows for each cell."""
        risky = np.repeat([False, True], len(self.scores))
        weight = portfolio_weight(risky, np.array(self.non_risky + self.risky), default_rate)
        return np.tile(self.scores, 2), Truth(risky, weight)


@dataclass(frozen=True)
class Profile:
    """A column's values."""

    bins: Bands
    shares: tuple[tuple[float, ...], ...]  # of the bins, in each band of `Baseline.unseen`'s cells
    shared_noise: float | None  # see validation/sharing.py; None if it was not measured
    blanks: tuple[float, ...]  # the least and the greatest share of them in one period
    fullest: float  # the greatest share of one period that lay in one bin

    def expected(self, weight: Floats, blanks: float) -> Floats:
        """The bins' shares in a population that gives those weights to `Cells.rows`.

        Its share of `blanks` stands if training's periods varied so, as a growth rate's first does.
        """
        bands = np.tile(band_of_cell(len(weight) // 2, len(self.shares)), 2)
        mixed = (np.bincount(bands, weight)[:, None] * self.shares).sum(axis=0)
        usual, known = mixed[-1] / mixed.sum(), mixed[:-1] + 1e-12 * (not mixed[:-1].any())
        blanks = np.clip(blanks, min(self.blanks[0], usual), max(self.blanks[1], usual))
        return np.append(known / known.sum() * (1 - blanks), blanks)


@dataclass(frozen=True)
class Baseline:
    firms: tuple[float, ...]  # how many independent ones were non-risky, and risky
    rates: tuple[float, ...]  # the sample's default rate, then any that the model was once set to
    columns: tuple[Profile, ...]
    # A model scores the firms that it learned from more boldly than others, so both are kept.
    unseen: Cells
    seen: Cells
    shared_noise: float | None  # of the score
    fitted: Calibration  # as last fitted to outcomes, before any anchoring
    fitted_defaults: float  # the independent ones that it was fitted to


def band_of_cell(cells: int, bands: int) -> Ints:
    return np.arange(cells) * bands // cells
