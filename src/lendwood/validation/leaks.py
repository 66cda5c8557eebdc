"""Columns that give the outcome away, such as one filled in after the default."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.predictor import Predictor
from lendwood.schema.truth import Truth
from lendwood.validation.discrimination import auc
from lendwood.wording.messages import Message

LEAK_AUC = 0.98
_FEWEST_ROWS = 5  # of each outcome; fewer can be separated by luck
_SAMPLE_ROWS = 5_000  # of each outcome
_FEW_VALUES = 20


@dataclass(frozen=True)
class Leak:
    column: str
    auc: float  # of the column alone

    @property
    def message(self) -> Message:
        return Message("studies.leak", column=self.column, auc=self.auc)


def find_leaks(values: Floats, risky: Bools, predictors: tuple[Predictor, ...]) -> list[Leak]:
    sides = [np.flatnonzero(risky), np.flatnonzero(~risky)]
    if min(map(len, sides)) < _FEWEST_ROWS:
        return []
    rows = np.concatenate([side[:: -(-len(side) // _SAMPLE_ROWS)] for side in sides])
    leaks = [
        Leak(predictor.name, _separation(column, risky[rows], predictor.kind))
        for predictor, column in zip(predictors, values[rows].T, strict=True)
    ]
    return sorted((leak for leak in leaks if leak.auc >= LEAK_AUC), key=lambda leak: -leak.auc)


def _separation(values: Floats, risky: Bools, kind: str) -> float:
    """The best AUC of the column: by size, with blanks at either end, or value by value."""
    different, codes = np.unique(values, return_inverse=True)  # NaN comes last
    scores = []
    if kind != "categorical":
        scores += [codes, np.where(np.isnan(values), -1, codes)]
    if kind == "categorical" or len(different) <= _FEW_VALUES:
        scores.append(held_out_risk(codes, risky))
    truth = Truth(risky, np.ones(len(risky)))
    aucs = [auc(score.astype(float), truth) for score in scores]
    return max(aucs + [1 - area for area in aucs[: 2 * (kind != "categorical")]])


def held_out_risk(codes: np.ndarray, risky: Bools) -> Floats:
    """Each value's share of risky rows in the other half, so that rare values prove nothing."""
    risk = np.empty(len(codes))
    is_even = np.arange(len(codes)) % 2 == 0
    for half in (is_even, ~is_even):
        seen = np.bincount(codes[~half], minlength=codes.max() + 1)
        seen_risky = np.bincount(codes[~half], risky[~half], minlength=codes.max() + 1)
        risk[half] = ((seen_risky + risky.mean()) / (seen + 1))[codes[half]]
    return risk
