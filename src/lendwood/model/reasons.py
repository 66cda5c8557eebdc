"""The columns and derived ratios that raise a firm's risk most, in words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from lendwood.ensemble.features import Ratio
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.predictor import Predictor
from lendwood.schema.results import MOST_REASONS
from lendwood.wording.words import Words

NO_REASON = -1
_ROUNDING_NOISE = 1e-12
_SENTENCES = "model.reason", "model.typical_reason", "model.code_reason"
_OF_A_RATIO = ("model.ratio_reason",) * len(_SENTENCES)
_VALUE = "\0value\0"  # marks where a sentence takes its value


def strongest(contributions: Floats) -> Ints:
    """Each row's columns with the largest positive contributions, padded with `NO_REASON`."""
    left, rows = np.array(contributions, order="C"), np.arange(len(contributions))
    columns = np.empty((len(rows), MOST_REASONS), np.intp)
    for rank in range(MOST_REASONS):
        best = left.argmax(axis=1)
        columns[:, rank] = np.where(left[rows, best] > _ROUNDING_NOISE, best, NO_REASON)
        left[rows, best] = 0
    return columns


class ReasonWriter:
    """The parts of a model's sentences, from which any number are put together at once."""

    def __init__(self, predictors: Sequence[Predictor], ratios: Sequence[Ratio], t: Words) -> None:
        self.names = [predictor.name for predictor in predictors]
        self.names += [ratio.name(self.names) for ratio in ratios]
        no_number, no_category = t("model.no_number"), t("model.no_category")
        # The words for a column's values: one for a missing value, then one for each level.
        words = [[no_category, *p.levels] if p.levels else [no_number] for p in predictors]
        words += [[no_number]] * len(ratios)
        self._words = pl.Series([word for column in words for word in column])
        self._first_word = np.array([0, *accumulate(map(len, words))])
        self._has_levels = np.array([len(column) > 1 for column in words])
        typical = np.array([*(p.typical for p in predictors), *[np.nan] * len(ratios)])
        self._usual = pl.select(self._spelled(np.arange(len(words)), typical)).to_series()
        width = max(len(p.special) for p in predictors)
        codes = [*(p.special for p in predictors), *[()] * len(ratios)]
        self._codes = np.array([(*special, *[np.nan] * width)[:width] for special in codes])
        halves = [
            t(id, column=name, value=_VALUE, typical=text).split(_VALUE, 1)
            for place, (name, text) in enumerate(zip(self.names, self._usual, strict=True))
            for id in (_SENTENCES if place < len(predictors) else _OF_A_RATIO)
        ]
        self._before, self._after = map(pl.Series, zip(*halves, strict=True))

    def sentences(self, values: Floats, columns: Ints) -> pl.Series:
        """A sentence for each cell of `columns`, a rank after another; null for `NO_REASON`."""
        cells = np.take_along_axis(values, columns, axis=1).ravel("F")
        column = columns.ravel("F")
        shown = np.maximum(column, 0)
        cells[column == NO_REASON] = np.nan
        value = pl.select(self._spelled(shown, cells)).to_series()
        is_code = (self._codes[shown] == cells[:, None]).any(axis=1)
        is_typical = (value == self._usual.gather(shown)).to_numpy()
        sentence = len(_SENTENCES) * shown + np.where(is_code, 2, is_typical)
        parts = self._before.gather(sentence), value, self._after.gather(sentence)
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
