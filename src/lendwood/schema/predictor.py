"""One input of a model: its kind, and what training saw of it."""

import sys
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import cached_property

import numpy as np

from lendwood.runtime.arrays import Floats
from lendwood.schema.ratings import RATINGS, UNRATED, as_rating
from lendwood.schema.texts import category_key, is_missing

KINDS = ("numeric", "ordered", "categorical")
UNSEEN = -1.0
_SUMMARY_ROWS = 20_000


@dataclass(frozen=True)
class Predictor:
    name: str
    kind: str  # one of KINDS
    levels: tuple[str, ...] = ()  # a level's position is its code, or its rank on the scale
    had_blanks: bool = False
    typical: float = 0.0  # the median, or the code of the most common level
    usual_range: tuple[float, float] | None = None  # the 1st and 99th percentiles
    far_range: tuple[float, float] | None = None  # a number outside this is flagged

    def code(self, text: str) -> float:
        """The code of a cell: NaN if it is missing, UNSEEN if it is no level."""
        if text in self._exact_codes:
            return self._exact_codes[text]
        key = category_key(text)
        if key in self._loose_codes:
            return self._loose_codes[key]
        if self.levels == RATINGS and (rating := as_rating(text)):
            return self._exact_codes[rating]
        return np.nan if is_missing(text) or (self.levels == RATINGS and key in UNRATED) else UNSEEN

    @cached_property
    def _exact_codes(self) -> dict[str, float]:
        return {level: float(code) for code, level in enumerate(self.levels)}

    @cached_property
    def _loose_codes(self) -> dict[str, float]:
        return {category_key(level): code for level, code in self._exact_codes.items()}

    def summarising(self, values: Floats) -> "Predictor":
        """This predictor, with the facts of its training values."""
        least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if np.isnan(least):
            return replace(self, had_blanks=True)
        had_blanks = bool(np.isnan(values).any())
        known = values[~np.isnan(values)] if had_blanks else values
        sample = np.sort(known[:: -(-len(known) // _SUMMARY_ROWS)])
        low, median, high = (float(sample[round(q * (len(sample) - 1))]) for q in (0.01, 0.5, 0.99))
        if self.kind == "categorical":
            median = float(np.bincount(sample.astype(int)).argmax())
        if self.kind != "numeric":
            return replace(self, had_blanks=had_blanks, typical=median)
        margin = (high - low) or (most - least) or abs(most)
        return replace(
            self,
            had_blanks=had_blanks,
            typical=_rounded(median, ROUND_HALF_EVEN),
            usual_range=(_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING)),
            far_range=(
                _rounded(least - margin, ROUND_FLOOR),
                _rounded(most + margin, ROUND_CEILING),
            ),
        )


def _rounded(value: float, rounding: str) -> float:
    """To four digits, so that the model file gives away no firm's exact figure."""
    number = float(Context(prec=4, rounding=rounding).create_decimal(repr(value)))
    return max(-sys.float_info.max, min(number, sys.float_info.max))
