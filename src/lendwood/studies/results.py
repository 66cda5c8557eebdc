"""What `train`, `compare` and `monitor` return. The terminal, JSON and reports all read these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from lendwood.ensemble.points import PointsTable
from lendwood.model.calibration import Calibration
from lendwood.model.grades import GradeScale
from lendwood.validation.confusion import Counts
from lendwood.validation.findings import Finding
from lendwood.validation.results import (
    AucTest,
    Backtest,
    CalibrationBin,
    Concentration,
    Curves,
    Decisions,
    GradeRow,
    Lead,
    Migration,
    OutOfTime,
    Performance,
    PeriodRow,
    Stability,
)
from lendwood.wording.plain import plain


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str  # "numeric", "ordered" or "categorical"
    missing: float  # the share of rows


@dataclass(frozen=True)
class DataSummary:
    """The data of a run and how it was read."""

    name: str
    file_sha256: str | None  # None for a data frame or a folder
    values_sha256: str  # of the values as parsed, so the same in any format
    reading: Mapping[str, str]  # format, encoding, header row and the like
    rows: int
    risky_rows: int | None  # None where there are no outcomes
    unlabelled_rows: int
    firms: int | None
    target: str | None
    risky_labels: tuple[str, ...]
    firm: str | None
    period: str | None
    weight: str | None
    predictors: tuple[ColumnSummary, ...]
    left_out: Mapping[str, str]  # column: why


@dataclass(frozen=True)
class Importance:
    name: str  # a column, a derived ratio or a key of `glossary.GROUPS`
    share: float  # of the summed mean absolute contributions


@dataclass(frozen=True)
class EffectPoint:
    label: str  # a range, a category or `stability.MISSING`
    value: float | None  # the range's median; None for a category and for missing
    rows: int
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
    by_firm: bool  # whether firms repeat, and so were held out whole
    performance: Performance
    curves: Curves
    calibration: tuple[CalibrationBin, ...]
    backtest: Backtest
    concentration: Concentration
    decisions: Decisions
    periods: tuple[PeriodRow, ...]
    random_folds: Performance | None  # optimistic; only where firms repeat
    out_of_time: OutOfTime | None
    challenger: Challenger | None  # None where the model is itself the scorecard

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


@dataclass(frozen=True, eq=False)
class TrainingResult:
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
    importance: tuple[Importance, ...]  # every column, largest first
    group_importance: tuple[Importance, ...]  # empty unless some columns are R1 to R18
    ratios: tuple[Importance, ...]  # the derived ratios that the model leans on
    effects: tuple[Effect, ...]  # of the main columns
    points: PointsTable  # of the model if it is a scorecard, or else of its challenger
    settings: Mapping[str, Any]
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        return {
            "validation": self.validation.to_json(),
            **_conclusions(self.verdict, self.findings),
            **_fields(self, "model_id method horizon cutoff calibration grades data importance"),
            **_fields(self, "group_importance ratios points settings versions"),
        }


@dataclass(frozen=True)
class MethodResult:
    """One method at one rate, pooled over folds and repeats."""

    method: str
    rate: float | None
    counts: Counts  # has accuracy, type_i_error, type_ii_error, f_measure and weighted
    auc: float
    auc_interval: tuple[float, float]

    def to_json(self, weka: bool) -> dict[str, Any]:
        return {
            **_fields(self, "method rate"),
            **_fields(self.counts, "accuracy type_i_error type_ii_error f_measure"),
            **_fields(self, "auc auc_interval counts"),
            **(_fields(self.counts, "weighted") if weka else {}),
        }


@dataclass(frozen=True, eq=False)
class Comparison:
    results: tuple[MethodResult, ...]  # every method and rate: the paper's Figure 2
    table: tuple[MethodResult, ...]  # each method at its most accurate rate: its Table 2
    random_folds: tuple[MethodResult, ...]  # the table again, optimistic; only where firms repeat
    leads: tuple[Lead, ...]  # of the best AUC in the table over each other method, closest first
    verdict: Finding
    findings: tuple[Finding, ...]
    data: DataSummary
    weka: bool
    by_firm: bool
    settings: Mapping[str, Any]  # folds, repeats, seed, members, rounds
    versions: Mapping[str, str]
    predictions: pl.DataFrame  # out of fold: a line for each row, method, rate and repeat

    def to_json(self) -> dict[str, Any]:
        return {
            **{
                key: [result.to_json(self.weka) for result in getattr(self, key)]
                for key in ("results", "table", "random_folds")
            },
            **_conclusions(self.verdict, self.findings),
            **_fields(self, "leads data weka by_firm settings versions"),
        }


@dataclass(frozen=True)
class OutcomeTests:
    """The back-tests of `monitor`, on the rows whose outcome is known."""

    backtest: Backtest
    calibration: tuple[CalibrationBin, ...]
    counts: Counts
    performance: Performance | None  # None, like the next two, where all outcomes are alike
    curves: Curves | None
    auc_test: AucTest | None


@dataclass(frozen=True, eq=False)
class Monitoring:
    model_id: str
    method: str
    horizon: int
    anchored: bool
    verdict: Finding  # its level is "good", "warning" or "alarm"
    findings: tuple[Finding, ...]
    data: DataSummary
    flagged_rows: int
    mean_pd: float
    refused: float  # the share of rows
    score: Stability
    columns: tuple[Stability, ...]  # largest PSI first
    grades: tuple[GradeRow, ...]  # of all rows, with `mean_pd` but no outcomes
    training_shares: tuple[float, ...]  # each grade's share in training
    concentration: Concentration
    training_concentration: Concentration
    exposure_concentration: Concentration | None
    periods: tuple[PeriodRow, ...]
    migrations: tuple[Migration, ...]  # between each period and the next
    outcomes: OutcomeTests | None
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        document = plain(self) | _conclusions(self.verdict, self.findings)
        if self.outcomes:
            del document["outcomes"]["curves"]
        return {"status": self.verdict.level, **document}


def _fields(source: object, names: str) -> dict[str, Any]:
    return {name: plain(getattr(source, name)) for name in names.split()}


def _conclusions(verdict: Finding, findings: tuple[Finding, ...]) -> dict[str, Any]:
    return {"verdict": verdict.to_json(), "findings": [found.to_json() for found in findings]}
