"""What `compare` finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from lendwood.studies.provenance import DataSummary
from lendwood.validation.confusion import Counts
from lendwood.validation.results import Lead
from lendwood.wording.display import Concluded
from lendwood.wording.findings import Finding, conclusions
from lendwood.wording.plain import some_fields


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
            **some_fields(self, "method rate"),
            **some_fields(self.counts, "accuracy type_i_error type_ii_error f_measure"),
            **some_fields(self, "auc auc_interval counts"),
            **(some_fields(self.counts, "weighted") if weka else {}),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Concluded):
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
            **conclusions(self.verdict, self.findings),
            **some_fields(self, "leads data weka by_firm settings versions"),
        }
