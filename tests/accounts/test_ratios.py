import random
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lendwood import LendwoodError
from tests.accounts.statements import (
    FIGURES,
    ITEMS,
    LAST_QUARTER,
    build,
    month_end,
    naive,
    row_of,
    statements,
)


def test_the_table_has_the_papers_columns_and_hand_worked_values():
    frame = build(statements(), paper=True)
    assert frame.columns == ["firm", "period", "core", *(f"R{n}" for n in range(1, 19)), "flags"]
    assert {code: row_of(frame)[code] for code in LAST_QUARTER} == pytest.approx(LAST_QUARTER)
    assert row_of(frame)["flags"] == "R9-R13, R16-R18: no links were given"


def test_a_first_year_is_annualised_and_flagged():
    row = row_of(build(statements(), paper=True), "2022-06-30")
    assert row["R15"] == pytest.approx(440 / 85)
    assert row["R8"] is None
    assert "R4, R5, R6, R7, R14, R15: annualised" in row["flags"]
    assert "R8: no total assets a year earlier" in row["flags"]


def test_without_last_years_quarter_the_window_opens_at_the_year_end():
    row = row_of(build(statements()[1:]))
    assert row["R15"] == pytest.approx(520 / 110)
    assert "annualised" in row["flags"]
    assert "closing balance only" not in row["flags"]


def test_a_missing_quarter_in_between_shifts_nothing():
    row = row_of(build([r for r in statements() if r["period"] != "2022-09-30"]))
    assert {code: row[code] for code in LAST_QUARTER} == pytest.approx(LAST_QUARTER)


def test_a_margin_takes_profit_and_revenue_from_one_window():
    row = row_of(build(statements(net_profit={"2022-12-31": None})))
    assert row["R6"] == pytest.approx(15 / 130)
    assert row["R15"] == pytest.approx(5.3)


def test_interest_is_added_where_given():
    interest = {"2022-03-31": 2, "2022-12-31": 9, "2023-03-31": 4}
    assert row_of(build(statements(interest_expense=interest)))["R7"] == pytest.approx(77 / 1100)


@pytest.mark.parametrize(
    ("item", "period", "value", "flag"),
    [
        ("equity", "2023-03-31", -10, "R5: negative equity"),
        ("equity", "2022-03-31", -10, "R5: negative equity"),
        ("current_liabilities", "2023-03-31", 0, "R1, R2, R3: zero current liabilities"),
        ("current_liabilities", "2023-03-31", 400, "R4: negative working capital"),
        ("inventory", "2023-03-31", None, "R2: no inventory"),
        ("total_assets", "2022-03-31", 0, "R8: zero total assets a year earlier"),
        ("current_liabilities", "2023-03-31", 1e-310, "R1, R2, R3: too large to compute"),
    ],
)
def test_what_cannot_be_computed_is_blank_with_its_cause(item, period, value, flag):
    row = row_of(build(statements(**{item: {period: value}})))
    assert flag in row_of(build(statements(**{item: {period: value}}), paper=True))["flags"]
    assert {code for code in LAST_QUARTER if row[code] is None} == set(
        flag.partition(":")[0].split(", ")
    )


def test_a_fall_in_year_to_date_revenue_is_flagged():
    flags = build(statements(revenue={"2022-09-30": 200}))["flags"]
    assert flags.str.contains("year-to-date revenue fell").arg_true().to_list() == [2]


def test_single_quarters_are_refused_until_declared():
    quarters = {
        "revenue": [100, 120, 130, 150, 130],
        "total_profit": [12, 14, 15, 19, 18],
        "net_profit": [10, 11, 12, 15, 15],
    }
    records = statements(**{k: dict(zip(FIGURES, v, strict=True)) for k, v in quarters.items()})
    with pytest.raises(LendwoodError, match='flows="quarterly"'):
        build(records)
    assert_frame_equal(build(records, flows="quarterly"), build(statements()))
    gap = row_of(build(records[:1] + records[2:], flows="quarterly"), "2022-09-30")
    assert gap["R6"] is None
    assert "an earlier part of the year is missing" in gap["flags"]


def test_a_financial_year_may_end_in_march_and_a_few_days_off_the_month_end():
    days = ["2022-07-02", "2022-10-01", "2022-12-31", "2023-04-01", "2023-06-28"]
    records = statements(period=dict(zip(FIGURES, days, strict=True)))
    row = row_of(build(records, year_end=3), days[-1])
    assert {code: row[code] for code in LAST_QUARTER} == pytest.approx(LAST_QUARTER)


def test_yearly_statements_to_june_are_of_whole_years():
    records = [statements()[3] | {"period": f"{year}-06-30"} for year in (2021, 2022)]
    for options in ({}, {"flows": "yearly"}, {"year_end": 6}):
        assert build(records, **options)["R15"].to_list() == [5, 5]


def test_a_late_annual_report_is_not_used_before_it_is_public():
    days = ["2022-04-20", "2022-08-20", "2022-10-20", "2023-05-10", "2023-04-20"]
    row = row_of(build(statements(published=dict(zip(FIGURES, days, strict=True)))))
    assert row["R6"] == pytest.approx(15 / 130)
    assert "annualised" in row["flags"]


def random_book(seed):
    """Gaps, late filings, zeros and negative figures, in no order."""
    draw = random.Random(seed)
    records = [
        {"firm": firm, "period": month_end(year, month)}
        | {"published": month_end(year, month) + timedelta(draw.randint(5, 200))}
        | {item: float(draw.randint(-2, 12)) for item in ITEMS}
        for firm in ("A", "B", "C", "core")
        for year in range(2019, 2023)
        for month in (3, 6, 9, 12)
        if draw.random() < 0.8
    ]
    draw.shuffle(records)
    return records


OPTIONS = {"flows": "year-to-date", "links": {"firm": ["A", "B", "C"], "core": ["core"] * 3}}


@pytest.mark.parametrize("seed", range(10))
def test_random_books_agree_with_the_obvious_version(seed):
    records = random_book(seed)
    frame = build(records, **OPTIONS)
    smes = [r for r in records if r["firm"] != "core"]
    assert len(frame) == len(smes)
    for now in smes:
        expected = naive(records, now, now["published"])
        public = [
            r
            for r in records
            if r["firm"] == "core"
            and r["published"] <= now["published"]
            and r["period"] <= now["period"]
        ]
        last = max(public, key=lambda r: r["period"], default=None)
        core = naive(records, last, now["published"]) if last else {}
        expected |= {"R10": core.get("R2"), "R11": core.get("R11"), "R12": core.get("R6")}
        row = row_of(frame, str(now["period"]), now["firm"])
        assert {code: row[code] for code in expected} == pytest.approx(expected)
        for code in expected:
            assert row[code] is not None or f"{code}," in row["flags"] or f"{code}:" in row["flags"]


@pytest.mark.parametrize("seed", range(5))
def test_changing_or_removing_later_statements_changes_no_earlier_row(seed):
    records, cut = random_book(seed), month_end(2021, 6)
    earlier = [r for r in records if r["period"] <= cut]
    changed = [r | {item: r[item] * 3 + 1 for item in ITEMS} for r in records if r["period"] > cut]
    before, after = build(records, **OPTIONS), build(earlier + changed, **OPTIONS)
    assert not before.equals(after)
    for other in (after, build(earlier, **OPTIONS)):
        assert_frame_equal(*(f.filter(pl.col("period") <= cut) for f in (before, other)))
