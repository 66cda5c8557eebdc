"""The indicators beyond the paper's 18, and the labels from events and outcomes."""

import math
import random
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lendwood
from lendwood import LendwoodError
from tests.accounts.statements import FIGURES, build, month_end, row_of, statements
from tests.accounts.test_links_and_labels import BOOK, labels, quarters
from tests.accounts.test_ratios import OPTIONS, random_book


def by_period(*values):
    return dict(zip(FIGURES, values, strict=True))


def test_each_by_hand():
    """Trailing: revenue 530, cost 320, profit 66, interest 11 and cash flow 32."""
    more = {
        "cost_of_sales": by_period(60, 130, 200, 300, 80),
        "interest_expense": by_period(2, 4, 6, 9, 4),
        "operating_cash_flow": by_period(5, 9, 20, 30, 7),
        "retained_earnings": by_period(1, 1, 1, 1, 300),
    }
    expected = {
        "leverage": 1 - 560 / 1200,
        "log_assets": math.log(1200),
        "asset_turnover": 530 / 1100,
        "inventory_days": 360 * 65 / 320,
        "interest_cover": 77 / 11,
        "retained_earnings_to_assets": 0.25,
        "cash_flow_to_liabilities": 32 / 640,
        "revenue_growth": 0.3,
        "negative_equity": 0,
        "altman_z": (6.56 * 140 + 3.26 * 300 + 6.72 * 77) / 1200 + 1.05 * 560 / 640,
        "leverage_change": 640 / 1200 - 0.5,
        "leverage_earlier": 0.5,
        "R1_change": 390 / 250 - 1.5,
        "R1_earlier": 1.5,
        "R7_change": 77 / 1100 - 56 / 1000,
        "R7_earlier": 56 / 1000,
    }
    frame = build(statements(**more))
    assert frame.columns[21:-1] == list(expected)
    assert {key: row_of(frame)[key] for key in expected} == pytest.approx(expected)
    assert {"inventory_days", "altman_z"}.isdisjoint(build(statements()).columns)


def test_the_earlier_mean_is_of_three_years_and_negative_equity_keeps_its_leverage():
    records = [
        {"firm": "A", "period": 2018 + n, "total_assets": 100, "equity": x}
        for n, x in enumerate([90, 50, 40, 0, -20])
    ]
    row = row_of(build(records), "2022-12-31")
    assert [
        row[key] for key in ("leverage", "leverage_earlier", "negative_equity")
    ] == pytest.approx([1.2, 0.7, 1])


def test_a_model_of_the_18_scores_the_wider_table(tmp_path):
    folder = lendwood.demo(tmp_path, run=lambda step: None)
    inputs = {name: folder / f"{name}.csv" for name in ("statements", "links", "events")}
    narrow, wide = (lendwood.indicators(**inputs, paper=paper).frame for paper in (True, False))
    model = lendwood.train(narrow, risky=1, method="scorecard")
    assert model.schema.names == [f"R{n}" for n in range(1, 19)]
    assert model.score(wide)["pd"].equals(model.score(narrow)["pd"])


def test_the_chain_s_defaults_are_of_the_other_suppliers_in_the_year_before():
    links = {
        "firm": [*"ABDEF"],
        "core": [*"CCCCZ"],
        "start": [None, None, None, "2022-12-01", None],
    }
    events = {"firm": [*"ABF"], "date": ["2022-02-01", "2022-03-01", "2022-05-01"]}
    frame = build(BOOK, links=links, events=events)
    assert frame.filter(firm="A")["chain_default_share"].to_list() == pytest.approx(
        [1 / 2] * 3 + [1 / 3, 0]
    )
    assert frame.filter(firm="D")["chain_default_share"][0] == 1


def test_as_of_takes_the_latest_statement_that_was_public():
    published = by_period("2022-04-20", "2022-08-20", "2022-10-20", "2023-04-10", "2023-04-20")
    frame = build(
        statements(published=published), as_of=["2022-04-01", "2023-04-15", date(2025, 6, 30)]
    )
    assert frame["period"].cast(str).to_list() == ["2023-04-15", "2025-06-30"]
    assert frame["R1"].to_list() == [340 / 215, 390 / 250]
    assert "over 18 months old" in frame["flags"][1]


@pytest.mark.parametrize("seed", range(5))
def test_nothing_that_comes_out_later_changes_a_row(seed):
    draw, cut = random.Random(seed), month_end(2021, 6)
    known = [r for r in random_book(seed) if r["published"] <= cut]
    restated = [r | {"published": date(2022, 1, 1), "revenue": 99.0, "equity": 7.0} for r in known]
    later = [r for r in random_book(seed + 50) if r["period"] > cut]
    events = [{"firm": firm, "date": month_end(draw.randint(2019, 2022), 5)} for firm in "ABC"]
    links = [{"firm": firm, "core": "core", "start": date(2018, 1, 1)} for firm in "ABC"]
    moved = [{"firm": "A", "core": "B", "start": date(2021, 9, 1)}]
    for dates in (None, [cut, date(2020, 8, 15)]):
        options = {"flows": OPTIONS["flows"], "as_of": dates}
        past = [e for e in events if e["date"] <= cut] + [{"firm": "A", "date": date(2000, 1, 1)}]
        before = build(known, links=links, events=past, **options)
        after = build(
            known + restated + later, links=links + moved, events=events + past, **options
        )
        assert_frame_equal(
            *(f.filter(pl.col("period") <= cut).drop("flags", "risky") for f in (before, after))
        )


@pytest.mark.parametrize(
    ("event", "options", "expected"),
    [
        ({"default": 0}, {}, "00000000...."),
        ({"default": "是"}, {}, "01111......."),
        ({"event": "paid off"}, {}, "00000000...."),
        ({"event": "Written off"}, {}, "01111......."),
        ({"event": "restructured"}, {"risky": "Restructured"}, "01111......."),
        ({"event": "restructured"}, {"non_risky": "restructured"}, "00000000...."),
    ],
)
def test_only_a_default_is_an_event(event, options, expected):
    assert (
        labels(quarters(), events=[{"firm": "000035", "date": "2021-06-30"} | event], **options)
        == expected
    )


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"event": "restructured"}, "could be risky or not. Name it with risky="),
        ({"date": "2099-02-07"}, "is in the future"),
    ],
)
def test_an_unclear_event_is_refused(event, message):
    with pytest.raises(LendwoodError, match=message):
        build(quarters(), events=[{"firm": "000035", "date": "2021-06-30"} | event])


def test_no_one_event_sets_the_end_of_observation():
    records = quarters() + quarters(firm="B") + quarters(firm="C")
    events = [{"firm": "B", "date": "2025-02-07"}]
    assert labels(records, events=events)[:12] == "00000000...."
    assert (
        labels(records, events=[*events, {"firm": "C", "date": "2023-07-01"}])[:12]
        == "0000000000.."
    )


@pytest.mark.parametrize("name", ["退市示例", "示例退"])
def test_a_delisted_firm_is_not_sound(name):
    assert labels(quarters({5: name, 6: name})) == "01111..0...."


@pytest.mark.parametrize("end", ["9999-12-31", date(9999, 12, 31), 99991231])
def test_a_link_that_ends_in_9999_is_open(end):
    assert (
        build(BOOK[:10], links={"firm": ["A"], "core": ["C"], "end": [end]})["core"].to_list()
        == ["C"] * 5
    )


def test_one_outcome_for_each_firm_with_its_other_columns():
    outcomes = {
        "企业代号": ["a", "C"],
        "信誉评级": ["D", "A"],
        "leverage": ["0,5", "1,5"],
        "是否违约": ["是", "否"],
    }
    frame = build(BOOK, outcomes=outcomes, as_of="2023-03-31")
    assert frame.columns[-4:] == ["信誉评级", "leverage (2)", "flags", "risky"]
    assert frame.select("firm", "信誉评级", "leverage (2)", "risky").rows() == [
        ("A", "D", 0.5, 1),
        ("C", "A", 1.5, 0),
        ("D", None, None, None),
    ]
    own_words = {"firm": ["A", "C"], "status": [2, 1]}
    assert build(BOOK[:10], outcomes=own_words, risky=2, as_of=2023)["risky"].to_list() == [1, 0]
    with pytest.raises(LendwoodError, match="second, different row"):
        build(BOOK, outcomes={"firm": ["A", "A"], "risky": [0, 1]})
