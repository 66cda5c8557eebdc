"""Do the outcomes still fit the model?"""

from dataclasses import replace

from lendwood.model.credit_model import CreditModel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.truth import Truth
from lendwood.studies.monitoring.results import OutcomeTests
from lendwood.studies.reference import Reference, references
from lendwood.validation import backtests, discrimination
from lendwood.validation.backtests import SIGNIFICANCE, level_p
from lendwood.validation.confusion import Counts
from lendwood.validation.results import Backtest
from lendwood.wording.findings import Finding

_WITH_OWN_ERROR = 0.025


def back_test(
    model: CreditModel, scores: Floats, truth: Truth, shared: list[Ints], correlation: float
) -> tuple[OutcomeTests, list[Finding]]:
    """These rows have their own reference, since often only approved loans have an outcome."""
    pd = model.calibration.pd(scores)
    reference = references(model, pd, truth)[0]
    backtest = grade_tests(model, pd, truth, correlation)
    level, by_grade = _calibration_findings(
        model, scores, truth, shared, reference, backtest, correlation
    )
    counts = Counts.of(truth.risky, pd >= model.cutoff, truth.weight)
    tests = OutcomeTests(backtest, backtests.calibration_bins(pd, truth), counts, reference.cutoff)
    if not truth.has_both_classes:
        return tests, [*level, *by_grade, Finding("note", "one_outcome", rows=len(truth))]
    test, fell, flattered = reference.ranking_test(pd, truth)
    performance = discrimination.judge(scores, pd, truth, seed=1)
    curves = discrimination.curves(scores, truth)
    tests = replace(tests, performance=performance, curves=curves, auc_test=test)
    return tests, level + fell + (flattered or by_grade)


def grade_tests(model: CreditModel, pd: Floats, truth: Truth, correlation: float = 0) -> Backtest:
    scale, grades = model.grades, model.grades.positions(pd)
    table = backtests.grade_rows(scale.names, scale.upper_pds, grades, pd, truth.weight)
    return backtests.backtest(table, grades, pd, truth, correlation)


def _calibration_findings(
    model: CreditModel,
    scores: Floats,
    truth: Truth,
    shared: list[Ints],
    reference: Reference,
    backtest: Backtest,
    correlation: float,
) -> tuple[list[Finding], list[Finding]]:
    """On the overall level, and on the grades."""
    line, baseline = model.calibration, model.baseline
    pd = line.pd(scores)
    effect = backtests.design_effect(pd, truth, shared)
    rows = float(truth.weight.sum()) * truth.row_worth / effect

    def with_own_error(expected: Floats) -> float:
        """The level was fitted to only so many defaults, and a larger book is sure to show that."""
        own = max(baseline.fitted_defaults * reference.kept[1], 1)
        return float(effect * (1 + rows * truth.mean(expected) / own))

    def found(level: str, code: str) -> list[Finding]:
        return [backtests.level_finding(level, code, backtest, pd, truth)]

    wide = with_own_error(pd)
    by_grade = backtests.grade_findings(backtest, model.grades.positions(pd), pd, truth, wide)
    is_low = level_p(pd, truth, effect) < SIGNIFICANCE
    is_high = level_p(pd, truth, wide) > 1 - SIGNIFICANCE
    if not (is_low or is_high):
        return [], by_grade
    fitted = baseline.fitted.pd(scores)
    as_fitted = level_p(fitted, truth, with_own_error(fitted))
    if line.anchored and SIGNIFICANCE / 2 < as_fitted < 1 - SIGNIFICANCE / 2:
        rates = {
            "anchor": line.default_rate,
            "expected": truth.mean(pd),
            "actual": truth.risky_rate,
        }
        return [Finding("warning", "off_anchor", **rates)], []
    if is_high:
        return found("warning", "pd_too_high"), by_grade
    in_a_bad_year = (
        backtests.critical_count(round(rows), truth.mean(pd), correlation) if correlation else 0
    )
    if level_p(pd, truth, wide) < _WITH_OWN_ERROR and rows * truth.risky_rate >= in_a_bad_year:
        return found("alarm", "pd_too_low"), by_grade
    return found("warning", "pd_may_be_low"), by_grade
