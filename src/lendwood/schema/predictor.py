"""One input of a model: its kind, and what training saw of it."""

import math
import sys
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import cached_property

import numpy as np

from lendwood.runtime.arrays import Floats
from lendwood.schema.ratings import RATINGS, UNRATED, as_rating
from lendwood.schema.special import MOST_CODES, find_codes, sorted_sample
from lendwood.schema.texts import category_key, is_missing

KINDS = ("numeric", "ordered", "categorical")
UNSEEN = -1.0
_SAME_ANSWER = {"1": "true", "0": "false", "true": "1", "false": "0"}
_WIDEST_TAIL = 50  # in spans from the 10th to the 90th percentile


@dataclass(frozen=True)
class Predictor:
    name: str
    kind: str  # one of KINDS
    levels: tuple[str, ...] = ()  # a level's position is its code, or its rank on the scale
    typical: float = 0.0  # the median, or the code of the most common level
    usual_range: tuple[float, float] | None = None  # the 1st and 99th percentiles
    far_range: tuple[float, float] | None = None  # a number or rating outside this is doubtful
    special: tuple[float, ...] = ()  # codes, rising, which the last three fields leave out

    @property
    def code_texts(self) -> list[str]:
        return [f"{code:.15g}" for code in self.special]

    @property
    def is_rating(self) -> bool:
        """Whether its scale is of credit ratings, best first."""
        ranks = [RATINGS.index(r) if (r := as_rating(level)) else -1 for level in self.levels]
        return self.kind == "ordered" and min(ranks) >= 0 and ranks == sorted(ranks)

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
        codes = {category_key(level): code for level, code in self._exact_codes.items()}
        # One program writes a yes or no as TRUE, and the next as 1.
        is_yes_or_no = codes.keys() <= _SAME_ANSWER.keys()
        return {_SAME_ANSWER[key]: code for key, code in codes.items() if is_yes_or_no} | codes

    def summarising(self, values: Floats, declared: tuple[float, ...] | None = ()) -> Predictor:
        """With the facts of its training values. `declared` adds codes, or None allows none."""
        sample, special = sorted_sample(values), self.special
        if self.kind == "numeric" and declared is not None:
            found = find_codes(sample[~np.isin(sample, declared)])
            special = tuple(sorted({*declared, *found[: MOST_CODES - len(declared)]}))
            sample = sample[~np.isin(sample, special)]
        if not len(sample):
            return replace(self, special=special)
        shares = 0.01, 0.1, 0.5, 0.9, 0.99
        low, tenth, median, ninth, high = (
            float(sample[round(q * (len(sample) - 1))]) for q in shares
        )
        if self.kind == "categorical":
            median = float(np.bincount(sample.astype(int)).argmax())
        if self.kind != "numeric":
            seen = (0.0, float(np.nanmax(values))) if self.is_rating else None
            return replace(self, typical=median, far_range=seen)
        return replace(
            self,
            typical=_rounded(median, ROUND_HALF_EVEN),
            usual_range=(_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING)),
            far_range=far_range(low, tenth, ninth, high, has_zero=not sample.all()),
            special=special,
        )


def far_range(
    low: float, tenth: float, ninth: float, high: float, has_zero: bool = True
) -> tuple[float, float]:
    """From the 1st, 10th, 90th and 99th percentiles, so that a few wild values have no say.

    In a small sample those are the outer percentiles themselves, so the inner ones set a limit.
    """
    margin = (high - low) or max(abs(high), 1)
    reach = _WIDEST_TAIL * (ninth - tenth) or math.inf
    margin = min(margin, reach)
    least, most = max(low - margin, tenth - reach), min(high + margin, ninth + reach)
    if low >= 0:  # so a -9 or a 0 that stands for "none" cannot pass for an amount
        least = max(least, 0 if has_zero else low / 1000)
    return _rounded(least, ROUND_FLOOR), _rounded(most, ROUND_CEILING)


def _rounded(value: float, rounding: str) -> float:
    """To four digits, so that the model file gives away no firm's exact figure."""
    number = float(Context(prec=4, rounding=rounding).create_decimal(repr(value)))
    return max(-sys.float_info.max, min(number, sys.float_info.max))
