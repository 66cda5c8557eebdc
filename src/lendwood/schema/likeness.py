"""Whether the rows that share a value are one firm's, or only of one sector or supply chain."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools, Floats, Ints

_FEWEST_VALUES, _FEWEST_BY_OUTCOME = 8, 20  # that recur
_FEWEST_RISKY = 6
_PAIRS_OF_A_VALUE, _PAIRS_FOR_FIGURES = 50, 1_000
_LEAST_DEVIATE = 4


@dataclass(frozen=True)
class Likeness:
    """Each likeness is 1 if rows with the same value agree, and 0 if they do as any others do."""

    outcome: float = 0.0
    figures: float = 0.0  # which three in four of the other predictors reach
    half_the_figures: float = 0.0
    once_a_period: bool = False  # where chance would often repeat a value within one
    rows: float = 1.0  # for each value that recurs

    @property
    def has_own_figures(self) -> bool:
        return self.once_a_period or self.figures >= 0.3

    @property
    def has_own_outcome(self) -> bool:
        """A sector moves the default rate, where a firm all but settles it."""
        least = 0.1 if self.half_the_figures >= 0.3 else 0.25 if self.rows <= 10 else 0.5
        return self.outcome >= least

    @property
    def strength(self) -> float:
        return self.outcome + self.figures + self.once_a_period


def likeness(
    codes: Ints,
    is_ordered: bool,
    others: Callable[[Ints], Ints],
    risky: Bools,
    periods: Ints | None,
    is_id: bool,
) -> Likeness:
    """`codes` has -1 for a blank, and `others` gives the ranks of some rows' other predictors.
    `is_id` says that the column is no category in any case.

    Rows with one amount are alike merely because the amount matters. So in an ordered column they
    are set against rows with the next value, which for an id is no more alike than any other.
    """
    counts = np.bincount(codes + 1)[1:]
    sizes = counts[counts > 1]
    if len(sizes) < _FEWEST_VALUES or 20 * (sizes - 1).sum() < len(codes):
        return Likeness()
    draws = np.random.default_rng(0)
    rows = draws.permutation(np.flatnonzero(np.append(counts > 1, False)[codes]))
    rows = rows[codes[rows].argsort(kind="stable")]
    value, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    place = np.arange(len(rows)) - starts[value]
    at = draws.permutation(np.flatnonzero((place > 0) & (place <= _PAIRS_OF_A_VALUE)))
    beside = np.where(value[at] > 0, value[at] - 1, 1)
    trios = rows[[at, at - 1, starts[beside] + draws.integers(sizes[beside])]]

    def alike(cells: np.ndarray) -> Floats:
        """From (a row, one with its value, one with the next) × trios × columns."""
        one, same, next_to = cells.astype(np.float32)
        spread = one.var(axis=0) + same.var(axis=0)
        apart = np.minimum(((one - next_to) ** 2).mean(axis=0), spread) if is_ordered else spread
        share = (apart - ((one - same) ** 2).mean(axis=0))[spread > 0] / spread[spread > 0]
        return np.where(share * math.sqrt(len(one)) >= _LEAST_DEVIATE, share, 0)

    rarer = np.bincount(risky[rows], minlength=2).min()
    has_outcomes = (is_id or len(sizes) >= _FEWEST_BY_OUTCOME) and rarer >= _FEWEST_RISKY
    figures = np.sort(alike(others(trios[:, :_PAIRS_FOR_FIGURES])))
    return Likeness(
        outcome=float(alike(risky[trios, None]).sum()) if has_outcomes else 0.0,
        figures=float(figures[len(figures) // 4]) if len(figures) >= 3 else 0.0,
        half_the_figures=float(figures[len(figures) // 2]) if len(figures) >= 3 else 0.0,
        once_a_period=periods is not None and _is_once_a_period(value, periods[rows]),
        rows=float(sizes.mean()),
    )


def _is_once_a_period(value: Ints, periods: Ints) -> bool:
    sizes, shares = np.bincount(value), np.bincount(periods) / len(periods)
    by_chance = sizes @ (sizes - 1) * (shares @ shares)
    together = np.unique(value * len(shares) + periods, return_counts=True)[1]
    return bool(by_chance >= 30 and together @ (together - 1) <= by_chance / 20)
