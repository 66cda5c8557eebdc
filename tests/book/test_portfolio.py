import json

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

import lendwood
from lendwood import LendwoodError
from lendwood.book.factors import basel_correlation, default_given_other

norm = stats.norm
LOAN = {"core": "C", "exposure": 1000, "pd": 0.05, "core_pd": 0.01, "guarantee": 0.8, "lgd": 0.5}


def assess(*loans, **options):
    return lendwood.portfolio([LOAN | loan for loan in loans or [{}]], **options)


def uniform(loans, pd, **options):
    book = {"pd": np.full(loans, pd), "exposure": np.ones(loans)}
    return lendwood.portfolio(book, lgd=1, **options)


def both_below(first, second, correlation):
    cov = [[1, correlation], [correlation, 1]]
    return stats.multivariate_normal(cov=cov).cdf(norm.ppf([first, second]))


@pytest.mark.parametrize("correlation", [0, 0.12, 0.5, 0.9, 0.995])
@pytest.mark.parametrize(
    ("pd", "core_pd"), [(0.05, 0.01), (0.0005, 0.0005), (0.9, 0.2), (1e-3, 0.5)]
)
def test_joint_default_is_the_bivariate_normal(pd, core_pd, correlation):
    given = default_given_other(*norm.ppf([[pd], [core_pd]]), np.array([correlation]))
    assert core_pd * given[0] == pytest.approx(both_below(pd, core_pd, correlation), rel=1e-6)


def test_basel_correlation():
    assert basel_correlation(np.array([0, 0.01, 1])) == pytest.approx([0.24, 0.19278, 0.12], 1e-4)


def test_one_loan_by_hand():
    result = assess(economy_correlation=0.2, chain_correlation=0.25)
    joint = both_below(0.05, 0.01, 0.2 + 0.8 * 0.5)
    loan, core = result.loans.to_dicts()[0], result.cores.to_dicts()[0]
    assert loan["joint_pd"] == pytest.approx(joint)
    assert loan["joint_pd"] > 5 * 0.05 * 0.01
    assert loan["expected_loss_without_guarantee"] == pytest.approx(25)
    assert loan["expected_loss"] == pytest.approx(500 * (0.2 * 0.05 + 0.8 * joint))
    assert core["loss_if_core_defaults"] == pytest.approx(500 * joint / 0.01)
    assert core["loss_if_chain_defaults"] == 500


def test_simulated_joint_default_is_the_bivariate_normal():
    result = assess({"pd": 0.1, "core_pd": 0.05}, scenarios=400_000)
    joint = both_below(0.1, 0.05, result.loans["correlation"][0])
    for share, expected in ((result.losses == 500, joint), (result.losses > 0, 0.1)):
        assert share.mean() == pytest.approx(expected, abs=4 * np.sqrt(expected / 400_000))


def test_a_large_uniform_book_agrees_with_the_one_factor_formula():
    def vasicek(level):
        return 5000 * norm.cdf((norm.ppf(0.02) + np.sqrt(0.15) * norm.ppf(level)) / np.sqrt(0.85))

    result = uniform(5000, 0.02, economy_correlation=0.15, scenarios=200_000)
    assert result.losses.mean() == pytest.approx(100, rel=0.01)
    for tail, tolerance in zip(result.tails, (0.02, 0.04), strict=True):
        shortfall = integrate.quad(vasicek, tail.confidence, 1)[0] / (1 - tail.confidence)
        assert tail.loss == pytest.approx(vasicek(tail.confidence), rel=tolerance)
        assert tail.expected_shortfall == pytest.approx(shortfall, rel=tolerance)
        assert tail.loss_interval[0] < tail.loss < tail.loss_interval[1]


@pytest.mark.parametrize(("correlation", "critical"), [(0, 19), (0.05, 35), (0.2, 77)])
def test_the_basel_committees_critical_counts(correlation, critical):
    """Working paper 14: the least k with P(D ≥ k) ≤ 1%, for 1,000 loans at a PD of 1%."""
    result = uniform(1000, 0.01, economy_correlation=correlation, scenarios=200_000)
    assert result.tails[0].loss + 1 == pytest.approx(critical, rel=0.03)


def test_independent_defaults_are_binomial():
    losses = uniform(20, 0.3, economy_correlation=0).losses.astype(int)
    observed = np.bincount(losses.clip(max=14))
    expected = np.diff([0, *stats.binom.cdf(range(14), 20, 0.3), 1]) * len(losses)
    assert stats.chisquare(observed, expected).pvalue > 0.001


def mixed_book():
    random = np.random.default_rng(0)
    chain = random.integers(8, size=300)
    return pl.DataFrame(
        {
            "core": [f"C{number}" for number in chain],
            "core_pd": (chain + 1) / 100,
            "exposure": random.lognormal(5, 1, 300),
            "pd": random.beta(1, 15, 300),
            "guarantee": random.random(300),
        }
    )


def test_the_simulation_agrees_with_the_exact_expected_loss():
    result = lendwood.portfolio(mixed_book())
    for losses, exact in (
        (result.losses, result.expected_loss),
        (result.losses_without_guarantee, result.expected_loss_without_guarantee),
    ):
        assert losses.mean() == pytest.approx(exact, abs=4 * stats.sem(losses))
    assert result.cores["share"].sum() == pytest.approx(1)


def test_the_seed_fixes_the_result_at_any_thread_count():
    one, many, other = (
        lendwood.portfolio(mixed_book(), scenarios=5000, **options).to_json()
        for options in ({"n_jobs": 1}, {"n_jobs": 3}, {"seed": 2})
    )
    assert one == many
    assert one["tails"] != other["tails"]


def test_one_chain_is_riskier_than_many():
    one, many = (assess(*({"core": f"C{n % chains}"} for n in range(100))) for chains in (1, 100))
    assert one.expected_loss == pytest.approx(many.expected_loss)
    assert one.tails[1].loss > 2 * many.tails[1].loss
    assert (one.herfindahl, many.herfindahl) == pytest.approx((1, 0.01))


def test_loans_to_one_firm_default_together():
    assert set(assess({"firm": "A"}, {"firm": "A"}).losses_without_guarantee) == {0, 1000}
    assert set(assess({"firm": "A"}, {"firm": "B"}).losses_without_guarantee) == {0, 500, 1000}


@pytest.mark.parametrize("correlation", [None, 0, 1])
@pytest.mark.parametrize(
    ("pd", "core_pd", "loss"), [(0.0, 0.5, 0), (1.0, 0.0, 100), (1.0, 1.0, 500), (0.0, 0.0, 0)]
)
def test_certain_outcomes(pd, core_pd, loss, correlation):
    loan = {"pd": pd, "core_pd": core_pd}
    result = assess(loan, economy_correlation=correlation, scenarios=1000)
    assert (result.expected_loss, result.tails[1].loss) == pytest.approx((loss, loss))
    json.dumps(result.to_json(), allow_nan=False)


def test_a_rating_stands_in_for_a_missing_core_pd():
    loans = [{"R9": "D"}, {"core_pd": None}, {"core": "E", "core_pd": None, "R9": "bb＋"}]
    assert assess(*loans, rating_scale="international").loans["core_pd"].to_list() == [
        0.01,
        0.01,
        0.006,
    ]
    result = assess(*loans, rating_pds={"bb+": 0.03})
    assert result.to_json()["assumptions"]["rating_pds"] == {"BB+": 0.03}


def test_spellings_of_a_core_enterprise_are_one_chain():
    cores = ["North Motors", "north\u00a0motors", "000035", "000035.SZ", "35"]
    result = assess(*({"core": core} for core in cores))
    assert dict(result.cores["core", "loans"].rows()) == {"North Motors": 2, "000035": 2, "35": 1}


def test_refused_loans_count_unless_left_out():
    loans = [{"decision": "refuse"}, {"decision": "approve", "exposure": 7}]
    assert (assess(*loans).exposure, assess(*loans).book.refused) == (1007, 1)
    assert assess(*loans, approved_only=True).loans["row", "exposure"].rows() == [(2, 7)]


def test_assumed_terms_fill_only_blanks():
    blank = {"lgd": None, "guarantee": None}
    result = assess({}, blank, blank | {"core": None}, lgd=0.3, guarantee=0.6)
    assert result.loans["lgd", "guarantee"].rows() == [(0.5, 0.8), (0.3, 0.6), (0.3, 0)]
    assert result.book.assumed == {"lgd": 2, "guarantee": 1}


@pytest.mark.parametrize(
    ("loan", "options", "message"),
    [
        ({"pd": None}, {}, "row 2, column 'pd': a blank is not a PD"),
        ({"lgd": 45.0}, {}, "Write 0.4 or 40%"),
        ({"exposure": -5}, {}, "not an exposure"),
        ({"core": None}, {}, "guaranteed, but the loan has no core enterprise"),
        ({"core_pd": 0.02}, {}, "can have only one PD"),
        ({"core": "E", "core_pd": None}, {}, "'E' guarantees this loan, but has no PD or rating"),
        ({"core": "E", "core_pd": None, "R9": "Baa"}, {}, "rating_pds=.RATING=PD"),
        (
            {},
            {"chain_correlation": float("nan")},
            "chain_correlation= must be at least 0 and at most 1",
        ),
        ({}, {"scenarios": 500}, "at least 1,000, the fewest that show a 99.9% loss"),
        ({}, {"scenarios": 10**9}, "at most 10,000,000"),
        ({}, {"confidence": [99]}, "Write 99% as 0.99"),
        ({}, {"rating_pds": ["AA=low"]}, "needs a PD from 0 to 1 like 0.002"),
    ],
)
def test_bad_input_is_named(loan, options, message):
    with pytest.raises(LendwoodError, match=message):
        assess({}, loan, **options)


def test_the_command(tmp_path, cli):
    text = "firm;core;Saldo;pd;core_rating;guarantee;lgd\n007;0035;1.000,50;5%;AA;80%;0,5\n"
    (tmp_path / "loans.csv").write_text(text)
    command = "portfolio", "loans.csv", "--map", "exposure=Saldo", "--rating-scale", "international"
    result = json.loads(cli(*command, "--json", "-o", "losses.csv").stdout)
    assert result["expected_loss_without_guarantee"] == pytest.approx(25.0125)
    assert (result["loans"][0]["firm"], result["cores"][0]["core"]) == ("007", "0035")
    written = pl.read_csv(tmp_path / "losses.csv")["expected_loss"]
    assert written.to_list() == [result["expected_loss"]]
    summary = cli(*command).stdout
    assert all(part in summary for part in ("99.9% expected shortfall", "AA 0.05%", "--seed"))


@pytest.mark.parametrize(
    ("lang", "title"), [("en", "Portfolio loss report"), ("zh", "组合损失报告")]
)
@pytest.mark.parametrize("loan", [{"core": "<script>x</script>"}, {"core": None, "guarantee": 0}])
def test_the_report(tmp_path, visit, lang, title, loan):
    assess(loan, report=tmp_path / "report.html", lang=lang)
    page = visit(tmp_path / "report.html")
    assert page.inner_text("h1") == title
    assert page.locator("svg:visible").count() == 2
    assert page.locator("script").count() == 0
    assert (loan["core"] or "") in page.inner_text("#loans")
