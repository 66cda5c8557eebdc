"""What `recalibrate` changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lendwood.model.calibration import Calibration
from lendwood.studies.provenance import DataSummary
from lendwood.validation.results import CalibrationBin
from lendwood.wording.display import Concluded
from lendwood.wording.findings import Finding, conclusions
from lendwood.wording.plain import plain


@dataclass(frozen=True)
class GradeShare:
    grade: str
    upper_pd: float
    share: float
    mean_pd: float | None
    risky_rate: float | None


@dataclass(frozen=True)
class Standing:
    """One model, on the new rows or else on the development sample at the new default rate."""

    model_id: str
    calibration: Calibration
    cutoff: float
    mean_pd: float
    refused: float
    grades: tuple[GradeShare, ...]
    jeffreys_p: float | None  # None, like the next, without new rows
    bins: tuple[CalibrationBin, ...] | None


@dataclass(frozen=True)
class Change:
    """The share of the firms that go from one decision to another."""

    before: str
    after: str
    share: float
    risky_rate: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration(Concluded):
    method: str
    horizon: int
    verdict: Finding
    findings: tuple[Finding, ...]
    data: DataSummary | None
    before: Standing
    after: Standing
    decisions: tuple[Change, ...]
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        document = plain(self) | conclusions(self.verdict, self.findings)
        return {"model_id": self.after.model_id, "parent": self.before.model_id, **document}
