"""Whether an approval would stand with a firm's doubtful cells at adverse but plausible values."""

import math
from typing import NamedTuple

import numpy as np

from lendwood.model.parts import ModelParts
from lendwood.runtime.arrays import Bools, Floats, Ints

_MOST_LEVELS = 24  # that are tried in a column
_PROBES = 128
_BLOCK_CELLS = 500_000


class _Adverse(NamedTuple):
    value: float  # the plausible value that is the worst for most firms
    slack: float  # how much worse another was for any of the probes, in log-odds


class Referee:
    """First puts each cell at its column's usual worst, and searches only where that is close."""

    def __init__(self, model: ModelParts) -> None:
        self._ensemble, self._calibration = model.ensemble, model.calibration
        self._limit = math.log(model.cutoff / (1 - model.cutoff))
        self._plausible = [plausible_values(model, j) for j in range(len(model.schema.names))]
        draws = np.random.RandomState(0)  # the generator whose stream NumPy never changes
        self._probes = np.column_stack([draws.choice(each, _PROBES) for each in self._plausible])
        self._adverse: dict[int, _Adverse] = {}

    def decisive(self, values: Floats, doubtful: Bools, log_odds: Floats) -> Bools:
        """The cells that overturn each row's approval. A row with none stays approved."""
        decisive, step = np.zeros_like(doubtful), max(1, _BLOCK_CELLS // values.shape[1])
        for start in range(0, len(values), step):
            block = slice(start, start + step)
            worst, overturned = self._worst(values[block], doubtful[block], log_odds[block])
            rows = start + overturned
            decisive[rows] = self._blame(
                values[rows], worst[overturned], doubtful[rows], log_odds[rows]
            )
        return decisive

    def _worst(self, values: Floats, doubtful: Bools, log_odds: Floats) -> tuple[Floats, Ints]:
        """Each row at the worst values that were found for it, and the rows that those refuse."""
        columns = np.flatnonzero(doubtful.any(axis=0)).tolist()
        worst, slack = values.copy(), np.zeros(len(values))
        for column in columns:
            adverse = self._adverse_of(column)
            worst[doubtful[:, column], column] = adverse.value
            slack += doubtful[:, column] * adverse.slack
        found = self._log_odds(worst)
        is_close = np.maximum(found, log_odds) + slack >= self._limit
        for column in columns:
            rows = np.flatnonzero(is_close & doubtful[:, column] & (found < self._limit))
            if len(rows):
                others = np.tile(self._plausible[column], (len(rows), 1))
                tries = np.column_stack([others, values[rows, column]])
                results = self._with_each(worst[rows], column, tries)
                worst[rows, column] = tries[np.arange(len(rows)), results.argmax(axis=1)]
                found[rows] = results.max(axis=1)
        return worst, np.flatnonzero(found >= self._limit)

    def _blame(self, values: Floats, worst: Floats, doubtful: Bools, log_odds: Floats) -> Bools:
        """The cells that overturn the approval alone, or else all that raise the risk."""
        rows, columns = (doubtful & (doubtful.sum(axis=1, keepdims=True) > 1)).nonzero()
        alone, step = np.full(doubtful.shape, -np.inf), max(1, _BLOCK_CELLS // values.shape[1])
        for start in range(0, len(rows), step):
            at = rows[start : start + step], columns[start : start + step]
            changed = values[at[0]]
            changed[np.arange(len(changed)), at[1]] = worst[at]
            alone[at] = self._log_odds(changed)
        blamed = doubtful
        for cells in (alone > log_odds[:, None], alone >= self._limit):
            blamed = np.where(cells.any(axis=1, keepdims=True), cells, blamed)
        return blamed

    def _adverse_of(self, column: int) -> _Adverse:
        if column not in self._adverse:
            tries = np.append(self._plausible[column], np.nan)
            results = self._with_each(self._probes, column, np.tile(tries, (_PROBES, 1)))
            regrets = results.max(axis=1, keepdims=True) - results[:, :-1]
            usual = regrets.mean(axis=0).argmin()
            self._adverse[column] = _Adverse(tries[usual], regrets[:, usual].max())
        return self._adverse[column]

    def _with_each(self, values: Floats, column: int, tries: Floats) -> Floats:
        """Each row's log-odds with each value of its line of `tries` in that column."""
        changed = values.repeat(tries.shape[1], axis=0)
        changed[:, column] = tries.ravel()
        return self._log_odds(changed).reshape(tries.shape)

    def _log_odds(self, values: Floats) -> Floats:
        return self._calibration.log_odds(self._ensemble.log_odds(values))


def plausible_values(model: ModelParts, column: int) -> Floats:
    """A number's outer percentiles, tenths and codes; or a column's levels."""
    predictor, marks = model.schema.predictors[column], model.baseline.columns[column].bins.marks
    if not predictor.levels:
        return np.unique(
            [predictor.typical, *(predictor.usual_range or ()), *marks, *predictor.special]
        )
    levels = np.arange(len(predictor.levels), dtype=float)
    if len(levels) <= _MOST_LEVELS:
        return levels
    # Of many, the commonest and some from the safest to the riskiest.
    ranked = levels[
        np.argsort(model.ensemble.features.encodings.get(column, levels), kind="stable")
    ]
    return np.union1d(marks, ranked[np.linspace(0, len(ranked) - 1, 6).astype(int)])
