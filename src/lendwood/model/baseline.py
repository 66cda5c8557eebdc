"""Summaries of the training population, for `monitor`. They hold no firm."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lendwood.model.bands import Bands
from lendwood.runtime.arrays import Floats
from lendwood.schema.schema import Schema


@dataclass(frozen=True)
class Distribution:
    bins: Bands
    shares: tuple[float, ...]

    def __post_init__(self) -> None:
        _check_shares(self.shares, len(self.bins))

    @classmethod
    def of(cls, bins: Bands, values: Floats, weight: Floats) -> "Distribution":
        return cls(bins, tuple(bins.shares(values, weight).round(9).tolist()))

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Distribution":
        bins = Bands(_numbers(document["bins"]["marks"]), bool(document["bins"]["categorical"]))
        return cls(bins, _numbers(document["shares"]))


@dataclass(frozen=True)
class Baseline:
    """Shares are those of a portfolio at the model's default rate."""

    firms: int  # the effective size of the sample
    columns: tuple[Distribution, ...]
    # A model scores the firms that it learned from more boldly than others, so both are kept.
    unseen_pd: Distribution
    seen_pd: Distribution
    grade_shares: tuple[float, ...]
    grade_auc: float  # out of fold
    grade_auc_error: float

    def __post_init__(self) -> None:
        _check_shares(self.grade_shares, len(self.grade_shares))
        figures = [self.grade_auc, self.grade_auc_error]
        if self.firms < 1 or not np.isfinite(figures).all():
            raise ValueError("the training summaries are out of range")

    def fits(self, schema: Schema, grade_count: int) -> bool:
        return (len(self.columns), len(self.grade_shares)) == (
            len(schema.names),
            grade_count,
        ) and all(
            mark in range(len(predictor.levels))
            for predictor, column in zip(schema.predictors, self.columns, strict=True)
            for mark in (column.bins.marks if predictor.levels else ())
        )

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Baseline":
        return cls(
            firms=int(document["firms"]),
            columns=tuple(map(Distribution.from_json, document["columns"])),
            unseen_pd=Distribution.from_json(document["unseen_pd"]),
            seen_pd=Distribution.from_json(document["seen_pd"]),
            grade_shares=_numbers(document["grade_shares"]),
            grade_auc=float(document["grade_auc"]),
            grade_auc_error=float(document["grade_auc_error"]),
        )


def _numbers(items: Any) -> tuple[float, ...]:
    return tuple(map(float, items))


def _check_shares(shares: tuple[float, ...], count: int) -> None:
    if len(shares) != count or not (min(shares) >= 0 and abs(sum(shares) - 1) < 1e-6):
        raise ValueError("a distribution's shares do not add up")
