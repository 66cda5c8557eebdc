import numpy as np
import pytest
from scipy import stats

from lendwood.schema.truth import Truth
from lendwood.validation import backtests


def test_jeffreys_value():
    assert backtests.jeffreys_p(100, 3, 0.01) == pytest.approx(0.039325, abs=5e-7)


@pytest.mark.parametrize(
    ("pd", "rows", "published"),
    [
        (0.01, 100, [5, 6, 7, 8, 10]),
        (0.01, 1000, [19, 35, 49, 63, 77]),
        (0.05, 1000, [68, 128, 172, 212, 252]),
        (0.01, 10_000, [125, 322, 470, 613, 755]),
    ],
)
def test_critical_counts_are_those_of_basel_working_paper_14(pd, rows, published):
    correlations = (0, 0.05, 0.1, 0.15, 0.2)
    assert [backtests.critical_count(rows, pd, rho) for rho in correlations] == published


def graded(defaults, copies=1):
    """Grades of 100 firms at PDs of 1% and 10%, with an empty one between."""
    grades, firms = np.repeat([0, 2], 100 * copies), np.repeat(np.arange(200), copies)
    pd = np.where(grades, 0.1, 0.01)
    truth = Truth(firms % 100 < np.where(grades, *defaults[::-1]), np.ones(len(pd)), firms)
    table = backtests.grade_rows("ABC", (0.02, 0.05, 1), grades, pd, truth.weight)
    result = backtests.backtest(table, grades, pd, truth)
    effect = backtests.design_effect(pd, truth)
    found = [f.code for f in backtests.grade_findings(result, grades, pd, truth, effect)]
    return result, ["pd_too_low"] * (backtests.level_p(pd, truth, effect) < 0.01) + found


def test_grade_table():
    result, found = graded((3, 8))
    first, empty, last = result.grades
    assert (first.rows, first.risky_rows, first.critical_count, last.risky_rate) == (
        100,
        3,
        5,
        0.08,
    )
    assert first.jeffreys_p == pytest.approx(0.039325, abs=5e-7)
    assert (empty.rows, empty.jeffreys_p) == (0, None)
    assert result.hosmer_lemeshow == pytest.approx(4 / 0.99 + 4 / 9)
    assert result.hosmer_lemeshow_p == pytest.approx(stats.chi2.sf(4 / 0.99 + 4 / 9, 2))
    assert found == []


def test_too_many_defaults_are_found():
    assert graded((1, 30))[1] == ["pd_too_low", "grade_too_low", "miscalibrated"]


def test_repeating_the_firms_is_not_more_evidence():
    result, found = graded((3, 8), copies=10)
    assert result.grades[0].jeffreys_p < 1e-4
    assert found == []
