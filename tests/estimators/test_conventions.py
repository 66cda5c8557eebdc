"""The estimators as scikit-learn and its users expect them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lendwood
from lendwood import (
    C45Classifier,
    LendwoodError,
    RandomSubspaceClassifier,
    RealAdaBoostClassifier,
    RSRABClassifier,
    ScorecardClassifier,
    TunedRSRABClassifier,
)

CLASSES = [getattr(lendwood, name) for name in lendwood.__all__ if name.endswith("Classifier")]
every_class = pytest.mark.parametrize("make", CLASSES)


def exemptions(estimator):
    reason = "as in WEKA, the number of rows matters too, so a weight of 2 is not two rows"
    if isinstance(estimator, TunedRSRABClassifier | ScorecardClassifier):
        reason = "weights are rescaled to average 1, so that their unit does not matter"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks([make() for make in CLASSES], expected_failed_checks=exemptions)
def test_scikit_learn_check(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def firms():
    rng = np.random.default_rng(0)
    cash, sector = rng.normal(size=400), rng.choice(["auto", "retail", "steel"], 400)
    label = np.where(2 * (sector == "steel") - 2 * cash + rng.logistic(size=400) > 1, "bad", "ok")
    return {
        "cash": np.where(rng.random(400) < 0.1, np.nan, cash),
        "sector": [None if rng.random() < 0.1 else str(name) for name in sector],
        "age": rng.integers(1, 30, 400),
    }, label


@every_class
def test_every_kind_of_input_gives_the_same_model(make, firms):
    columns, label = firms
    frame = pd.DataFrame(columns)
    expected = make().fit(frame, label).predict_proba(frame)
    assert expected[label == "bad", 0].mean() > expected[label == "ok", 0].mean() + 0.2
    for X in (
        frame.astype({"sector": "category", "age": "Int64"}),
        frame.to_numpy(),
        frame.to_numpy().tolist(),
        pl.DataFrame(columns),
        pl.DataFrame(columns).cast({"sector": pl.Categorical}),
    ):
        np.testing.assert_array_equal(make().fit(X, label).predict_proba(X), expected)


@every_class
def test_threads_and_pickling_change_nothing(make, firms):
    frame, label = pd.DataFrame(firms[0]), firms[1]
    alone, together = (make(n_jobs=jobs).fit(frame, label) for jobs in (1, 4))
    together.predict_proba(frame)
    copy = pickle.loads(pickle.dumps(together))
    np.testing.assert_array_equal(alone.predict_proba(frame), copy.predict_proba(frame))


@every_class
def test_an_unseen_category_and_infinity_count_as_missing(make, firms):
    model = make().fit(pd.DataFrame(firms[0]), firms[1])
    odd = pd.DataFrame({"cash": [np.inf, np.nan], "sector": ["ships", None], "age": [3, 3]})
    first, second = model.predict_proba(odd)
    np.testing.assert_array_equal(first, second)


@every_class
def test_weights_that_sum_to_one_say_how_to_rescale(make, firms):
    with pytest.raises(LendwoodError, match="multiply each by 400"):
        make().fit(pd.DataFrame(firms[0]), firms[1], np.full(400, 1 / 400))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (RSRABClassifier(rate=1.5), "rate= must be above 0 and at most 1"),
        (RandomSubspaceClassifier(members=0), "members= must be at least 1"),
        (RealAdaBoostClassifier(epsilon=-1), "epsilon= must be above 0"),
        (C45Classifier(n_jobs=0), "n_jobs= cannot be 0"),
        (TunedRSRABClassifier(increasing=["debt"]), "'debt', which is not a predictor"),
        (TunedRSRABClassifier(increasing=["sector"]), "categories have no order"),
        (ScorecardClassifier(increasing=["age"], decreasing=[2]), "named by both"),
        (ScorecardClassifier(risky="worse"), "is not one of"),
    ],
)
def test_bad_parameters_are_named(estimator, message, firms):
    with pytest.raises(LendwoodError, match=message):
        estimator.fit(pd.DataFrame(firms[0]), firms[1])


def test_grid_search_over_a_pipeline(firms):
    X, label = pd.DataFrame(firms[0]).drop(columns="sector"), firms[1]
    pipeline = clone(make_pipeline(StandardScaler(), RSRABClassifier(members=3)))
    search = GridSearchCV(pipeline, {"rsrabclassifier__rate": [0.5, 1.0]}, cv=3, scoring="roc_auc")
    assert search.fit(X, label).best_score_ > 0.7


def test_a_tree_prints_as_text():
    frame = pd.DataFrame({"cash": [1, 2, 3, 4, 5, 6, 7, 8.5]})
    tree = C45Classifier().fit(frame, ["bad"] * 3 + ["ok"] * 5)
    assert str(tree) == "cash <= 3: bad (3.0)\ncash > 3: ok (5.0)"
