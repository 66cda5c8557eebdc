"""The tuned model and the scorecard."""

import math

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from lendwood import LendwoodError
from lendwood.ensemble.points import points_table
from lendwood.methods.by_name import fit
from lendwood.methods.categories import encode_categories
from lendwood.methods.folds import assign_folds
from lendwood.methods.logistic import fit_logistic
from lendwood.methods.settings import Settings
from lendwood.schema.predictor import Predictor
from tests.methods.samples import mixed_sample, sample_of

both = pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard"])


def hidden_ratio(rng, rows):
    """Risk follows the quotient of two columns that both mostly measure size."""
    size, margin = rng.lognormal(0, 2, rows), rng.normal(size=rows)
    values = np.column_stack([size * np.exp(0.03 * margin), size, rng.normal(size=(rows, 2))])
    return sample_of(values, 2 * margin + values[:, 2] + rng.logistic(size=rows) > 2)


def test_a_hidden_ratio_is_found_and_named():
    rng = np.random.default_rng(0)
    training, new = hidden_ratio(rng, 2000), hidden_ratio(rng, 2000)
    model, plain = (fit(training, Settings(ratios=ratios)) for ratios in (True, False))
    assert model.features.ratios[0].name(["sales", "assets", "c", "d"]) == "sales / assets"
    assert not plain.features.ratios
    ours, without = (roc_auc_score(new.risky, m.log_odds(new.values)) for m in (model, plain))
    assert ours > without + 0.1


@pytest.mark.parametrize("seed", range(6))
def test_noise_keeps_no_ratio_and_shows_no_confidence(seed):
    rng = np.random.default_rng(seed)
    firms = np.repeat(np.arange(150), 8) if seed % 2 else np.arange(1200)
    values = rng.normal(size=(1200, 12))[firms] + 0.05 * rng.normal(size=(1200, 12))
    risky = np.sort(rng.random(1200) < 0.2)[firms * (1200 // (firms.max() + 1))]
    model = fit(sample_of(values, risky, groups=firms), Settings(seed=seed))
    assert not model.features.ratios
    assert model.log_odds(rng.normal(size=(500, 12))).std() < 0.6


@both
@pytest.mark.parametrize("seed", range(3))
def test_constraints_hold_for_the_whole_model(method, seed):
    rng = np.random.default_rng(seed)
    sample = hidden_ratio(rng, 1500)
    sample.values[:, 3] += np.sin(3 * sample.values[:, 3]) * sample.risky
    sample.values[rng.random(sample.values.shape) < 0.05] = np.nan
    directions = (0, -1, 1, 1) if seed else (0, 0, -1, 1)
    model = fit(sample, Settings(method=method, directions=directions))
    for column in np.flatnonzero(directions):
        grid = np.sort(sample.values[:80, column][np.isfinite(sample.values[:80, column])])
        rows = np.repeat(sample.values[:60], len(grid), axis=0)
        rows[:, column] = np.tile(grid, 60)
        rises = np.diff(model.log_odds(rows).reshape(60, -1), axis=1) * directions[column]
        assert rises.min() > -1e-12


@both
def test_separable_data_gives_finite_scores(method):
    values = np.random.default_rng(0).normal(size=(500, 3))
    values[:, 0] += np.sign(values[:, 0])
    scores = fit(sample_of(values, values[:, 0] > 0), Settings(method=method)).log_odds(values)
    assert np.abs(scores).max() < 40
    assert roc_auc_score(values[:, 0] > 0, scores) > 0.999


@both
def test_blanks_that_are_mostly_risky_score_as_such(method):
    rng = np.random.default_rng(0)
    values, risky = rng.normal(size=(1000, 3)), rng.random(1000) < 0.1
    values[:100, 0], risky[:100] = np.nan, np.arange(100) < 90
    assert (
        fit(sample_of(values, risky), Settings(method=method)).probability(values[:100]).mean()
        > 0.8
    )


@both
def test_a_blank_where_training_had_none_does_not_flatter(method):
    sample = mixed_sample()
    model, blank = fit(sample, Settings(method=method)), sample.values.copy()
    blank[:, 0] = np.nan
    assert model.probability(blank).mean() > model.probability(sample.values).mean() + 0.1


@both
def test_thousands_of_categories_do_not_leak_the_outcome(method):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=8000), rng.integers(3000, size=8000)])
    sample = sample_of(values, 1.5 * values[:, 0] + rng.logistic(size=8000) > 1.5, [0, 3000])
    model = fit(sample.take(np.arange(4000)), Settings(method=method))
    ours = roc_auc_score(sample.risky[4000:], model.log_odds(values[4000:]))
    assert ours > roc_auc_score(sample.risky[4000:], values[4000:, 0]) - 0.01


def test_a_firms_own_outcomes_stay_out_of_its_category():
    firms = np.repeat(np.arange(200), 5)
    sample = sample_of(1.0 * firms[:, None], firms % 4 == 0, [200], groups=firms)
    numbers, training = encode_categories(sample, 0, seed=1)
    assert numbers[0] > 0 > numbers[1]
    np.testing.assert_allclose(training, 0, atol=1e-12)


def test_a_single_firm_is_too_few():
    values = np.arange(20.0)[:, None]
    with pytest.raises(LendwoodError, match="at least two firms"):
        fit(sample_of(values, values[:, 0] > 9, groups=np.zeros(20, int)), Settings())


def test_folds_are_stratified_and_keep_firms_whole():
    rng = np.random.default_rng(0)
    firms = rng.integers(300, size=2000)
    risky = firms % 7 == 0
    folds = assign_folds(risky, firms, 5, seed=3)
    assert len(set(zip(firms, folds, strict=True))) == len(set(firms))
    np.testing.assert_allclose(np.bincount(folds, risky), risky.sum() / 5, rtol=0.15)
    assert np.ptp(np.bincount(assign_folds(risky, None, 5, seed=3), risky)) <= 1


def test_logistic_regression_equals_scikit_learns():
    sample = mixed_sample(blank_share=0)
    weight = np.random.default_rng(0).exponential(size=len(sample))
    intercept, slopes = fit_logistic(sample.values.T, sample.risky, weight, 2.0, np.zeros(5))
    theirs = LogisticRegression(alpha=2, tol=1e-10).fit(sample.values, sample.risky, weight)
    np.testing.assert_allclose(
        [intercept, *slopes], [*theirs.intercept_, *theirs.coef_[0]], atol=2e-3
    )


def test_points_add_up_to_the_scorecards_odds():
    sample = mixed_sample()
    model = fit(sample, Settings(method="scorecard"))
    predictors = [Predictor(name, "numeric") for name in "abcd"]
    table = points_table(model, [*predictors, Predictor("e", "categorical", tuple("wxyz"))])
    first_column = [row.points for row in table.rows if row.column == "a" and row.bin]
    assert len(first_column) > 3 and first_column == sorted(first_column, reverse=True)

    lowest = np.array([[-9, -9, -9, np.nan, 2]])
    chosen = [
        row.points
        for row in table.rows
        if {"d": row.bin is None, "e": "y" in (row.bin or "")}.get(
            row.column, (row.bin or "").startswith(("≤", "(-∞"))
        )
    ]
    odds_of_good = math.exp(-model.log_odds(lowest)[0])
    assert table.base + sum(chosen) == pytest.approx(600 + 20 * math.log2(odds_of_good / 50))
