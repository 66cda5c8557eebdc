from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import lendwood
from lendwood import LendwoodError
from lendwood.model import credit_model
from tests.panels import firms

REASONS = ["reason_1", "reason_2", "reason_3", "reason_4"]


def applicants():
    odd = {
        "R1": [None, 1e9, 1.0],
        "noise": [None, 0.0, None],
        "debt": [0.5, float("inf"), 3.0],
        "sector": ["retail", None, "x"],
    }
    return pl.concat([firms(40, seed=2), pl.DataFrame(odd)], how="diagonal").drop("risky")


def test_the_input_comes_first_and_unchanged(model):
    data = applicants()
    scored = model.score(data)
    assert scored.columns == [
        *data.columns,
        "pd",
        "grade",
        "decision",
        *REASONS,
        "flags",
        "horizon_months",
    ]
    assert scored.select(data.columns).equals(data)
    assert scored["pd"].is_between(0.0005, 1).all()
    assert "R1: far out of range; debt: infinite" in scored["flags"][-2]
    assert model.score(data, reasons=False).equals(scored.drop(REASONS))


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard", "dt", "rs", "rab", "rs-rab"])
def test_contributions_add_up_and_one_row_equals_its_batch(method):
    model, data = lendwood.train(firms(300), risky=1, method=method), applicants()
    scored, parts = model.score(data), model.explain(data)
    assert parts.columns == ["R1", "debt", "noise", "sector", "base_value"]
    unfloored = expit(parts.sum_horizontal().to_numpy())
    np.testing.assert_allclose(np.maximum(unfloored, 0.0005), scored["pd"], rtol=1e-9)
    for record, row in zip(data.to_dicts(), scored.to_dicts(), strict=True):
        one = model.score_one(record)
        assert (one.pd, one.grade, one.decision) == (row["pd"], row["grade"], row["decision"])
        assert one.flags == row["flags"]
        assert [reason.text for reason in one.reasons] == [row[k] for k in REASONS if row[k]]


def test_reasons_are_the_largest_positive_contributions(model, monkeypatch):
    monkeypatch.setattr(credit_model, "_REASON_BLOCK_CELLS", 28)
    data = applicants()
    for parts, texts in zip(
        model.explain(data).drop("base_value").to_dicts(),
        model.score(data).select(REASONS).rows(),
        strict=True,
    ):
        raising = [name for name in sorted(parts, key=parts.get, reverse=True) if parts[name] > 0]
        assert all(name in text for name, text in zip(raising, filter(None, texts), strict=True))


def test_reasons_give_the_value_and_the_typical_one(model):
    record = {"R1": 0.81234567, "debt": 2.0, "noise": 0, "sector": "mining"}
    typical = f"{model.schema.predictors[0].typical:g}"
    assert float(typical) == pytest.approx(firms()["R1"].median(), abs=0.01)
    english, chinese = (model.score_one(record, lang=lang).reasons for lang in ("en", "zh"))
    assert english[0].text.startswith(f"Current ratio (R1) is 0.8123 (typical: {typical}")
    assert english[1].text.startswith("debt is 2 (typical: ")
    assert english[2].text.startswith("sector is mining (typical: ")
    assert chinese[0].text.startswith(f"流动比率（R1）：0.8123（典型值：{typical}")


def test_a_pd_on_the_cutoff_is_refused(model):
    record = applicants().row(0, named=True)
    exact = model.score_one(record).pd
    assert replace(model, cutoff=exact).score_one(record).decision == "refuse"
    assert replace(model, cutoff=np.nextafter(exact, 1)).score([record])["decision"][0] == "approve"


def test_input_columns_named_like_results_are_kept(model):
    data = applicants().with_columns(grade=pl.lit("B"), flags=pl.lit("annualised"))
    scored = model.score(data)
    assert scored["input_grade"].unique().to_list() == ["B"]
    assert scored["flags"][0] == "annualised"
    assert scored["flags"][-1].startswith("annualised; noise: missing")
    again = model.score(scored)
    assert again["flags"].equals(scored["flags"])
    assert again["input_pd"].to_list() == again["pd"].to_list()


def test_ids_and_listed_flags_survive(model, tmp_path):
    data = firms(2).with_columns(firm=pl.Series(["002415", "123456789012345678"]))
    data.write_csv(tmp_path / "in.csv")
    assert model.score(tmp_path / "in.csv")["firm"].equals(data["firm"])
    assert model.score(data.with_columns(flags=pl.lit(["a", "b"])))["flags"][0] == "a; b"


def test_pandas_in_gives_pandas_out_under_the_same_index(model):
    data = pd.DataFrame(applicants().to_dict(as_series=False), index=range(100, 143))
    scored = model.score(data)
    pd.testing.assert_frame_equal(scored[data.columns], data)
    assert scored["pd"].tolist() == model.score(applicants())["pd"].to_list()
    assert model.explain(data).index.equals(data.index)


def test_an_unreadable_cell_stops_or_gets_no_pd(model):
    data = firms(3).with_columns(debt=pl.Series(["1", "1..2", "3"]))
    with pytest.raises(LendwoodError, match=r"row 2, column 'debt': '1\.\.2'"):
        model.score(data)
    scored = model.score(data, skip_bad_rows=True)
    assert scored["pd"].is_null().to_list() == [False, True, False]
    assert scored.row(1)[-9:-1] == (None, None, "refer", *[None] * 4, "debt: unreadable")
