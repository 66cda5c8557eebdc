"""A column's values in a few bins, for drift and for the shape of its effect."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.validation.stability import MISSING, OTHER

RANGES = 10
MOST_CATEGORIES = 20


@dataclass(frozen=True)
class Bands:
    """A bin for each mark, one for the other values, and last one for missing values.

    A mark is a category's code, or else the top of a range, which includes it.
    """

    marks: tuple[float, ...]  # rising
    categorical: bool = False

    @classmethod
    def of(cls, values: Floats, categorical: bool = False, codes: Sequence[float] = ()) -> Bands:
        """The commonest categories, or about tenths. A value that fills a tenth has its own bin."""
        known = values[~np.isnan(values)]
        if not len(known):
            return cls((), categorical)
        if categorical:
            levels, rows = np.unique(known, return_counts=True)
            commonest = np.argsort(-rows, kind="stable")[:MOST_CATEGORIES]
            return cls(tuple(np.sort(levels[commonest]).tolist()), True)
        different, rows = np.unique(known, return_counts=True)
        is_apart = (rows * RANGES >= len(known)) | np.isin(different, codes)
        rest = np.repeat(different[~is_apart], rows[~is_apart])
        # However few the other values are, they get enough ranges to show a move among them.
        ranges = max(round(RANGES * len(rest) / len(known)), min(4, len(rest) // 8), 1)
        marks = [*different[is_apart], *different[:-1][is_apart[1:]]]
        marks += list(rest[np.arange(1, ranges) * (len(rest) - 1) // ranges])
        return cls(_rounded(np.unique(marks), different[is_apart]))

    @classmethod
    def at(cls, marks: Floats) -> Bands:
        return cls(_rounded(marks, np.empty(0)))

    def __len__(self) -> int:
        return len(self.marks) + 2

    def positions(self, values: Floats) -> Ints:
        place = np.searchsorted(self.marks, values)
        if self.categorical:
            place[np.append(self.marks, np.nan)[place] != values] = len(self.marks)
        place[np.isnan(values)] = len(self.marks) + 1
        return place

    def shares(self, values: Floats, weight: Floats) -> Floats:
        return np.asarray(np.bincount(self.positions(values), weight, len(self)) / weight.sum())

    def labels(self, levels: Sequence[str] = ()) -> list[str]:
        """`levels` names the codes of a categorical or ordered column."""
        marks = [levels[int(mark)] if levels else f"{mark:.12g}" for mark in self.marks]
        if self.categorical or not marks:
            return [*marks, OTHER, MISSING]
        if not levels:
            inner = [f"({low}, {high}]" for low, high in pairwise(marks)]
            return [f"≤ {marks[0]}", *inner, f"> {marks[-1]}", MISSING]
        stops = [0, *(int(mark) + 1 for mark in self.marks), len(levels)]
        runs = [levels[start:stop] or [OTHER] for start, stop in pairwise(stops)]
        return [*(run[0] if len(run) == 1 else f"{run[0]} … {run[-1]}" for run in runs), MISSING]


def _rounded(marks: Floats, exact: Floats) -> tuple[float, ...]:
    """With the fewest digits that keep them apart, so that a mark is no one firm's figure."""
    for digits in range(3, 18):
        rounded = [float(mark) if mark in exact else _significant(mark, digits) for mark in marks]
        if all(low < high for low, high in pairwise(rounded)):
            break
    return tuple(rounded)


def _significant(value: float, digits: int) -> float:
    """Whole numbers under 10,000, such as years and ranks, stay as they are."""
    rounded = float(f"{value:.{digits}g}")
    return float(value) if np.isinf(rounded) or (abs(value) < 1e4 and value % 1 == 0) else rounded
