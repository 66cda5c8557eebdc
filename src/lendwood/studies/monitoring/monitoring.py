"""A model on new firms: has the population moved, and do the outcomes still fit?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lendwood.model.baseline import Baseline, Distribution
from lendwood.model.credit_model import CreditModel
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.dataset import Dataset
from lendwood.schema.truth import Truth
from lendwood.studies.monitoring.results import Monitoring, OutcomeTests
from lendwood.studies.provenance import summarise, values_hash, versions
from lendwood.validation import backtests, discrimination
from lendwood.validation.confusion import Counts
from lendwood.validation.results import AucTest, Concentration, Stability
from lendwood.validation.stability import concentration, stability
from lendwood.validation.timeline import Timeline
from lendwood.wording.findings import Finding, gravest_first

STATUS_LEVELS = {"stable": "good", "shifted": "warning", "alarm": "alarm"}
FEW_FIRMS = 50
CROWDING = 0.15  # a rise in the concentration index that is worth a warning
_ONE_PERCENT_DEVIATE = 2.326


@dataclass(frozen=True, eq=False)
class LaterRows:
    """New rows, read by a model's schema. `dataset.risky` counts only where `known`."""

    dataset: Dataset
    known: Bools
    exposure: Floats | None
    flagged_rows: int
    skipped_rows: int


def monitor_book(model: CreditModel, book: LaterRows, correlation: float) -> Monitoring:
    dataset, baseline, scale = book.dataset, model.baseline, model.grades
    truth = dataset.truth
    scores = model.ensemble.log_odds(dataset.values)
    pd = model.calibration.pd(scores)
    grades = scale.positions(pd)
    table = backtests.grade_rows(scale.names, scale.upper_pds, grades, pd, truth.weight)
    crowding = concentration([row.share for row in table]), concentration(baseline.grade_shares)
    score, columns = _drift(model, dataset.values, pd, truth)
    found = _drift_findings(score, columns, crowding, book)
    outcomes = None
    if book.known.any():
        seen = truth.take(book.known)
        outcomes, failed = _outcomes(model, scores[book.known], seen, correlation)
        content = values_hash(dataset.values[book.known], seen.risky, seen.weight)
        is_training_data = content == model.provenance.get("values_sha256")
        found += [Finding("warning", "training_data")] if is_training_data else failed
    timeline, firms = Timeline.of(dataset.periods), dataset.firms
    return Monitoring(
        model_id=model.id,
        method=model.method,
        horizon=model.horizon,
        anchored=model.calibration.anchored,
        verdict=_verdict(found, tested=outcomes is not None),
        findings=gravest_first(found),
        data=replace(
            summarise(dataset),
            risky_rows=int(truth.risky.sum()) if outcomes else None,
            unlabelled_rows=int(np.sum(~book.known)),
            target=dataset.schema.target if outcomes else None,
        ),
        flagged_rows=book.flagged_rows,
        mean_pd=truth.mean(pd),
        refused=truth.mean(pd >= model.cutoff),
        score=score,
        columns=columns,
        grades=table,
        training_shares=baseline.grade_shares,
        concentration=crowding[0],
        training_concentration=crowding[1],
        exposure_concentration=_by_exposure(book.exposure, grades, len(table)),
        periods=timeline.results(scores, pd, truth, book.known) if timeline else (),
        migrations=timeline.migrations(firms, grades, len(table))
        if timeline and firms is not None
        else (),
        outcomes=outcomes,
        versions=versions(),
    )


def _drift(
    model: CreditModel, values: Floats, pd: Floats, truth: Truth
) -> tuple[Stability, tuple[Stability, ...]]:
    baseline, predictors = model.baseline, model.schema.predictors
    effective_share = truth.counting_weight().mean()
    sizes = baseline.firms, max(1, round(truth.firm_count * effective_share))

    def against(
        then: Distribution, now: Floats, name: str, levels: tuple[str, ...] = (), among: int = 1
    ) -> Stability:
        shares = np.array(then.shares), then.bins.shares(now, truth.weight)
        return stability(name, then.bins.labels(levels), *shares, sizes, among)

    # A book mixes firms that the model learned from with new ones, so the nearer picture counts.
    scores = [against(then, pd, "pd") for then in (baseline.unseen_pd, baseline.seen_pd)]
    columns = [
        against(then, now, predictor.name, predictor.levels, len(predictors))
        for then, now, predictor in zip(baseline.columns, values.T, predictors, strict=True)
    ]
    return min(scores, key=lambda s: s.psi), tuple(sorted(columns, key=lambda s: -s.psi))


def _drift_findings(
    score: Stability,
    columns: tuple[Stability, ...],
    crowding: tuple[Concentration, Concentration],
    book: LaterRows,
) -> list[Finding]:
    found = []
    if score.status != "stable":
        found.append(Finding(STATUS_LEVELS[score.status], f"score_{score.status}", psi=score.psi))
    found += [
        Finding(STATUS_LEVELS[c.status], f"column_{c.status}", column=c.name, psi=c.psi)
        for c in columns
        if c.status != "stable"
    ]
    now, then = crowding
    if (firms := book.dataset.firm_count) < FEW_FIRMS:
        found.append(Finding("note", "few_rows", count=firms))
    elif now.index > then.index + CROWDING and score.status != "stable":
        found.append(Finding("warning", "concentrated", now=now.index, then=then.index))
    if book.skipped_rows:
        found.append(Finding("warning", "skipped_rows", count=book.skipped_rows))
    return found


def _by_exposure(exposure: Floats | None, grades: Ints, count: int) -> Concentration | None:
    if exposure is None or not exposure.any():
        return None
    return concentration(np.bincount(grades, exposure, count).tolist())


def _outcomes(
    model: CreditModel, scores: Floats, truth: Truth, correlation: float
) -> tuple[OutcomeTests, list[Finding]]:
    scale, pd = model.grades, model.calibration.pd(scores)
    grades = scale.positions(pd)
    table = backtests.grade_rows(scale.names, scale.upper_pds, grades, pd, truth.weight)
    backtest = backtests.backtest(table, grades, pd, truth, correlation)
    found = backtests.backtest_findings(backtest, grades, pd, truth)
    counts = Counts.of(truth.risky, pd >= model.cutoff, truth.weight)
    tests = backtest, backtests.calibration_bins(pd, truth), counts
    if not truth.has_both_classes:
        return OutcomeTests(*tests, None, None, None), [
            *found,
            Finding("note", "one_outcome", rows=len(truth)),
        ]
    test = discrimination.auc_test(model.baseline.grade_auc, grades.astype(float), truth)
    if _has_fallen(test, model.baseline, truth):
        found.append(Finding("alarm", "auc_fell", then=test.development, now=test.now, p=test.p))
    performance = discrimination.judge(scores, pd, truth, seed=1)
    return OutcomeTests(*tests, performance, discrimination.curves(scores, truth), test), found


def _has_fallen(test: AucTest, baseline: Baseline, truth: Truth) -> bool:
    """The ECB's test takes development's AUC as exact. An alarm allows for its error too.

    DeLong's error is near 0 with a handful of defaults, so it is held to that of a sample in
    which the risky firms' ranks are spread evenly over the top half.
    """
    risky = truth.take(truth.risky)
    least_error = 0.5 / math.sqrt(12 * risky.firm_count)
    error = math.hypot(max(test.standard_error, least_error), baseline.grade_auc_error)
    return test.development - test.now > _ONE_PERCENT_DEVIATE * error


def _verdict(found: list[Finding], tested: bool) -> Finding:
    for level, code in (("alarm", "review"), ("warning", "watch")):
        if count := sum(item.level == level for item in found):
            return Finding(level, code, count=count)
    return Finding("good", "stable" if tested else "stable_so_far")
