"""Against the worked examples of IFRS 9 and the risk weights of Basel's CRE99."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import norm

import lendwood
from lendwood import LendwoodError
from lendwood.book.factors import Economy, obligors
from tests.book.loans import SIZES, random_book

PDS = np.array([0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20]) / 100
WEIGHTS = {
    50: [17.47, 26.36, 43.97, 61.88, 82.06, 102.09, 114.17, 133.20, 171.63, 211.76],
    5: [13.69, 20.71, 34.68, 48.81, 64.35, 78.71, 86.74, 99.79, 130.23, 167.48],
}
BACKED = {"core": "C", "core_pd": 0.001, "guarantee": 0.5}


def loan(options=None, **cells):
    book = [{"exposure": 100, "pd": 0.02} | cells]
    return lendwood.portfolio(book, scenarios=0, **options or {}).loans.row(0, named=True)


def test_a_pd_is_brought_to_the_term():
    assert loan(term_months=3)["pd_to_maturity"] == pytest.approx(0.005038, abs=5e-7)
    assert loan(term_days=90)["expected_loss"] == pytest.approx(40 * (1 - 0.98 ** (90 / 365)))
    assert loan(pd=1 - 0.98**5, horizon_months=60)["expected_loss"] == pytest.approx(0.8)
    assert loan(term_days=1000)["expected_loss"] == pytest.approx(0.8)
    assert loan({"as_of": "2024-01-01"}, maturity="2024-03-31")["term_days"] == 90


def test_the_core_enterprises_pd_is_brought_to_the_term_too():
    options, short = {"economy_correlation": 0.2}, 1 - np.array([0.98, 0.999]) ** 0.2
    same = loan(options, **BACKED | {"pd": short[0], "core_pd": short[1]})
    assert loan(options, **BACKED, term_days=73)["joint_pd"] == pytest.approx(same["joint_pd"])


@pytest.mark.parametrize(("z", "percent"), [(-1, 3.4377), (0, 1.4287), (1, 0.5255)])
def test_the_pd_in_a_given_economy(z, percent):
    given = obligors(np.array([0.02]), np.array([0.12]), 0.0).given(Economy(z, 0))
    assert 100 * norm.cdf(given.threshold[0]) == pytest.approx(percent, abs=5e-5)


def test_a_base_scenario_does_not_understate_the_provision():
    assert loan({"economy": {"0": 1}})["ecl"] == pytest.approx(0.8)


def test_the_standards_example_8():
    assert loan(exposure=1e6, pd=0.005, lgd=0.25)["ecl"] == pytest.approx(1250)


def test_the_transition_groups_weighted_scenarios():
    states = (norm.ppf(0.1) - np.sqrt(0.95) * norm.ppf([0.03, 0.07, 0.17])) / np.sqrt(0.05)
    options = {
        "economy": dict(zip(map(str, states), [0.2, 0.5, 0.3], strict=True)),
        "economy_correlation": 0.05,
    }
    assert loan(options, exposure=1000, lgd=1, pd=0.1)["ecl"] == pytest.approx(92)


@pytest.mark.parametrize(
    ("cells", "stage"),
    [
        ({"days_overdue": 30}, 1),
        ({"days_overdue": 31}, 2),
        ({"pd_at_origination": 0.011}, 1),
        ({"pd_at_origination": 0.01}, 2),
        ({"五级分类": "关注类"}, 2),
        ({"days_overdue": 90}, 3),
        ({"days_overdue": 0, "Days past due": 120}, 3),
        ({"五级分类": "次级"}, 3),
    ],
)
def test_each_stage_by_hand(cells, stage):
    yearly = 0.02 / 1.1, 0.98 * 0.02 / 1.1**2, 0.98**2 * 0.02 / 1.1**3
    found = loan(term_days=3 * 365, rate=0.1, **cells)
    assert found["stage"] == stage
    assert found["ecl"] == pytest.approx(40 * [yearly[0], sum(yearly), 1][stage - 1])
    assert (found["rwa"] == 0) == (stage == 3)


@pytest.mark.parametrize("sales", WEIGHTS)
def test_basels_table(sales):
    book = {"pd": PDS, "exposure": [1] * 10, "sales": [sales] * 10}
    found = lendwood.portfolio(book, sme_sales="5,50", scenarios=0).loans["risk_weight"]
    assert (100 * found).to_list() == pytest.approx(WEIGHTS[sales], abs=0.006)


@pytest.mark.parametrize(
    ("years", "percent"), [(0.25, 56.67), (1, 65.14), (5, 110.26), (9, 110.26)]
)
def test_maturity(years, percent):
    assert loan(pd=0.01, term_days=365 * years)["rwa"] == pytest.approx(percent, abs=0.006)


def test_the_floor_collateral_and_substitution():
    assert loan(pd=0.0001)["rwa"] == pytest.approx(17.47, abs=0.006)
    assert loan(receivables=100)["rwa"] == pytest.approx(102.09 * 28 / 40, abs=0.006)
    assert loan(**BACKED)["rwa"] == pytest.approx((102.09 + 26.36) / 2, abs=0.006)
    assert loan(**BACKED | {"core_pd": 0.1})["rwa"] == pytest.approx(102.09, abs=0.006)


def test_a_domestic_rating_is_not_an_international_one():
    rated = {"core": "C", "core_rating": "AA", "guarantee": 1}
    assert loan(**rated, rating_scale="china")["core_pd"] == 0.01
    assert loan({"rating_scale": "international"}, **rated)["core_pd"] == 0.0005
    with pytest.raises(LendwoodError, match="rating_scale"):
        loan(**rated)


def test_a_lenders_own_headers():
    book = [{"pd": 0.02, "融资余额": 100, "LGD (%)": 45}]
    assert lendwood.portfolio(book).expected_loss == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"LGD pct": 45}, "LGD pct"),
        ({"LGD (%)": 0.45}, "0.45"),
        ({"lgd": "#REF!"}, "spreadsheet's error"),
        ({"sales": 5}, "sme_sales"),
        ({"maturity": "2024-01-01"}, "as_of"),
        ({"rate": 4.35}, "rate"),
    ],
)
def test_no_default_stands_in_silently(cells, message):
    with pytest.raises(LendwoodError, match=message):
        loan(**cells)


def test_a_default_releases_no_provision():
    terms = BACKED | {"guarantee": 1, "core_pd": 0.05, "term_days": 1800, "pd": 0.3}
    assert loan(**terms, days_overdue=90)["ecl"] > loan(**terms, days_overdue=60)["ecl"]


def test_a_default_is_the_borrowers():
    book = {"firm": ["A", "a", "B"], "pd": [0.1] * 3, "exposure": [1] * 3, "dpd": [0, 95, 0]}
    assert lendwood.portfolio(book).loans["stage"].to_list() == [3, 3, 1]


def test_subtotals_are_no_loans_and_currencies_are_not_summed(tmp_path):
    path, text = tmp_path / "book.csv", "firm,pd,exposure\nA,2%,$100\nB,4%,$200\n"
    path.write_text(text + "K Total,3.3%,$300\nC,1%,$50\n")
    assert lendwood.portfolio(path).exposure == 350
    path.write_text(text + "Maximum Ltd,1%,$50\nMaximum,4%,$200\n中位数,2%,$100\n", "utf-8")
    assert lendwood.portfolio(path).exposure == 350
    path.write_text(text + "C,1%,50 EUR\n")
    with pytest.raises(LendwoodError, match="another currency"):
        lendwood.portfolio(path)


def test_stress_tests_by_hand():
    book = [
        {"exposure": 100, "pd": 0.02, "sector": "Retail"} | BACKED,
        {"exposure": 100, "pd": 0.01},
    ]
    options = {"sector_shock": {"retail": 3}, "lgd_shock": [0.1], "economy_correlation": 0.12}
    result = lendwood.portfolio(book, scenarios=0, **options)
    tests = {test.kind: test.expected_loss for test in result.stress}

    def changed(**cells):
        return lendwood.portfolio([book[0] | cells, book[1]], scenarios=0, **options).expected_loss

    assert tests["sector"] == pytest.approx(changed(pd=0.06))
    assert tests["core_downgrade"] == pytest.approx(changed(core_pd=0.004))
    assert tests["core_default"] == pytest.approx(result.cores["loss_if_core_defaults"][0] + 0.4)
    assert tests["lgd"] == pytest.approx(1.25 * tests["base"])
    alone = lendwood.portfolio(book[1:], scenarios=0, economy_correlation=0.12).stress[2]
    bad_year = norm.cdf((norm.ppf(0.01) + 0.12**0.5 * norm.ppf(0.99)) / 0.88**0.5)
    assert (alone.size, alone.expected_loss) == pytest.approx((100, 40 * bad_year))


@pytest.mark.parametrize("seed", range(4))
def test_properties(seed):
    book = random_book(seed, overdue=True)
    options = SIZES | {"scenarios": 0, "economy": {"-1": 0.3, "0.4": 0.7} if seed % 2 else {}}
    result = lendwood.portfolio(book, **options)
    riskier = lendwood.portfolio(book.with_columns(pl.col("pd") ** 0.8), **options).loans
    bare = lendwood.portfolio(book.with_columns(guarantee=0), **options).loans
    assert (riskier["ecl"] >= result.loans["ecl"] - 1e-9).all()
    for cost in ("expected_loss", "ecl", "rwa"):
        assert (result.loans[cost] <= bare[cost] + 1e-9).all()
        for parts in (result.stages, result.grades, result.cores):
            assert parts[cost].sum() == pytest.approx(getattr(result, cost))


def test_row_order_changes_nothing():
    book = random_book(0, overdue=True)
    one, other = (
        lendwood.portfolio(rows, scenarios=2000, **SIZES) for rows in (book, book.reverse())
    )
    assert_frame_equal(one.loans.drop("row"), other.loans.drop("row").reverse(), check_exact=True)
    assert (one.tails, one.stress) == (other.tails, other.stress)
