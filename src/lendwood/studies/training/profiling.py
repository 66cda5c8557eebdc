"""The development sample, summarised as a model's baseline."""

import numpy as np

from lendwood.model.bands import Bands
from lendwood.model.baseline import Baseline, Cells, Profile, band_of_cell
from lendwood.model.calibration import Calibration, portfolio_weight
from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.dataset import Dataset
from lendwood.schema.groups import numbered
from lendwood.schema.truth import Truth
from lendwood.validation.evidence import evidence
from lendwood.validation.results import Evidence
from lendwood.validation.sharing import shared_noise, shared_units
from lendwood.validation.timeline import Timeline

_MOST_CELLS, _ROWS_IN_A_CELL, _CELLS_IN_A_BAND = 200, 4, 10
_ROWS_IN_A_PERIOD = 30  # for its share of blanks to count


def profile(
    dataset: Dataset, unseen: Floats, seen: Floats, fitted: Calibration
) -> tuple[Baseline, tuple[Evidence, ...]]:
    """The baseline, and each column's weights of evidence in the same bins, strongest first."""
    truth = dataset.truth
    firms = tuple(truth.take(side).independent_firms for side in (~truth.risky, truth.risky))
    shared = shared_units(dataset.values, truth, dataset.cores)
    cells, cell_of_row = _cells(unseen, truth)
    band_count = max(1, len(cells.scores) // _CELLS_IN_A_BAND)
    bands = band_of_cell(len(cells.scores), band_count)[cell_of_row]

    timeline = Timeline.of(dataset.periods)
    periods = numbered(timeline.period) if timeline else np.zeros(len(truth), np.int64)
    is_counted = (rows := np.bincount(periods)) >= min(_ROWS_IN_A_PERIOD, int(rows.max()))

    def of(column: int) -> tuple[Profile, Evidence]:
        predictor, values = dataset.schema.predictors[column], dataset.values[:, column].copy()
        bins = Bands.of(values, predictor.kind == "categorical", predictor.special)
        places = bins.positions(values)
        shares = tuple(map(_shares, _table(bands, places, truth.weight, len(bins))))
        by_period = _table(periods, places, truth.weight, len(bins))[is_counted]
        by_period = (by_period / by_period.sum(axis=1, keepdims=True)).round(4)
        blanks = float(by_period[:, -1].min()), float(by_period[:, -1].max())
        noise = round(shared_noise(places, truth, shared), 6)
        return (
            Profile(bins, shares, noise, blanks, float(by_period.max())),
            evidence(predictor.name, bins.labels(predictor.levels), places, truth, firms),
        )

    columns, told = zip(*run(of, range(dataset.values.shape[1])), strict=True)
    baseline = Baseline(
        firms=firms,
        rates=(truth.risky_rate,),
        columns=columns,
        unseen=cells,
        seen=_cells(seen, truth)[0],
        shared_noise=shared_noise(Bands.of(seen).positions(seen), truth, shared),
        fitted=fitted,
        fitted_defaults=firms[1],
    )
    return baseline, tuple(sorted(told, key=lambda each: -each.information_value))


def _table(groups: Ints, bins: Ints, weight: Floats, width: int) -> np.ndarray:
    return np.bincount(groups * width + bins, weight, (groups.max() + 1) * width).reshape(-1, width)


def _cells(scores: Floats, truth: Truth) -> tuple[Cells, Ints]:
    """Both classes have an equal say in the cuts, so the cells suit any default rate."""
    count = int(np.clip(len(scores) // _ROWS_IN_A_CELL, 2, _MOST_CELLS))
    balanced = portfolio_weight(truth.risky, truth.weight, 0.5)
    places = np.unique(scores, return_inverse=True)[1]
    weight = np.bincount(places, balanced)
    middles = ((np.cumsum(weight) - weight / 2) * count).astype(np.int64)
    cell = np.unique(middles, return_inverse=True)[1][places]
    means = np.bincount(cell, balanced * scores) / np.bincount(cell, balanced)
    sides = (_shares(np.bincount(cell, balanced * side)) for side in (~truth.risky, truth.risky))
    return Cells(tuple(means.round(6).tolist()), *sides), cell


def _shares(weight: np.ndarray) -> tuple[float, ...]:
    """To five digits, which keeps the file small and a rare share above zero."""
    return tuple(float(f"{share:.5g}") for share in weight / weight.sum())
