"""A model on new firms: has the population moved, do the outcomes still fit, and what then?"""

import numpy as np

from lendwood.model.credit_model import CreditModel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.studies.benchmarking import contest
from lendwood.studies.later_rows import LaterRows
from lendwood.studies.monitoring.drift import drift, drift_findings
from lendwood.studies.monitoring.outcomes import back_test
from lendwood.studies.monitoring.results import Monitoring, OutcomeTests
from lendwood.studies.provenance import versions
from lendwood.studies.reference import Reference, references
from lendwood.validation import backtests
from lendwood.validation.results import Concentration
from lendwood.validation.sharing import shared_units
from lendwood.validation.stability import concentration
from lendwood.validation.timeline import Timeline
from lendwood.wording.findings import Finding, gravest_first

FEW_FIRMS = 50
CROWDING = 0.15  # a rise in the concentration index that is worth a warning
_OFF_LEVEL = {"pd_too_low", "pd_may_be_low", "pd_too_high", "miscalibrated", "off_anchor"}
_SHOWS_RANKING = 20  # defaults


def monitor_book(
    model: CreditModel, book: LaterRows, exposure: Floats | None, correlation: float
) -> Monitoring:
    dataset, known, scale = book.dataset, book.known, model.grades
    truth, scores = dataset.truth, model.ensemble.log_odds(dataset.values)
    pd = model.calibration.pd(scores)
    grades = scale.positions(pd)
    table = backtests.grade_rows(scale.names, scale.upper_pds, grades, pd, truth.weight)
    pictures = references(model, pd, truth)
    shared = shared_units(dataset.values, truth, dataset.cores)
    reference = pictures[0]
    then, then_truth = reference.grades(model.baseline.unseen)
    shares = np.bincount(then.astype(int), then_truth.weight, len(table)) / then_truth.weight.sum()
    crowding = concentration([row.share for row in table]), concentration(shares)
    score, columns = drift(model, book, pd, reference, shared)
    found = drift_findings(score, columns) + _book_findings(model, book, pd, pictures)
    if crowding[0].index > crowding[1].index + CROWDING and score.status != "stable":
        found.append(
            Finding("warning", "concentrated", now=crowding[0].index, then=crowding[1].index)
        )
    outcomes = None
    if known.any():
        units = [each[known] for each in shared]
        outcomes, failed = back_test(model, scores[known], truth.take(known), units, correlation)
        found += failed
    benchmark = contest(dataset, model.method, scores, pd, pd >= model.cutoff, known, seed=1)
    found += benchmark.findings if benchmark else []
    if remedy := _remedy(found, outcomes):
        found.append(Finding("note", remedy))
    timeline, firm = Timeline.of(dataset.periods), dataset.firm_column
    return Monitoring(
        model_id=model.id,
        method=model.method,
        horizon=model.horizon,
        anchored=model.calibration.anchored,
        default_rate=model.calibration.default_rate,
        correlation=correlation,
        verdict=_verdict(found, tested=outcomes is not None),
        findings=gravest_first(found),
        remedy=remedy and remedy.partition("_")[0],
        data=book.summary(),
        flagged_rows=book.flagged_rows,
        mean_pd=truth.mean(pd),
        refused=truth.mean(pd >= model.cutoff),
        approved_below=reference.cutoff,
        score=score,
        columns=columns,
        grades=table,
        training_shares=tuple(shares.tolist()),
        concentration=crowding[0],
        training_concentration=crowding[1],
        exposure_concentration=_by_exposure(exposure, grades, len(table)),
        periods=timeline.results(scores, pd, truth, known) if timeline else (),
        migrations=timeline.migrations(firm.codes, grades, len(table)) if timeline and firm else (),
        outcomes=outcomes,
        benchmark=benchmark,
        versions=versions(),
    )


def _book_findings(
    model: CreditModel, book: LaterRows, pd: Floats, pictures: list[Reference]
) -> list[Finding]:
    found, nearest, line, truth = [], pictures[0], model.calibration, book.dataset.truth
    if nearest.cutoff:
        found.append(Finding("note", "approved_book", cutoff=nearest.cutoff))
    own = next(each for each in pictures if each.rate == line.default_rate)
    if line.anchored and own is not nearest and own.score_drift(pd, truth).status != "stable":
        found.append(Finding("note", "like_sample", rate=nearest.rate, anchor=own.rate))
    if truth.firm_count < FEW_FIRMS:
        found.append(Finding("note", "few_rows", count=truth.firm_count))
    if book.skipped_rows:
        found.append(Finding("warning", "skipped_rows", count=book.skipped_rows))
    return found


def _by_exposure(exposure: Floats | None, grades: Ints, count: int) -> Concentration | None:
    if exposure is None or not exposure.any():
        return None
    return concentration(np.bincount(grades, exposure, count).tolist())


def _remedy(found: list[Finding], outcomes: OutcomeTests | None) -> str | None:
    """A finding's code, which starts with the remedy."""
    codes = {each.code for each in found}
    if "auc_fell" in codes:
        return "retrain"
    defaults = outcomes.performance.risky_rows if outcomes and outcomes.performance else 0
    if codes & {"score_alarm", "column_alarm"} and defaults < _SHOWS_RANKING:
        return "retrain_if_real"
    return "recalibrate" if codes & _OFF_LEVEL and "training_data" not in codes else None


def _verdict(found: list[Finding], tested: bool) -> Finding:
    for level, code in (("alarm", "review"), ("warning", "watch")):
        if count := sum(item.level == level for item in found):
            return Finding(level, code, count=count)
    return Finding("good", "stable" if tested else "stable_so_far")
