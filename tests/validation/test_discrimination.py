import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from lendwood.schema.truth import Truth
from lendwood.validation import discrimination


def tied_scores(seed, rows=60):
    generator = np.random.default_rng(seed)
    risky = np.arange(rows) % 3 == 0
    return (generator.normal(size=rows) + risky).round(1), risky, generator.uniform(0.1, 3, rows)


@given(st.integers(0, 10_000))
def test_figures_equal_scikit_learns(seed):
    scores, risky, weight = tied_scores(seed)
    pd = 1 / (1 + np.exp(-scores))
    found = discrimination.performance(scores, pd, Truth(risky, weight), np.zeros(1))
    assert found.auc == pytest.approx(metrics.roc_auc_score(risky, scores, sample_weight=weight))
    assert found.log_loss == pytest.approx(metrics.log_loss(risky, pd, sample_weight=weight))
    assert found.brier == pytest.approx(metrics.brier_score_loss(risky, pd, sample_weight=weight))


def test_ks_equals_scipys_and_survives_thinning():
    scores, risky, _ = tied_scores(1, rows=5000)
    scores += np.linspace(0, 0.01, 5000)
    truth = Truth(risky, np.ones(5000))
    expected = stats.ks_2samp(scores[risky], scores[~risky]).statistic
    curves = discrimination.curves(scores, truth)
    assert discrimination.judge(scores, risky * 0.5, truth, 1).ks == pytest.approx(expected)
    assert np.max(curves.risky - curves.non_risky) == pytest.approx(expected)
    assert len(curves.risky) < 210
    assert (curves.everyone[0], curves.everyone[-1]) == (0, 1)


def test_delong_error_equals_the_definition():
    scores, risky, _ = tied_scores(2)
    wins = (np.sign(scores[risky][:, None] - scores[~risky]) + 1) / 2
    variance = wins.mean(1).var(ddof=1) / risky.sum() + wins.mean(0).var(ddof=1) / (~risky).sum()
    test = discrimination.auc_test(0.9, scores, Truth(risky, np.ones(60)))
    assert test.standard_error == pytest.approx(variance**0.5)
    assert test.p == pytest.approx(1 - stats.norm.cdf((0.9 - wins.mean()) / variance**0.5))


def test_copies_of_a_firm_do_not_narrow_the_interval():
    scores, risky, _ = tied_scores(3, rows=200)
    error = discrimination.delong_error(scores, Truth(risky, np.ones(200)))

    def width(firms):
        truth = Truth(np.repeat(risky, 9), np.ones(1800), firms)
        resampled = discrimination.resampled_aucs([np.repeat(scores, 9)], truth, seed=1)
        return np.ptp(discrimination.interval(resampled[0]))

    assert width(np.repeat(np.arange(200), 9)) == pytest.approx(3.92 * error, rel=0.15)
    assert width(None) == pytest.approx(3.92 * error / 3, rel=0.15)
