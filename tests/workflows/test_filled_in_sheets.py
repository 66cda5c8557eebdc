"""A sheet that someone has filled in by hand."""

import numpy as np
import polars as pl
import pytest

import lendwood
from tests.applicants import simulate


@pytest.fixture(scope="module")
def model():
    return lendwood.train(simulate().rename({"x0": "R1"}), risky=1, method="scorecard")


@pytest.fixture
def sheet():
    return simulate(200, seed=1).rename({"x0": "R1"})


@pytest.mark.parametrize("label", ["Current ratio (R1)", "流动比率（R1）", "流动比率(R1)"])
def test_the_scoring_pages_labels_will_do_as_headers(model, sheet, label):
    assert model.score(sheet.rename({"R1": label}))["pd"].equals(model.score(sheet)["pd"])


def test_one_error_names_every_bad_cell(model, sheet, tmp_path):
    sheet = sheet.with_columns(pl.col("R1", "log_odds").cast(pl.String))
    sheet[7, "R1"], sheet[2, "log_odds"], sheet[30, "log_odds"] = "1..2", "l2", "3o"
    sheet.write_csv(tmp_path / "a.csv")
    with pytest.raises(lendwood.LendwoodError) as refusal:
        model.score(tmp_path / "a.csv")
    first, count, *others = str(refusal.value).replace(f"{tmp_path / 'a.csv'}, ", "").splitlines()
    assert first.startswith("row 4, column 'log_odds': 'l2' is not a number.")
    assert count.strip() == "Other cells that cannot be read: 2."
    assert others == ["row 9, column 'R1': '1..2'", "row 32, column 'log_odds': '3o'"]
    with pytest.raises(lendwood.LendwoodError, match="first 100 of 199"):
        model.score(sheet.with_columns(R1=pl.lit("x1")).with_columns(log_odds=1))


def test_offers_go_by_the_models_results_and_not_the_lenders_old_ones(model, sheet):
    old = {"PD": pl.lit(0.01), "Decision": pl.lit("approve"), "exposure": pl.lit(100)}
    scored = model.score(sheet.with_columns(**old))
    offers = lendwood.price(scored).offers
    assert offers["pd"].to_list() == scored["pd"].to_list()
    assert set(offers.filter(scored["decision"] == "refuse")["limit"]) == {0}


def test_a_scored_file_is_read_again_whatever_its_headers_start_with(sheet, tmp_path):
    sheet = sheet.rename({"R1": "-现金比"})
    model = lendwood.train(sheet, risky=1, method="scorecard")
    lendwood.score(model, sheet, tmp_path / "scored.csv")
    assert model.score(tmp_path / "scored.csv")["pd"].equals(model.score(sheet)["pd"])


def test_a_derived_ratio_is_a_reason_under_its_own_name():
    random = np.random.default_rng(0)
    revenue, margin = np.exp(random.normal(5, 1.5, 2000)), random.normal(0, 0.2, 2000)
    firms = pl.DataFrame({"cost": revenue * np.exp(margin), "revenue": revenue})
    risky = (random.logistic(size=2000) < 12 * margin - 2).astype(int)
    model = lendwood.train(firms.with_columns(risky=risky), risky=1)
    firm = {"cost": 500.0, "revenue": 330.0}
    first = model.score_one(firm).reasons[0]
    assert first.text == "cost / revenue is 1.515" == model.score([firm])["reason_1"].item()


def test_an_estimator_refuses_a_stray_word_among_numbers(sheet):
    texts = sheet.select(pl.col("R1").cast(pl.String))
    texts[0, "R1"] = "--"
    with pytest.raises(lendwood.LendwoodError, match="also holds '--'"):
        lendwood.ScorecardClassifier().fit(texts, sheet["risky"])
