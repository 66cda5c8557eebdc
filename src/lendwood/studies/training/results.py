"""What `train` finds. The terminal, JSON and the report all read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from lendwood.ensemble.points import PointsTable
from lendwood.model.calibration import Calibration
from lendwood.model.grades import GradeScale
from lendwood.studies.benchmarking import Contest
from lendwood.studies.provenance import DataSummary
from lendwood.validation.results import (
    Backtest,
    CalibrationBin,
    Concentration,
    Curves,
    Decisions,
    Evidence,
    Lead,
    OutOfTime,
    Performance,
    PeriodRow,
)
from lendwood.wording.display import Concluded
from lendwood.wording.findings import Finding, conclusions
from lendwood.wording.plain import plain, some_fields


@dataclass(frozen=True)
class Importance:
    name: str  # a column, a derived ratio or a factor group
    share: float  # of the summed mean absolute contributions


@dataclass(frozen=True)
class EffectPoint:
    label: str  # a range, a category or `stability.MISSING`
    value: float | None  # the range's median; None for a category and for missing
    rows: float
    contribution: float  # the mean, in log-odds of the PD
    risky_rate: float


@dataclass(frozen=True)
class Effect:
    """How one column moves the PD across its values."""

    column: str
    kind: str
    points: tuple[EffectPoint, ...]


@dataclass(frozen=True)
class Challenger:
    """The scorecard, on the same folds as the model."""

    performance: Performance
    curves: Curves
    lead: Lead  # the model's over the scorecard


@dataclass(frozen=True)
class Validation:
    """A method's out-of-fold results. Calibration is tested at the sample's own risky rate."""

    folds: int
    performance: Performance
    curves: Curves
    calibration: tuple[CalibrationBin, ...]
    backtest: Backtest
    concentration: Concentration
    decisions: Decisions
    periods: tuple[PeriodRow, ...]
    by_firm: bool = False  # whether firms repeat, and so were held out whole
    random_folds: Performance | None = None  # optimistic; only where firms repeat
    out_of_time: OutOfTime | None = None
    challenger: Challenger | None = None  # None where the model is itself the scorecard
    doubtful: bool = False  # whether a likely leak, of a column or between rows, undoes the figures

    def to_json(self) -> dict[str, Any]:
        """The figures without the points of the charts. `performance` is at the top level."""
        document = plain(self)
        del document["curves"], document["decisions"]["by_cutoff"]
        if self.challenger:
            del document["challenger"]["curves"]
        for key in ("out_of_time", "challenger"):
            if document[key]:
                document[key] |= document[key].pop("performance")
        return {**document.pop("performance"), **document}


@dataclass(frozen=True, eq=False, repr=False)
class TrainingResult(Concluded):
    model_id: str
    method: str
    verdict: Finding
    findings: tuple[Finding, ...]  # gravest first
    data: DataSummary
    validation: Validation
    calibration: Calibration
    horizon: int  # months
    grades: GradeScale
    cutoff: float
    referred: float  # the share of training rows that scoring them would refer
    importance: tuple[Importance, ...]  # every column, largest first
    group_importance: tuple[Importance, ...]  # empty unless some columns are R1 to R18
    ratios: tuple[Importance, ...]  # the derived ratios that the model leans on
    effects: tuple[Effect, ...]  # of the main columns
    points: PointsTable  # of the model if it is a scorecard, or else of its challenger
    evidence: tuple[Evidence, ...]  # of every column, strongest first
    benchmark: Contest | None
    predictions: pl.DataFrame
    settings: Mapping[str, Any]
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        return {
            "validation": self.validation.to_json(),
            **conclusions(self.verdict, self.findings),
            **some_fields(
                self, "model_id method horizon cutoff referred calibration grades data importance"
            ),
            **some_fields(self, "group_importance ratios points evidence settings versions"),
            "benchmark": self.benchmark and self.benchmark.to_json(),
        }
