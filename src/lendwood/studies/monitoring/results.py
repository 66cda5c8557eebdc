"""What `monitor` finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lendwood.studies.benchmarking import Contest
from lendwood.studies.provenance import DataSummary
from lendwood.validation.confusion import Counts
from lendwood.validation.results import (
    AucTest,
    Backtest,
    CalibrationBin,
    Concentration,
    Curves,
    GradeRow,
    Migration,
    Performance,
    PeriodRow,
    Stability,
)
from lendwood.wording.display import Concluded
from lendwood.wording.findings import Finding, conclusions
from lendwood.wording.plain import plain


@dataclass(frozen=True)
class OutcomeTests:
    """The back-tests of `monitor`, on the rows whose outcome is known."""

    backtest: Backtest
    calibration: tuple[CalibrationBin, ...]
    counts: Counts
    approved_below: float | None  # the cut-off that these rows seem to have passed
    performance: Performance | None = None  # None, like the next two, where all outcomes are alike
    curves: Curves | None = None
    auc_test: AucTest | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring(Concluded):
    model_id: str
    method: str
    horizon: int
    anchored: bool
    default_rate: float  # the model's
    correlation: float
    verdict: Finding  # its level is "good", "warning" or "alarm"
    findings: tuple[Finding, ...]
    remedy: str | None  # "recalibrate" or "retrain"
    data: DataSummary
    flagged_rows: int
    mean_pd: float
    refused: float  # the share of rows
    approved_below: float | None  # the cut-off that the book seems to have passed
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
    benchmark: Contest | None
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        document = plain(self) | conclusions(self.verdict, self.findings)
        document["benchmark"] = self.benchmark and self.benchmark.to_json()
        if self.outcomes:
            del document["outcomes"]["curves"]
        return {"status": self.verdict.level, **document}
