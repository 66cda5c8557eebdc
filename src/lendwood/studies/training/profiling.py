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

    def of(column: int) -> tuple[Profile, Evidence]:
        predictor, values = dataset.schema.predictors[column], dataset.values[:, column].copy()
        bins = Bands.of(values, predictor.kind == "categorical", predictor.special)
        places = bins.positions(values)
        table = np.bincount(bands * len(bins) + places, truth.weight, band_count * len(bins))
        table = table.reshape(band_count, -1)
        shares = tuple(map(_shares, table))
        blanks = np.bincount(periods, truth.weight * np.isnan(values)) / np.bincount(
            periods, truth.weight
        )
        blanks = blanks[
            np.bincount(periods) >= min(_ROWS_IN_A_PERIOD, np.bincount(periods).max())
        ].round(4)
        noise = round(shared_noise(places, truth, shared), 6)
        return (
            Profile(bins, shares, noise, (float(blanks.min()), float(blanks.max()))),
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
