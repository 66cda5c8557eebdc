"""A model against what a lender could do without it: its present rating, or one column alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from lendwood.model.credit_model import decision_names
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.dataset import Dataset
from lendwood.schema.results import DECISIONS
from lendwood.schema.texts import read_texts
from lendwood.schema.truth import Truth, as_count
from lendwood.validation import discrimination
from lendwood.validation.leaks import held_out_risk
from lendwood.validation.results import Benchmark, Evidence, Lead, Swap
from lendwood.wording.findings import Finding
from lendwood.wording.messages import LendwoodError
from lendwood.wording.plain import plain

_REVERSED = 0.42  # of the AUC
_COLUMNS_TRIED = 3
_WORTH_A_TEST = 0.05  # of the AUC


@dataclass(frozen=True, eq=False)
class Contest:
    figures: Benchmark
    firms: pl.DataFrame  # the rows on which the two decide differently, highest PD first

    def to_json(self) -> dict[str, Any]:
        return {**plain(self.figures), "firms": self.firms.to_dicts()}

    @property
    def findings(self) -> list[Finding]:
        b = self.figures
        if b.lead is None:
            return []
        if (b.benchmark_auc or 0) < _REVERSED:
            return [
                Finding("warning", "benchmark_reversed", column=b.column, theirs=b.benchmark_auc)
            ]
        kind = (
            ("note", "beats_benchmark")
            if b.lead.difference > 0
            else ("warning", "trails_benchmark")
        )
        kind = ("note", "equals_benchmark") if b.lead.within_noise else kind
        low, high = b.lead.interval
        return [
            Finding(*kind, column=b.column, auc=b.auc, theirs=b.benchmark_auc, low=low, high=high)
        ]


def contest(
    dataset: Dataset,
    method: str,
    scores: Floats,
    pd: Floats,
    refused: Bools,
    known: Bools,
    seed: int,
) -> Contest | None:
    """The benchmark refuses its worst rows, as near as it can to the model's share."""
    if (yardstick := dataset.yardstick) is None:
        return None
    rows = np.flatnonzero(~np.isnan(yardstick.values[dataset.rows]))
    rated = dataset.take(rows)
    truth, theirs = rated.truth, yardstick.values[rated.rows]
    if len(np.unique(theirs)) < 2:
        raise LendwoodError("schema.flat_benchmark", column=yardstick.column)
    scores, pd, refused, known = scores[rows], pd[rows], refused[rows], known[rows]
    seen = truth.take(known)
    guide = (
        (theirs[known], seen)
        if seen.has_both_classes
        else (theirs, Truth(scores > np.median(scores), truth.weight))
    )
    is_rising = yardstick.is_scale or not discrimination.auc(*guide) < 0.5
    theirs = theirs if is_rising else -theirs
    levels, places = np.unique(theirs, return_inverse=True)
    from_level = np.cumsum(np.bincount(places, truth.weight)[::-1])[::-1]
    first = np.abs(from_level - truth.weight @ refused).argmin()
    their_refusals = theirs >= levels[first]
    texts = read_texts(rated.table, yardstick.column).gather(rated.rows)
    aucs = (
        _paired(method, yardstick.column, scores[known], theirs[known], seen, seed)
        if seen.has_both_classes
        else (None, None, None)
    )
    swaps = tuple(
        _swap(ours, other, truth, (refused == ours) & (their_refusals == other), known)
        for ours, other in product((False, True), repeat=2)
    )
    figures = Benchmark(
        yardstick.column,
        truth.count,
        is_rising,
        texts[int(np.argmax(places == first))],
        swaps,
        *aucs,
    )
    firms = rated.identities().with_columns(
        risky=pl.Series(truth.risky.astype(np.int8)).set(pl.Series(~known), None),
        pd=pd,
        decision=decision_names(refused),
        benchmark=texts,
        benchmark_decision=decision_names(their_refusals),
    )
    return Contest(
        figures,
        firms.filter(refused != their_refusals).sort(["pd", "row"], descending=[True, False]),
    )


def _swap(ours: bool, theirs: bool, truth: Truth, rows: Bools, known: Bools) -> Swap:
    seen = truth.take(rows & known)
    outcomes = (seen.risky_count, seen.risky_rate) if len(seen) else (None, None)
    return Swap(DECISIONS[ours], DECISIONS[theirs], as_count(truth.weight[rows].sum()), *outcomes)


def _paired(
    method: str, column: str, ours: Floats, theirs: Floats, truth: Truth, seed: int
) -> tuple[float, float, Lead]:
    first, second = (discrimination.auc(scores, truth) for scores in (ours, theirs))
    resampled = discrimination.resampled_aucs([ours, theirs], truth, seed)
    return (
        first,
        second,
        discrimination.lead(method, column, first - second, resampled[0] - resampled[1]),
    )


def one_column_findings(
    dataset: Dataset, evidence: Sequence[Evidence], scores: Floats, auc: float, seed: int
) -> list[Finding]:
    """Whether one predictor ranks as well as the model. `evidence` has the strongest first."""
    truth, names = dataset.truth, dataset.schema.names
    tried = {
        each.column: _alone(dataset, names.index(each.column)) for each in evidence[:_COLUMNS_TRIED]
    }
    aucs = {name: discrimination.auc(ranking, truth) for name, ranking in tried.items()}
    best = max(aucs, key=aucs.__getitem__)
    if len(names) < 2 or aucs[best] < auc - _WORTH_A_TEST:
        return []
    lead = _paired("", best, scores, tried[best], truth, seed)[2]
    found = Finding("note", "one_column", column=best, alone=aucs[best], auc=auc)
    return [] if lead.interval[0] > 0 else [found]


def _alone(dataset: Dataset, column: int) -> Floats:
    values = dataset.values[:, column]
    if dataset.category_counts[column]:
        return held_out_risk(np.unique(values, return_inverse=True)[1], dataset.risky)
    values = np.where(np.isnan(values), np.nanmedian(values), values)
    return values if discrimination.auc(values, dataset.truth) >= 0.5 else -values
