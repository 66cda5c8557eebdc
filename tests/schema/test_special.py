import numpy as np
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.schema.special import find_codes, sorted_sample
from tests.panels import coded

generator = np.random.default_rng(1)
AMOUNTS = {
    "normal": generator.normal(size=2000),
    "skewed": generator.lognormal(8, 1.5, 2000).round(),
    "mostly zero": generator.lognormal(8, 1, 2000) * (generator.random(2000) < 0.2),
    "counts": generator.poisson(1.5, 2000).astype(float),
    "capped": generator.normal(60, 30, 2000).clip(0, 100).round(),
    "terms": generator.choice([6.0, 12, 24, 36, 60], 2000),
    "flag": generator.choice([0.0, 1], 2000),
    "signs": generator.choice([-1.0, 0, 1], 2000),
}


@pytest.mark.parametrize("name", AMOUNTS)
def test_amounts_hold_no_code(name):
    assert find_codes(sorted_sample(AMOUNTS[name])) == ()


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("capped", (-9, -8, -7)),
        ("skewed", (-1, 99999999)),
        ("normal", (-999,)),
        ("counts", (96, 98)),
        ("capped", (365243,)),
    ],
)
def test_values_that_repeat_apart_from_the_rest_are_codes(name, codes):
    assert find_codes(sorted_sample(np.append(AMOUNTS[name], np.repeat(codes, 60)))) == codes


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard"])
def test_a_code_has_a_risk_of_its_own_outside_the_order(method):
    model = lendwood.train(coded(), risky=1, method=method, decreasing=["months"])
    scored = model.score(pl.DataFrame({"months": [-9, -7, *range(0, 84, 4)], "debt": 0.0}))
    np.testing.assert_allclose(scored["pd"][:3], [0.6, 0.03, 0.48], atol=0.08)
    assert (np.diff(scored["pd"][2:]) <= 0).all()
    assert "code -9" in scored["reason_1"][0]
    assert (scored["flags"] == "").all()


def test_a_declared_code_may_lie_among_the_amounts():
    data = coded().with_columns(pl.col("months").replace({-7: 40.5}))
    model = lendwood.train(data, risky=1, method="scorecard", special="months=40.5")
    assert model.schema.predictors[0].special == (-9, 40.5)
    low, code, high = model.score({"months": [40, 40.5, 41], "debt": [0] * 3})["pd"]
    assert code < 0.08 < 0.15 < high <= low
    with pytest.raises(LendwoodError, match="special="):
        lendwood.train(data, risky=1, special="months=low")


def test_the_whole_is_no_code_in_a_column_of_shares():
    assert find_codes(np.append(np.linspace(0, 0.3, 200), [1] * 30)) == ()
