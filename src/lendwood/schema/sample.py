"""The rows that a method learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.truth import Truth


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(Truth):
    _BY_ROW = (*Truth._BY_ROW, "values")

    values: Floats  # rows × columns; NaN is missing; a category is its code, from 0
    category_counts: Ints  # for each column: how many categories it has, or 0 if it is numeric
    special: Mapping[int, tuple[float, ...]] = field(default_factory=dict)  # codes, by column
    column_order: Ints | None = None  # the order in which a method is to see the columns

    @property
    def truth(self) -> Truth:
        """Without the values, which makes `take` cheap."""
        return Truth(self.risky, self.weight, self.firms)

    @cached_property
    def rarer_weight(self) -> float:
        """The weight of the rarer class, which says how much there is to learn from."""
        return float(np.bincount(self.risky, self.weight, 2).min())

    def weighted(self, weight: Floats) -> Sample:
        return replace(self, weight=weight)

    def levelled(self) -> Sample:
        """The rows that have any weight, which now averages 1 in each class."""
        kept = self if self.weight.all() else self.take(self.weight > 0)
        return kept.weighted(kept.weight / kept.class_weights()[kept.risky.view(np.uint8)])

    def thinned(self, most: int, seed: int) -> tuple[Ints, Floats]:
        """About `most` rows, the rarer class kept first, and weights that make up for the rest."""
        used = self.weight > 0
        counts = np.bincount(self.risky[used], minlength=2).clip(1)
        chance = np.minimum(np.maximum(most / 2, most - counts[::-1]) / counts, 1)
        chances = chance[self.risky.view(np.uint8)]
        rows = np.flatnonzero(used & (np.random.default_rng(seed).random(len(self)) < chances))
        return rows, self.weight[rows] / chances[rows]
