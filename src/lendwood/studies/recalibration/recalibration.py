"""A new level, slope, cut-off or scale for a model whose trees stay as they are."""

from dataclasses import replace
from itertools import product

from lendwood import __version__
from lendwood.model.calibration import calibrate, relevel
from lendwood.model.credit_model import CreditModel
from lendwood.model.policy import Policy
from lendwood.runtime.arrays import Floats
from lendwood.schema.results import DECISIONS
from lendwood.schema.truth import Truth
from lendwood.studies.later_rows import LaterRows
from lendwood.studies.monitoring.outcomes import grade_tests
from lendwood.studies.provenance import versions
from lendwood.studies.recalibration.results import Change, GradeShare, Recalibration, Standing
from lendwood.studies.reference import references
from lendwood.validation.backtests import calibration_bins
from lendwood.wording.findings import Finding, gravest_first
from lendwood.wording.messages import LendwoodError

FOR_A_LEVEL = 10  # firms of each class
FOR_A_SLOPE = 100  # Vergouwe, Steyerberg, Eijkemans and Habbema (2005)


def recalibrate_model(parent: CreditModel, book: LaterRows | None, policy: Policy) -> CreditModel:
    baseline, was = parent.baseline, parent.calibration
    model = replace(parent, training=None, recalibration=None, grades=policy.scale)
    verdict = Finding("good", "choices_changed")
    found: list[Finding] = []
    if book:
        known = book.dataset.take(book.known).merged()[0]
        rows = parent.ensemble.log_odds(known.values), known.truth
        model, verdict, found = _refitted(model, *rows)
    sample = baseline.unseen.rows(baseline.rates[0])
    line = policy.anchored(model.calibration, *sample)
    # A cut-off that the lender chose stays. The default one goes on following the default rate.
    is_chosen = parent.cutoff != Policy().cutoff_at(was.default_rate)
    keeps = is_chosen and policy.cutoff is None and policy.cost_ratio is None
    data = book.summary() if book else None
    model = replace(
        model,
        calibration=line,
        cutoff=parent.cutoff if keeps else policy.cutoff_at(line.default_rate),
        baseline=replace(
            model.baseline, rates=tuple(dict.fromkeys((*baseline.rates, was.default_rate)))
        ),
        provenance={
            **parent.provenance,
            "parent": parent.id,
            "recalibration": {
                "lendwood": __version__,
                "values_sha256": data and data.values_sha256,
            },
        },
    )
    if not is_chosen and model.cutoff != parent.cutoff and not (policy.cutoff or policy.cost_ratio):
        found.append(Finding("note", "cutoff_followed", before=parent.cutoff, after=model.cutoff))
    if was.anchored and not line.anchored:
        found.append(Finding("note", "anchor_dropped", rate=was.default_rate))
    if book and book.skipped_rows:
        found.append(Finding("warning", "skipped_rows", count=book.skipped_rows))
    scores, truth = rows if book else baseline.unseen.rows(line.default_rate)
    result = Recalibration(
        method=model.method,
        horizon=model.horizon,
        verdict=verdict,
        findings=gravest_first(found),
        data=data,
        before=_standing(parent, scores, truth, book is not None),
        after=_standing(model, scores, truth, book is not None),
        decisions=_changes(parent, model, scores, truth),
        versions=versions(),
    )
    return replace(model, recalibration=result)


def _refitted(
    model: CreditModel, scores: Floats, truth: Truth
) -> tuple[CreditModel, Finding, list[Finding]]:
    sides = [truth.take(side) for side in (~truth.risky, truth.risky)]
    counts = [side.firm_count for side in sides]
    if min(counts) < FOR_A_LEVEL:
        raise LendwoodError(
            "studies.few_outcomes", needed=FOR_A_LEVEL, non_risky=counts[0], risky=counts[1]
        )
    pd = model.calibration.pd(scores)
    reference = references(model, pd, truth)[0]
    _, fell, flattered = reference.ranking_test(pd, truth)
    found = [*fell, Finding("note", "retrain"), *flattered] if fell else flattered
    if reference.cutoff:
        found.append(Finding("note", "approved_book", cutoff=reference.cutoff))
    # Training rows would make the slope too steep, and approved loans show too little of it.
    if has_slope := min(counts) >= FOR_A_SLOPE and not found:
        line = calibrate(scores, truth.risky, truth.weight)
    else:
        rate = max(truth.risky_rate, 1.5 * model.calibration.floor)
        line = relevel(model.calibration, scores, truth.weight, rate)
    if reference.cutoff:  # the default rate is that of all applicants
        everyone, population = model.baseline.unseen.rows(reference.rate)
        line = replace(line, default_rate=population.mean(line.pd(everyone)))
    baseline = replace(model.baseline, fitted=line, fitted_defaults=sides[1].independent_firms)
    rates = {"expected": truth.mean(pd), "actual": truth.risky_rate, "count": counts[1]}
    verdict = Finding(
        "alarm" if fell else "good", "slope_refitted" if has_slope else "level_refitted", **rates
    )
    return replace(model, calibration=line, baseline=baseline), verdict, found


def _standing(model: CreditModel, scores: Floats, truth: Truth, is_new: bool) -> Standing:
    pd = model.calibration.pd(scores)
    backtest = grade_tests(model, pd, truth)
    return Standing(
        model_id=model.id,
        calibration=model.calibration,
        cutoff=model.cutoff,
        mean_pd=truth.mean(pd),
        refused=truth.mean(pd >= model.cutoff),
        grades=tuple(
            GradeShare(g.grade, g.upper_pd, g.share, g.mean_pd, g.risky_rate)
            for g in backtest.grades
        ),
        jeffreys_p=backtest.jeffreys_p if is_new else None,
        bins=calibration_bins(pd, truth) if is_new else None,
    )


def _changes(
    before: CreditModel, after: CreditModel, scores: Floats, truth: Truth
) -> tuple[Change, ...]:
    then, now = (model.calibration.pd(scores) >= model.cutoff for model in (before, after))
    changes = []
    for first, second in product((False, True), repeat=2):
        share = truth.mean(rows := (then == first) & (now == second))
        rate = truth.take(rows).risky_rate if share else None
        changes.append(Change(DECISIONS[first], DECISIONS[second], share, rate))
    return tuple(changes)
