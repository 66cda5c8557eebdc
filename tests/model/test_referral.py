from itertools import product

import numpy as np
import polars as pl
import pytest

import lendwood
from lendwood.model.referral import plausible_values
from tests.panels import firms

NUMBERS = ["R1", "debt", "noise"]


def with_blanks(data, share=0.05, seed=0):
    generator = np.random.default_rng(seed)
    kept = {name: pl.Series(generator.random(len(data)) > share) for name in [*NUMBERS, "sector"]}
    return data.with_columns(pl.when(rows).then(name).alias(name) for name, rows in kept.items())


@pytest.fixture(scope="module", params=["tuned-rs-rab", "scorecard", "rs-rab"])
def untidy_model(request):
    """Trained with blanks and a few wild values, neither of which may excuse a new one."""
    data = with_blanks(firms(1500))
    data[0, "R1"], data[1, "R1"], data[2, "debt"] = 5e9, -5e9, -5e9
    return lendwood.train(data, risky=1, method=request.param)


def test_a_refused_firm_gains_little_by_spoiling_one_cell(untidy_model):
    new = firms(1000, seed=2)
    refused = new.filter(untidy_model.score(new)["decision"] == "refuse")
    tries = [*product(NUMBERS, [None, 1e9, -1e9, np.inf]), ("sector", None), ("sector", "other")]
    approved, below_cutoff = np.zeros((2, len(refused)), bool)
    for name, cell in tries:
        scored = untidy_model.score(refused.with_columns(pl.lit(cell).alias(name)), reasons=False)
        assert scored["flags"].str.starts_with(f"{name}: ").all()
        referred = scored.filter(decision="refer")
        assert referred["flags"].str.ends_with(f"the decision hangs on: {name}").all()
        assert (referred["pd"] < untidy_model.cutoff).all()
        approved |= (scored["decision"] == "approve").to_numpy()
        below_cutoff |= (scored["pd"] < untidy_model.cutoff).to_numpy()
    assert below_cutoff.mean() > 0.5
    assert approved.mean() <= 0.05


def test_referrals_agree_with_trying_every_plausible_pair(untidy_model):
    model, new = untidy_model, firms(300, seed=3)
    places = [model.schema.names.index(name) for name in ("noise", "sector")]
    is_refused = np.zeros(len(new), bool)
    noises, sectors = plausible_values(model, places[0]), model.schema.predictors[places[1]].levels
    for noise, sector in product([*noises, None], map(pl.lit, [*sectors, None])):
        tried = model.score(new.with_columns(noise=noise, sector=sector), reasons=False)
        is_refused |= (tried["decision"] == "refuse").to_numpy()
    decisions = model.score(new.with_columns(noise=None, sector=None))["decision"].to_numpy()
    assert min(np.mean(decisions == "approve"), np.mean(decisions == "refer")) > 0.05
    assert is_refused[decisions == "refer"].all()
    assert is_refused[decisions == "approve"].mean() <= 0.02


def test_a_decision_does_not_depend_on_the_other_rows(untidy_model):
    new = with_blanks(firms(80, seed=4), 0.3)
    together = untidy_model.score(new).select("pd", "decision", "flags").rows()
    alone = [untidy_model.score_one(record, reasons=False) for record in new.to_dicts()]
    assert together == [(score.pd, score.decision, score.flags) for score in alone]


@pytest.mark.parametrize("cell", [None, "N/A", "pending"])
def test_a_firm_without_figures_gets_no_pd(model, cell):
    record = dict.fromkeys(model.schema.names, cell)
    row = model.score([record, firms(1).row(0, named=True)]).row(0, named=True)
    assert (row["pd"], row["grade"], row["decision"], row["reason_1"]) == (
        None,
        None,
        "refer",
        None,
    )
    assert row["flags"].startswith("no figures")
    assert (model.score_one(record).pd, model.score_one(record).decision) == (None, "refer")


def test_percents_typed_as_plain_numbers_win_no_approval(model):
    new = firms(400, seed=2)
    refused = new.filter(model.score(new)["decision"] == "refuse")
    scored = model.score(refused.with_columns(pl.col("R1") * 100))
    assert scored["flags"].str.contains("R1: far out of range").all()
    assert (scored["decision"] == "approve").mean() <= 0.02


@pytest.mark.parametrize("cell", [-9, 0])
def test_a_stand_in_for_none_is_doubtful_where_amounts_are_positive(cell):
    months = (10 * pl.col("debt") + 50).round()
    model = lendwood.train(firms().with_columns(debt=months), risky=1)
    new = firms(300, seed=2).with_columns(debt=months)
    refused = new.filter(model.score(new)["decision"] == "refuse")
    scored = model.score(refused.with_columns(debt=cell))
    assert scored["flags"].str.contains("debt: far out of range").all()
    assert (scored["decision"] == "approve").mean() <= 0.03


def test_three_wild_figures_put_the_whole_row_in_doubt():
    data = firms().with_columns(a=pl.col("noise").shuffle(1), b=pl.col("noise").shuffle(2))
    model = lendwood.train(data, target="risky", risky=1)
    safest = data[model.score(data)["pd"].arg_min()].with_columns(noise=1e6, a=1e6)
    assert [model.score(safest.with_columns(b=b))["decision"].item() for b in (0, 1e6)] == [
        "approve",
        "refer",
    ]


def test_a_rating_worse_than_any_in_training_is_never_approved():
    data = firms().with_columns(rating=np.resize(["AA", "A", "BBB"], 600))
    model = lendwood.train(data, target="risky", risky=1)
    safest = data[model.score(data)["pd"].arg_min()]
    for rating, decision in (("AAA", "approve"), ("BBB", "approve"), ("D", "refer")):
        row = safest.with_columns(rating=pl.lit(rating))
        assert model.score(row)["decision"].item() == decision
        assert model.score_one(row.row(0, named=True)).decision == decision


def test_a_ratio_that_negative_equity_blanks_wins_no_approval():
    statements = pl.DataFrame(
        {"firm": "A", "period": ["2022", "2023"], "net_profit": -30.0, "total_equity": -50.0}
    )
    row = lendwood.indicators(statements).frame.tail(1)
    assert row["R5"].item() is None
    model = lendwood.train(with_blanks(firms()).rename({"R1": "R5"}), risky=1)
    scored = model.score(row.with_columns(debt=0.0, noise=0.0, sector=pl.lit("retail")))
    assert scored["decision"].item() == "refer"
    assert scored["flags"].item().endswith("hangs on: R5")


def test_training_says_what_share_would_be_referred(tmp_path):
    data = with_blanks(firms())
    model = lendwood.train(data, risky=1, report=tmp_path / "report.html")
    share = (model.score(data)["decision"] == "refer").mean()
    assert 0 < share == pytest.approx(model.training.to_json()["referred"])
    assert f"refers {share:.1%} of them" in (tmp_path / "report.html").read_text("utf-8")
