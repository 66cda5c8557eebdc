"""Whether an approval would stand with a firm's doubtful cells at adverse but plausible values."""

import numpy as np

from lendwood.ensemble.ensemble import logit
from lendwood.model.parts import ModelParts
from lendwood.runtime.arrays import Bools, Floats, Ints

_MOST_LEVELS = 24  # that are tried in a column
_PROBES = 128
_BLOCK_CELLS = 500_000


class Referee:
    """First puts each cell at its column's usual worst, and searches only where that is close."""

    def __init__(self, model: ModelParts) -> None:
        self._ensemble, self._calibration = model.ensemble, model.calibration
        self._limit = logit(model.cutoff)
        plausible = [plausible_values(model, j) for j in range(len(model.schema.names))]
        self._counts = np.array([len(values) for values in plausible])
        # A line for each column, whose first place is kept for the cell's own value
        self._tries = np.full((len(plausible), self._counts.max() + 1), np.nan)
        for line, values in zip(self._tries, plausible, strict=True):
            line[1 : len(values) + 1] = values
        self._worst_ratings = np.array(
            [
                p.far_range[1] if p.levels and p.far_range else np.inf
                for p in model.schema.predictors
            ]
        )
        draws = np.random.RandomState(0)  # the generator whose stream NumPy never changes
        self._probes = np.column_stack([draws.choice(each, _PROBES) for each in plausible])
        self._adverse = np.zeros(len(plausible))  # the value that is the worst for most probes
        self._slack = np.full(len(plausible), -1.0)  # the most that another was worse; -1 untried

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
        # The model has never seen so bad a rating, so no value that it knows is adverse enough.
        return np.asarray(decisive | (values > self._worst_ratings))

    def _worst(self, values: Floats, doubtful: Bools, log_odds: Floats) -> tuple[Floats, Ints]:
        """Each row at the worst values that were found for it, and the rows that those refuse."""
        for column in np.flatnonzero(doubtful.any(axis=0) & (self._slack < 0)).tolist():
            self._probe(column)
        worst = np.where(doubtful, self._adverse, values)
        found, slack = self._log_odds(worst), np.where(doubtful, self._slack, -1)
        rows = np.arange(len(values))
        while True:  # each row's cells in turn, from the one that could do the most harm
            left = slack[rows]
            reach = np.maximum(found[rows], log_odds[rows]) + left.clip(0).sum(axis=1)
            is_open = (found[rows] < self._limit) & (reach >= self._limit) & (left >= 0).any(axis=1)
            rows, columns = rows[is_open], left[is_open].argmax(axis=1)
            if not len(rows):
                return worst, np.flatnonzero(found >= self._limit)
            tries, results = self._with_each(worst[rows], columns, values[rows, columns])
            worst[rows, columns] = tries[np.arange(len(rows)), results.argmax(axis=1)]
            found[rows], slack[rows, columns] = results.max(axis=1), -1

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

    def _probe(self, column: int) -> None:
        tries, results = self._with_each(self._probes, np.full(_PROBES, column), np.nan)
        regrets = results.max(axis=1, keepdims=True) - results[:, 1 : self._counts[column] + 1]
        usual = regrets.mean(axis=0).argmin()
        self._adverse[column] = tries[0, usual + 1]
        self._slack[column] = regrets[:, usual].max()

    def _with_each(
        self, values: Floats, columns: Ints, own: Floats | float
    ) -> tuple[Floats, Floats]:
        """For one column of each row, the values to try and the row's log-odds with each."""
        tries = self._tries[columns]
        tries[:, 0] = own
        rows, places = (np.arange(tries.shape[1]) <= self._counts[columns, None]).nonzero()
        changed, results = values[rows], np.full(tries.shape, -np.inf)
        changed[np.arange(len(rows)), columns[rows]] = tries[rows, places]
        results[rows, places] = self._log_odds(changed)
        return tries, results

    def _log_odds(self, values: Floats) -> Floats:
        return self._calibration.log_odds(self._ensemble.log_odds(values))


def plausible_values(model: ModelParts, column: int) -> Floats:
    """Among them a blank, if training had any, since a blank can be a column's riskiest value."""
    had_blanks = any(shares[-1] for shares in model.baseline.columns[column].shares)
    return np.append(_known_values(model, column), [np.nan] * had_blanks)


def _known_values(model: ModelParts, column: int) -> Floats:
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
