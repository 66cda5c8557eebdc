"""A scorecard as a table of points. More points mean less risk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.ensemble.features import CODE_STEP
from lendwood.schema.predictor import Predictor
from lendwood.trees.forest import LEAF
from lendwood.wording.messages import words

ANCHOR_POINTS, ANCHOR_ODDS, POINTS_TO_DOUBLE = 600, 50, 20  # 600 points at 50 good firms to 1 risky
_PER_LOG_ODDS = -POINTS_TO_DOUBLE / math.log(2)


@dataclass(frozen=True)
class PointsRow:
    column: str
    bin: str | None  # None is the row for a missing value or a new category
    share: float  # of the training weight
    points: float


@dataclass(frozen=True)
class PointsTable:
    """A firm's score is `base` plus the points of its bin in each column."""

    base: float
    rows: tuple[PointsRow, ...]

    def __str__(self) -> str:
        cells = [(words()("training.base_points"), "", self.base)]
        cells += [
            (row.column, row.bin or words()("training.blank_bin"), row.points) for row in self.rows
        ]
        first = max(len(column) for column, _, _ in cells)
        second = min(max(len(label) for _, label, _ in cells), 40)
        return "\n".join(f"{a:{first}}  {b:{second}}  {points:7.1f}" for a, b, points in cells)


def points_table(scorecard: Ensemble, predictors: Sequence[Predictor]) -> PointsTable:
    forest, rows = scorecard.forest, []
    for root in sorted(forest.starts[:-1], key=lambda root: int(forest.column[root])):
        column, blank = int(forest.column[root]), int(forest.first_child[root])
        predictor, numbers = predictors[column], scorecard.features.encodings.get(column)
        codes = scorecard.features.moved_codes(column)
        bins: list[tuple[str | None, int]] = []
        waiting = [(blank + 1, -math.inf, math.inf)]
        while waiting:
            node, low, high = waiting.pop()
            if forest.column[node] == LEAF:
                inside = [code for code, number in codes.items() if low < number <= high]
                label = words()("model.code", code=inside[0]) if inside else None
                bins.append((label or _label(predictor, numbers, low, high), node))
            else:
                left, cut = int(forest.first_child[node]), float(forest.threshold[node])
                waiting += [(left + 1, cut, high), (left, low, cut)]
        rows += [
            PointsRow(
                predictor.name,
                label,
                share=float(forest.cover[node] / forest.cover[root]),
                points=float(_PER_LOG_ODDS * forest.value[node]) + 0.0,
            )
            for label, node in [*bins, (None, blank)]
            if label != ""
        ]
    base = ANCHOR_POINTS + _PER_LOG_ODDS * (scorecard.intercepts.sum() + math.log(ANCHOR_ODDS))
    return PointsTable(float(base), tuple(rows))


def _label(predictor: Predictor, numbers: np.ndarray | None, low: float, high: float) -> str:
    if predictor.levels:
        places = range(len(predictor.levels)) if numbers is None else numbers
        inside = [name for name, x in zip(predictor.levels, places, strict=True) if low < x <= high]
        ranged = numbers is None and len(inside) > 3
        return f"{inside[0]} … {inside[-1]}" if ranged else ", ".join(inside)
    if low < CODE_STEP / 4:
        return "(-∞, ∞)" if high == math.inf else f"≤ {high:.12g}"
    return f"> {low:.12g}" if high == math.inf else f"({low:.12g}, {high:.12g}]"
