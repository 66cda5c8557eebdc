"""The columns that raise a firm's risk most, in words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from lendwood.model import glossary
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.schema import Predictor

MOST_REASONS = 4
REASON_COLUMNS = tuple(f"reason_{rank + 1}" for rank in range(MOST_REASONS))
NO_REASON = -1
_ROUNDING_NOISE = 1e-12
# language: (before the value, after it, a missing number, a missing category)
_WORDS = {
    "en": ("{} is ", " (typical: {})", "missing", "missing or new"),
    "zh": ("{}：", "（典型值：{}）", "缺失", "缺失或未见过"),
}


def strongest(contributions: Floats) -> Ints:
    """Each row's columns with the largest positive contributions, padded with `NO_REASON`."""
    left, rows = np.array(contributions, order="C"), np.arange(len(contributions))
    columns = np.empty((len(rows), MOST_REASONS), np.intp)
    for rank in range(MOST_REASONS):
        best = left.argmax(axis=1)
        columns[:, rank] = np.where(left[rows, best] > _ROUNDING_NOISE, best, NO_REASON)
        left[rows, best] = 0
    return columns


class Wording:
    """The parts of a model's sentences, from which any number are put together at once."""

    def __init__(self, predictors: Sequence[Predictor], lang: str) -> None:
        before, after, no_number, no_category = _WORDS[lang]
        # The words for a column's values: one for a missing value, then one for each level.
        words = [[no_category, *p.levels] if p.levels else [no_number] for p in predictors]
        self._words = pl.Series([word for column in words for word in column])
        self._first_word = np.array([0, *accumulate(map(len, words))])
        self._has_levels = np.array([bool(p.levels) for p in predictors])
        typical = np.array([p.typical for p in predictors], float)
        usual = pl.select(self._spelled(np.arange(len(predictors)), typical)).to_series()
        self._before = pl.Series([before.format(glossary.label(p.name, lang)) for p in predictors])
        self._after = pl.Series([after.format(text) for text in usual])

    def sentences(self, values: Floats, columns: Ints) -> pl.Series:
        """A sentence for each cell of `columns`, a rank after another; null for `NO_REASON`."""
        cells = np.take_along_axis(values, columns, axis=1).ravel("F")
        column = columns.ravel("F")
        shown = np.maximum(column, 0)
        cells[column == NO_REASON] = np.nan
        parts = self._before.gather(shown), self._spelled(shown, cells), self._after.gather(shown)
        given = pl.Series(column != NO_REASON)
        return pl.select(pl.when(given).then(pl.concat_str(parts))).to_series()

    def _spelled(self, column: Ints, cells: Floats) -> pl.Expr:
        missing, has_levels = np.isnan(cells), self._has_levels[column]
        level = np.where(has_levels & ~missing, cells + 1, 0).astype(np.intp)
        word = self._words.gather(self._first_word[column] + level)
        number = pl.lit(pl.Series(cells))
        rounded = (
            pl.when(number.abs() >= 1000).then(number.round()).otherwise(number.round_sig_figs(4))
        )
        digits = rounded.cast(pl.String).str.strip_suffix(".0")
        return pl.when(pl.Series(missing | has_levels)).then(word).otherwise(digits)
