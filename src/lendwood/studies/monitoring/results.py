"""What `monitor` finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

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
from lendwood.wording.findings import Finding, conclusions
from lendwood.wording.plain import plain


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
        document = plain(self) | conclusions(self.verdict, self.findings)
        if self.outcomes:
            del document["outcomes"]["curves"]
        return {"status": self.verdict.level, **document}
