import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import norm

import lendwood
from lendwood import LendwoodError
from lendwood.book.prices import PARTS
from tests.book.loans import SIZES, random_book

APPLICANT = {"pd": 0.01, "request": 100, "term_days": 365}


def offers(*rows, **options):
    return lendwood.price([APPLICANT | row for row in rows], **options).offers


def test_one_rate_by_hand():
    capital = 0.08 * 0.6514
    offer = offers({"rate": 0.06}).row(0, named=True)
    assert offer["rate"] == pytest.approx((0.03 + 0.01 + 0.004 + 0.09 * capital) / 0.99, abs=1e-6)
    profit = 0.99 * 0.06 - 0.004 - 0.01 - 0.03 * (1 - capital)
    assert offer["proposed_return"] == pytest.approx(profit / capital, rel=1e-4)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ({}, {}, (100, "request", None)),
        ({"receivables": 50}, {}, (40, "receivables", None)),
        ({"sales": 100}, SIZES, (30, "sales", None)),
        (
            {"core": "C"},
            {"core_cap": 70, "book": [{"core": "c", "exposure": 20}]},
            (50, "core_cap", None),
        ),
        ({}, {"budget": 10}, (10, "budget", None)),
        ({"decision": "refuse"}, {}, (0, None, "refused")),
        ({"decision": "refer", "pd": None}, {}, (0, None, "referred")),
        ({"pd": 0.5}, {}, (0, None, "max_rate")),
        ({"days_overdue": 120}, {}, (0, None, "in_default")),
    ],
)
def test_what_settles_a_limit(cells, options, expected):
    offer = offers(cells, **options).row(0, named=True)
    assert offer["limit"] == pytest.approx(expected[0])
    assert (offer["limited_by"], offer["no_offer"]) == expected[1:]
    assert (offer["rate"] is None) == (offer["limit"] == 0)


def test_the_best_returns_are_funded_first():
    found = offers({"rate": 0.06}, {"rate": 0.09}, {"rate": 0.07}, budget=150)
    assert found["limit"].to_list() == pytest.approx([0, 100, 50])
    assert found["no_offer"].to_list() == ["budget", None, None]


def test_a_rate_that_cannot_be_charged_wins_no_budget():
    found = offers({"pd": 0.1, "rate": 0.9}, {"rate": 0.2}, budget=100)
    assert found["no_offer"].to_list() == ["budget", None]


@pytest.mark.parametrize(
    ("cells", "book", "limit"),
    [
        ({"申请金额(万元)": 500, "应收账款(元)": 1e6}, None, 80),
        ({"request ($000)": 500, "receivables (USD)": 1e5}, None, 80),
        ({"申请金额(万元)": "0.02亿", "应收账款": 500}, None, 200),
        ({"申请金额(万元)": 500}, {"融资余额(元)": 2e6}, 100),
        ({"申请金额": 500}, {"融资余额(万元)": 0.02}, 100),
        ({"request": 500, "receivables": "无"}, None, 0),
        ({"request": 500, "审批结果": "拒绝"}, None, 0),
        ({"request": 500, "firm": "A"}, {"exposure": 1, "firm": "a", "dpd": 120}, 0),
    ],
)
def test_a_lenders_own_files(cells, book, limit):
    lent = book and [book | {"core": "C"}]
    found = lendwood.price([cells | {"pd": 0.01, "core": "C"}], core_cap=300, book=lent)
    assert found.offered == pytest.approx(limit)


def test_a_blank_lifts_no_limit():
    assert offers({"receivables": 10}, {})["no_offer"].to_list() == [None, "no_figures"]


@pytest.mark.parametrize("seed", range(4))
def test_properties(seed):
    book, options = random_book(seed), SIZES | {"core_cap": 2000, "budget": 11_000}
    result = lendwood.price(book, **options)
    found, limit = result.offers, result.offers["limit"]
    assert result.offered <= 11_000 and result.chains["offered"].max() <= 2000
    assert {"budget", "core_cap"} & set(found["no_offer"])
    for most in (book["exposure"], 0.8 * book["receivables"], 0.3 * book["sales"]):
        assert (limit <= most).all()
    assert found[list(PARTS)].sum_horizontal().to_numpy() == pytest.approx(
        found["required_rate"].to_numpy()
    )
    assert result.chains["offered"].sum() == pytest.approx(result.offered)
    bare = lendwood.price(book.with_columns(guarantee=0), **options).offers
    assert found["guarantee_worth"].min() >= -1e-12
    assert (
        bare["required_rate"] - found["required_rate"] - found["guarantee_worth"]
    ).abs().max() < 1e-9
    riskier = lendwood.price(book.with_columns(pl.col("pd") ** 0.9), **options).offers
    assert (riskier["required_rate"] >= found["required_rate"] - 1e-12).all()
    for row in range(10):
        pd = book["pd"].clone().scatter(row, book["pd"][row] ** 0.7)
        assert (
            lendwood.price(book.with_columns(pd), **options).offers["limit"][row]
            <= limit[row] + 1e-6
        )
    backwards = lendwood.price(book.reverse(), **options).offers
    assert_frame_equal(found.drop("row"), backwards.drop("row").reverse(), check_exact=True)


def test_a_simulated_book_earns_the_hurdle():
    options = SIZES | {"economy_correlation": 0.2, "chain_correlation": 0.15, "hurdle": 0.15}
    made = lendwood.price(random_book(1, 100), **options).offers.filter(pl.col("limit") > 0)
    c = {name: made[name].to_numpy() for name in made.columns}
    years, chain = c["term_days"] / 365, made["core"].rank("dense").to_numpy() - 1
    draws, scenarios = np.random.default_rng(0), 100_000
    economy = 0.2**0.5 * draws.normal(size=(scenarios, 1))
    chains, own = (
        draws.normal(size=(scenarios, 8))[:, chain],
        draws.normal(size=(scenarios, len(made))),
    )
    fails = economy + 0.8**0.5 * (0.15**0.5 * chains + 0.85**0.5 * own) < norm.ppf(
        1 - (1 - c["pd"]) ** years
    )
    core_fails = economy + 0.8**0.5 * chains < norm.ppf(1 - (1 - c["core_pd"]) ** years)
    earned = np.where(fails, -c["lgd"] * (1 - c["guarantee"] * ~core_fails), c["rate"] * years)
    profit = (earned - (0.03 * (1 - c["capital"]) + 0.01) * years) @ c["limit"]
    returns = profit / (c["limit"] * c["capital"] * years).sum()
    noise = returns.std() / scenarios**0.5
    assert noise < 0.002 and returns.mean() == pytest.approx(0.15, abs=4 * noise)


def test_a_policy_serves_both_commands(tmp_path, cli):
    book, policy = tmp_path / "book.csv", tmp_path / "policy.toml"
    random_book(0, 20).write_csv(book)
    policy.write_text(
        "sme_sales = [300, 3000]\nhurdle = 0.2\nfunding_cost = 0.05\nstage_days = 10\n"
    )
    found = lendwood.price(book, policy=policy, funding_cost=0.03)
    assert found.mean_rate == lendwood.price(book, hurdle=0.2, **SIZES).mean_rate
    assert lendwood.portfolio(book, policy=policy, scenarios=0).assumptions.stage_days == 10
    printed = cli("price", book, "--policy", policy, "--funding-cost", "0.03", "--json")
    assert json.loads(printed.stdout)["mean_rate"] == found.mean_rate
    policy.write_text("hurdel = 0.2")
    with pytest.raises(LendwoodError, match="hurdle"):
        lendwood.price(book, policy=policy)


@pytest.mark.parametrize(("lang", "caveat"), [("en", "not a regulatory filing"), ("zh", "监管")])
@pytest.mark.parametrize("command", [lendwood.price, lendwood.portfolio])
def test_the_reports_show_each_loans_terms(tmp_path, command, lang, caveat):
    book = [{"firm": "<b>甲", "pd": 0.0123, "exposure": 4567, "lgd": 0.37, "term_days": 89}]
    command(book, report=tmp_path / "page.html", lang=lang)
    page = (tmp_path / "page.html").read_text("utf-8")
    for shown in (caveat, "&lt;b&gt;甲", "1.23", "4,567", "37", ">89<", str(date.today())):
        assert shown in page


def test_the_report_says_that_loans_were_left_out(tmp_path):
    book = [{"pd": 0.1, "exposure": 1, "decision": each} for each in ("approve", "refuse", "refer")]
    lendwood.portfolio(book, approved_only=True, report=tmp_path / "page.html")
    assert "left out: 2 in all" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")
@pytest.mark.parametrize(("core", "is_worthless"), [("Acme", True), ("600519", True), ("7", False)])
def test_a_core_enterprise_in_default_guarantees_nothing(core, is_worthless):
    backed = APPLICANT | {"firm": "A", "core": core, "core_pd": 0.001, "guarantee": 1}
    failed = {"firm": core.upper(), "core": None, "days_overdue": 120}
    in_the_book = offers(backed, book=[failed | {"exposure": 1}])
    for found in (in_the_book, offers(backed, failed)):
        assert (found["guarantee_worth"][0] == pytest.approx(0, abs=1e-9)) == is_worthless
    loans = lendwood.portfolio(
        [backed | {"exposure": 1}, failed | {"exposure": 1, "pd": 0.1}]
    ).loans
    assert loans["core_pd"][0] == (1 if is_worthless else 0.001)


def test_a_book_counts_refusals_in_any_spelling():
    rows = [{"pd": 0.01, "exposure": 1, "decision": word} for word in ("拒绝", "Declined", "通过")]
    assert lendwood.portfolio(rows, scenarios=0).book.refused == 2


@pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")
@pytest.mark.parametrize(
    "failed",
    [
        {"firm": "Acme", "pd": 1},
        {"firm": "Acme", "maturity": "2024-01-01"},
        {"借款人名称": "Acme", "逾期天数": 170},
        {"客户编号": "K2", "客户名称": "Acme", "五级分类": "次级"},
    ],
)
def test_each_sign_of_a_default_in_the_book_counts(failed):
    backed = {"firm": "A", "core": "Acme", "core_pd": 0.001, "guarantee": 1}
    book = [failed | {"core": None, "exposure": 1}]
    found = offers(backed, {"firm": "ACME"}, book=book, as_of="2024-12-31")
    assert found["guarantee_worth"][0] == pytest.approx(0, abs=1e-9)
    assert found["no_offer"].to_list() == [None, "in_default"]


@pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")
def test_a_default_counts_though_its_row_was_not_approved():
    loan = {"pd": 0.05, "exposure": 1000, "decision": "approve"}
    rows = [
        loan | {"firm": "S", "core": "A", "core_pd": 0.01, "guarantee": 1},
        loan | {"firm": "A", "days_overdue": 120, "decision": "refuse"},
        loan | {"firm": "A"},
    ]
    loans = lendwood.portfolio(rows, approved_only=True, scenarios=0).loans
    assert loans["expected_loss"].to_list() == pytest.approx([20, 400])
