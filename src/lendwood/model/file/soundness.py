"""What must hold of a model that was read from a file, whatever its version."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from lendwood.ensemble.checks import check_ensemble
from lendwood.model.baseline import Baseline
from lendwood.model.calibration import Calibration
from lendwood.model.parts import ModelParts
from lendwood.schema.predictor import KINDS, Predictor
from lendwood.schema.schema import Schema
from lendwood.wording.messages import check_language


def check_parts(parts: ModelParts) -> None:
    check_language(parts.lang)
    if not (
        _is_sound_schema(parts.schema)
        and _is_sound_calibration(parts.calibration)
        and _is_sound_baseline(parts.baseline, parts.schema)
        and 0 < parts.cutoff < 1
        and _is_sound_validation(parts.validation)
    ):
        raise ValueError
    check_ensemble(parts.ensemble, parts.schema.category_counts)


def _is_sound_schema(schema: Schema) -> bool:
    texts = (
        schema.target,
        schema.firm or "",
        schema.period or "",
        schema.weight or "",
        *schema.names,
    )
    return (
        all(isinstance(text, str) for text in texts + schema.risky_labels + schema.non_risky_labels)
        and 0 < len(schema.names) == len(set(schema.names))
        and schema.decimal in (None, ".", ",")
        and all(map(_is_sound_predictor, schema.predictors))
    )


def _is_sound_predictor(predictor: Predictor) -> bool:
    ranges = [pair for pair in (predictor.usual_range, predictor.far_range) if pair is not None]
    levels = predictor.levels
    return (
        predictor.kind in KINDS
        and all(isinstance(level, str) for level in levels)
        and len(set(levels)) == len(levels)
        and (predictor.kind == "numeric") == (not levels)
        and all(map(math.isfinite, predictor.special))
        and math.isfinite(predictor.typical)
        and (not levels or predictor.typical in range(len(levels)))
        and all(math.isfinite(low) and math.isfinite(high) and low <= high for low, high in ranges)
    )


def _is_sound_calibration(line: Calibration) -> bool:
    rates_fit = 0 <= line.floor < 1 and 0 <= line.default_rate <= 1
    return 0 < line.slope < math.inf and math.isfinite(line.intercept) and rates_fit


def _is_sound_validation(figures: Mapping[str, Any]) -> bool:
    """As far as the verdict needs."""
    low, high = figures["auc_interval"]
    return math.isfinite(figures["auc"] + low + high)


def _is_sound_baseline(baseline: Baseline, schema: Schema) -> bool:
    noises = [baseline.shared_noise, *(each.shared_noise for each in baseline.columns)]
    return (
        len(baseline.firms) == 2
        and all(0 < size < math.inf for size in (*baseline.firms, baseline.fitted_defaults))
        and 0 < min(baseline.rates) <= max(baseline.rates) < 1
        and all(0 <= (noise or 0) < math.inf for noise in noises)
        and _is_sound_calibration(baseline.fitted)
        and all(
            math.isfinite(sum(cells.scores))
            and all(_add_up(side, len(cells.scores)) for side in (cells.non_risky, cells.risky))
            for cells in (baseline.unseen, baseline.seen)
        )
        and all(
            0 < len(each.shares) <= len(baseline.unseen.scores)
            and len(each.blanks) == 2
            and 0 <= each.blanks[0] <= each.blanks[1] <= 1
            and all(_add_up(shares, len(each.bins)) for shares in each.shares)
            and all(low < high for low, high in pairwise((-math.inf, *each.bins.marks, math.inf)))
            for each in baseline.columns
        )
        and all(
            mark in range(len(predictor.levels))
            for predictor, column in zip(schema.predictors, baseline.columns, strict=True)
            for mark in (column.bins.marks if predictor.levels else ())
        )
    )


def _add_up(shares: tuple[float, ...], count: int) -> bool:
    return len(shares) == count and min(shares) >= 0 and abs(sum(shares) - 1) < 1e-3
