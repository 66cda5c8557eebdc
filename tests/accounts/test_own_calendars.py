"""Flows, year ends, dates and versions belong to each firm and statement."""

from datetime import date

import polars as pl
import pytest

import lendwood
from tests.accounts.statements import LAST_QUARTER, build, row_of, statements

pytestmark = pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")
OTHERS = statements("B") + statements("C")


def firm(revenues, name="A", **more):
    """Its profit is a tenth of its revenue, on an equity of 200."""
    fixed = {"firm": name, "equity": 200, "total_assets": 500, **more}
    return [
        fixed | {"period": day, "revenue": x, "net_profit": x / 10} for day, x in revenues.items()
    ]


def returns(records, **options):
    return build(records, **options).filter(firm="A")["R5"].to_list()


QUARTERS = ["2022-03-31", "2022-06-30", "2022-09-30", "2022-12-31", "2023-03-31"]


def test_one_firm_s_single_quarters_are_found_or_left_open():
    uneven, smooth = (
        firm(dict(zip(QUARTERS, xs, strict=True)))
        for xs in ([100, 130, 90, 120, 140], [100, 104, 108, 112, 116])
    )
    assert returns(uneven + OTHERS)[-1] == pytest.approx(0.24)
    assert returns(smooth + OTHERS) == [None] * 5
    frame = build(smooth + OTHERS)
    assert "what the flows cover is open" in row_of(frame, firm="A")["flags"]
    assert row_of(frame, firm="B")["R5"] == pytest.approx(LAST_QUARTER["R5"])
    assert returns([r | {"flows": "quarterly"} for r in smooth] + OTHERS)[-1] == pytest.approx(0.22)


@pytest.mark.parametrize(
    "revenues",
    [
        {"2022-06-30": 400, "2022-12-31": 200, "2023-06-30": 400, "2023-12-31": 200},
        {
            "2022-06-30": 100,
            "2022-09-30": 200,
            "2022-12-31": 300,
            "2023-03-31": 400,
            "2023-06-30": 100,
        },
        {"2021-03-31": 400, "2022-03-31": 400, "2023-03-31": 400},
        {"2022-01-02": 400, "2023-01-01": 400, "2023-12-31": 400},
    ],
    ids=["June, half-yearly", "March, quarterly", "March, yearly", "52 weeks"],
)
def test_a_firm_s_own_year_end(revenues):
    assert returns(firm(revenues) + OTHERS) == pytest.approx([0.2] * len(revenues))


def test_a_lone_statement_off_the_others_year_end_is_open():
    others = firm({"2022-12-31": 400}, "B") + firm({"2022-12-31": 400}, "C")
    assert returns(firm({"2023-03-31": 400}) + others) == [None]
    assert returns(firm({"2023-03-31": 400}, year_end=3) + others) == [0.2]


def test_a_restatement_counts_from_its_own_date():
    first = firm({"2021-12-31": 400}, published="2022-04-20")
    revised = firm({"2021-12-31": 200}, published="2023-04-15")
    growths = []
    for published in ("2023-04-10", "2023-04-15"):
        frame = build(revised + first + firm({"2022-12-31": 500}, published=published))
        assert frame["R5"].to_list() == [0.2, 0.25]
        growths.append(frame["revenue_growth"][-1])
    assert growths == [0.25, 1.5]


def test_a_revision_on_the_same_date_gives_way_to_the_original():
    rows = [*firm({"2021-12-31": 380}, update_flag=1), *firm({"2021-12-31": 400}, update_flag=0)]
    assert returns(rows) == [0.2]


def test_a_date_past_any_deadline_is_a_reprint():
    reprinted = ["2023-04-28", "2023-08-28", "2023-10-28", "2024-04-20", "2023-04-28"]
    records = statements(published=dict(zip(QUARTERS, reprinted, strict=True)))
    frame = build(
        records, events=[{"firm": "A", "date": "2023-06-01"}], observed_until="2025-01-01"
    )
    assert row_of(frame)["R5"] == pytest.approx(LAST_QUARTER["R5"])
    assert frame["risky"].to_list() == [0, 1, 1, 1, 1]
    assert "past any deadline" in frame["flags"][0]


@pytest.mark.parametrize(
    ("header", "sign"), [("interest_expense", -1), ("B001211101", 1), ("fin_exp_int_exp", 1)]
)
def test_interest_under_any_sign_or_header(header, sign):
    assert (
        build(firm({"2022-12-31": 500}, total_profit=50, **{header: 20 * sign}))["R7"].item()
        == 0.14
    )


def test_only_a_better_row_of_the_same_statement_displaces_one():
    classes = [r | {"类型": number % 3 + 1} for number, r in enumerate(statements())]
    assert len(build(classes)) == 5
    parent_only = statements("P", **{"报表类型": dict.fromkeys(QUARTERS, "母公司")})
    both = [
        r | {"报表类型": kind, "cash": cash}
        for r in statements()
        for kind, cash in (("母公司", 1), ("合并", 50))
    ]
    frame = build(parent_only + both)
    assert (len(frame), row_of(frame, firm="A")["R3"]) == (10, 0.2)


def test_wind_s_kinds_of_statement():
    rows = [
        r | {"STATEMENT_TYPE": kind, "cash": cash}
        for r in statements()
        for kind, cash in ((408006000, 1), (408001000, 50), (408004000, 2))
    ]
    assert row_of(lendwood.indicators(rows).frame)["R3"] == 0.2


def test_single_months_are_asked_about_and_then_added_up():
    ends = pl.date_range(date(2022, 1, 1), date(2023, 3, 1), "1mo", eager=True).dt.month_end()
    revenues = [100, 260, 90, 180, 70, 300, 120, 240, 80, 200, 95, 310, 110, 60, 220]
    months = firm(dict(zip(map(str, ends), revenues, strict=True)))
    with pytest.raises(lendwood.LendwoodError, match='flows="monthly"'):
        build(months)
    assert returns(months, flows="monthly")[-1] == pytest.approx(sum(revenues[-12:]) / 10 / 200)


def test_a_header_says_what_flows_cover_and_the_run_says_what_it_took():
    records = firm({"2022-03-31": 100, "2022-06-30": 200})
    assert "taken as totals to date" in " ".join(lendwood.indicators(records).notes)
    frame = pl.DataFrame(records).rename({"revenue": "单季营业收入"})
    single = lendwood.indicators(frame, mapping={"revenue": "单季营业收入"})
    assert single.frame["R5"][-1] == pytest.approx(30 * 2 / 200)
    assert "taken as totals to date" not in " ".join(single.notes)
