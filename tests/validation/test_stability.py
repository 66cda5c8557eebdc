import numpy as np
import pytest
from scipy import stats

from lendwood.validation.stability import concentration, migration, stability
from lendwood.validation.timeline import Timeline


def psi(expected, actual):
    expected, actual = np.array(expected, float), np.array(actual, float)
    sizes = (int(expected.sum()), int(actual.sum()))
    return stability("x", [str(i) for i in range(len(actual))], expected, actual, sizes)


def test_psi_of_large_samples_is_the_usual_sum():
    found = psi([500_000, 500_000], [700_000, 300_000])
    assert found.psi == pytest.approx(0.2 * np.log(0.7 / 0.5) - 0.2 * np.log(0.3 / 0.5), rel=1e-4)
    assert found.noise == pytest.approx(2e-6 * stats.chi2.ppf(0.99, 1))
    assert found.status == "shifted"


def test_small_unchanged_samples_pass_the_rule_of_thumb_but_seldom_alert():
    draws = np.random.default_rng(1).multinomial(100, [0.1] * 10, size=(1000, 2))
    found = [psi(*pair) for pair in draws]
    assert np.mean([result.psi > 0.1 for result in found]) == pytest.approx(0.8, abs=0.06)
    assert np.mean([result.status != "stable" for result in found]) < 0.02


def test_no_category_in_common_is_a_large_finite_psi():
    found = psi([60, 40, 0, 0], [0, 0, 50, 50])
    assert 5 < found.psi < 20
    assert found.status == "alarm"


def test_concentration():
    assert concentration([5, 5, 5, 5]).index == pytest.approx(0)
    assert concentration([0, 9, 0, 0]).index == pytest.approx(1)
    half = concentration([3, 3, 0, 0])
    assert (half.coefficient_of_variation, half.index) == pytest.approx((1, 0.5))


def test_migration_bandwidths():
    moved = migration(("a", "b"), np.array([0, 0, 1, 1, 2]), np.array([1, 2, 2, 1, 1]), 3)
    assert moved.counts == ((0, 1, 1), (0, 1, 1), (0, 1, 0))
    assert moved.downgrade_bandwidth == pytest.approx((1 + 2 + 1) / (2 + 2 + 1))
    assert (moved.upgrade_bandwidth, moved.downgraded, moved.upgraded) == (0.5, 0.6, 0.2)


def dates(*texts):
    return np.array(texts, "datetime64[D]")


def test_periods_take_the_longest_span_that_keeps_dates_apart():
    assert Timeline.of(dates("2013-12-31", "2014-12-31")).labels == ("2013", "2014")
    assert Timeline.of(dates("2013-09-30", "2013-12-31")).labels == ("2013Q3", "2013Q4")
    assert len(Timeline.of(np.arange("2000", "2010", dtype="datetime64[D]")).labels) == 40


def test_rows_whose_horizon_reaches_into_the_test_period_are_dropped():
    days = dates("2013-03-31", "2013-06-30", "2013-09-30", "NaT", "2014-06-30").repeat(20)
    timeline, risky = Timeline.of(days), np.arange(100) % 2 == 0
    training, test, name = timeline.split(12, risky)
    assert training[::20].tolist() == [True, True, False, False, False]
    assert (test[::20].tolist(), name) == ([False, False, False, False, True], "2014Q2")
    assert timeline.split(0, risky)[0][::20].tolist() == [True, True, True, False, False]
