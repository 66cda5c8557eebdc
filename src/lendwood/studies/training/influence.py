"""Which columns a model leans on, and how each moves the PD."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from lendwood.model import glossary
from lendwood.model.bands import Bands
from lendwood.model.credit_model import CreditModel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.predictor import Predictor
from lendwood.schema.truth import Truth, as_count
from lendwood.studies.training.results import Effect, EffectPoint, Importance

EXPLAINED_ROWS = 2000
MAIN_COLUMNS = 6


def describe(model: CreditModel, values: Floats, truth: Truth, seed: int) -> dict[str, Any]:
    """The fields of `TrainingResult` that come from the contributions of a sample of rows."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(values))[:EXPLAINED_ROWS])
    schema, ensemble = model.schema, model.ensemble
    parts = model.contributions(values[rows])[0]
    sizes = np.abs(parts).mean(axis=0)
    importance = _ranked(schema.names, sizes, sizes.sum())
    ratio_names = [ratio.name(schema.names) for ratio in ensemble.features.ratios]
    ratio_sizes = ensemble.ratio_importance(values[rows]) * model.calibration.slope
    main = [i for i in np.argsort(-sizes, kind="stable")[:MAIN_COLUMNS] if sizes[i] > 0]
    bins = [column.bins for column in model.baseline.columns]
    return {
        "importance": importance,
        "group_importance": _by_group(importance),
        "ratios": _ranked(ratio_names, ratio_sizes, sizes.sum()),
        "effects": tuple(
            _effect(schema.predictors[i], bins[i], values[:, i], truth, rows, parts[:, i])
            for i in main
        ),
    }


def _ranked(names: Sequence[str], sizes: Floats, total: float) -> tuple[Importance, ...]:
    shares = sizes / (total or 1)
    return tuple(Importance(names[i], float(shares[i])) for i in np.argsort(-shares, kind="stable"))


def _by_group(importance: Sequence[Importance]) -> tuple[Importance, ...]:
    """Summed over the paper's factor groups, if any column is one of its indicators."""
    shares: dict[str, float] = defaultdict(float)
    for column in importance:
        shares[glossary.group_of(column.name)] += column.share
    if not any(column.name in glossary.PAPERS for column in importance):
        return ()
    return _ranked(list(shares), np.array(list(shares.values())), 1)


def _effect(
    predictor: Predictor, bins: Bands, values: Floats, truth: Truth, rows: Ints, parts: Floats
) -> Effect:
    """`values` is the whole column, and `parts` its contributions in the given `rows`."""
    place, labels = bins.positions(values), bins.labels(predictor.levels)
    points = []
    for position in np.unique(place[rows]):
        inside = place == position
        is_number = predictor.kind == "numeric" and position < len(bins) - 1
        point = EffectPoint(
            label=labels[position],
            value=float(np.quantile(values[inside], 0.5, method="lower")) if is_number else None,
            rows=as_count(truth.weight[inside].sum()),
            contribution=float(parts[inside[rows]].mean()),
            risky_rate=truth.take(inside).risky_rate,
        )
        points.append(point)
    return Effect(predictor.name, predictor.kind, tuple(points))
