from datetime import timedelta

import pytest

from lendwood import LendwoodError
from tests.accounts.statements import build, month_end, row_of, statements

BOOK = statements("A") + statements("C") + statements("D", inventory={"2023-03-31": 140})


def test_the_newest_link_in_force_gives_the_core_and_the_scores():
    links = {
        "firm": ["A", "A", "A"],
        "core": ["D", "C", "C"],
        "start": ["2022-05-01", "2022-08-01", "2022-11-01"],
        "end": [None, "2022-09-30", "2022-11-30"],
        "R9": ["AA", "A", "B"],
        "goods": [3, None, 1],
    }
    frame = build(BOOK, links=links)
    assert frame["core"].to_list() == [None, "D", "C", "D", "D"]
    assert frame["R9"].to_list() == [None, "AA", "A", "AA", "AA"]
    assert frame["R13"].to_list() == [None, 3, None, 3, 3]
    assert "no link on this date" in frame["flags"][0]
    assert frame["R10", "R11", "R12"].row(-1) == pytest.approx((1, 530 / 1100, 0.1))


def test_a_link_by_years_covers_all_of_them():
    links = {"firm": ["A"], "core": ["C"], "start": [2022], "end": [2022]}
    assert build(BOOK[:10], links=links)["core"].to_list() == ["C", "C", "C", "C", None]


def test_a_core_enterprise_that_is_also_a_supplier_has_rows():
    frame = build(BOOK, links={"firm": ["A", "C"], "core": ["C", "D"]})
    assert set(frame["firm"]) == {"A", "C"}


def test_a_core_without_statements_is_flagged():
    row = row_of(build(statements(), links={"firm": ["A"], "core": ["Z"]}))
    assert (row["core"], row["R10"]) == ("Z", None)
    assert "the core enterprise has no statement" in row["flags"]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ({"firm": ["A", "A"], "core": ["C", "D"]}, "row 2.*conflicts with an earlier link"),
        ({"firm": ["X"], "core": ["C"]}, "No firm of .* has statements"),
        ({"firm": ["A"], "core": ["A"]}, "is the SME itself"),
        ({"firm": ["A"], "core": ["C"], "start": [2023], "end": [2021]}, "before the link's start"),
        ({"firm": ["A"], "partner": ["C"]}, "mapping=.core=HEADER"),
    ],
)
def test_bad_links_are_named(links, message):
    with pytest.raises(LendwoodError, match=message):
        build(BOOK, links=links)


def quarters(names=None, firm="000035", delay=None):
    """Twelve quarters from 2020Q1."""
    periods = [month_end(year, month) for year in (2020, 2021, 2022) for month in (3, 6, 9, 12)]
    return [
        {"firm": firm, "period": period, "cash": 1}
        | ({"name": names.get(index, "示例")} if names is not None else {})
        | ({"published": period + timedelta(delay)} if delay else {})
        for index, period in enumerate(periods)
    ]


def labels(records, **options):
    frame = build(records, **options)
    assert frame.columns[-2:] == ["flags", "risky"]
    return "".join("." if label is None else str(label) for label in frame["risky"])


@pytest.mark.parametrize(
    ("event", "options", "expected"),
    [
        ({"date": "2021-06-30"}, {}, "01111......."),
        ({"date": "2021-07-01"}, {}, "001111......"),
        ({"date": "2020-12-31"}, {"horizon": 6}, "011........."),
        ({"date": "2020-07-01", "end": "2021-02-01"}, {}, "11..0000...."),
        ({"date": "2022-11-01"}, {}, "00000001...."),
        ({"date": "2022-11-01"}, {"observed_until": "2024-01-01"}, "00000001111."),
        ({"date": "2020-07-01", "end": "2021-02-01"}, {"same_date": True}, "001100000000"),
        ({"date": "2021-06-30", "event": "ST"}, {}, "00000000...."),
        ({"date": "2021-06-30", "event": "ST"}, {"plain_st": True}, "01111......."),
        ({"date": "2021-06-30", "event": "*ST"}, {}, "01111......."),
    ],
)
def test_labels_from_events(event, options, expected):
    assert labels(quarters(), events=[{"firm": "000035.SZ"} | event], **options) == expected


def test_the_horizon_starts_at_publication():
    events = [{"firm": "000035", "date": "2021-07-10"}]
    assert labels(quarters(delay=25), events=events) == "01111......."


@pytest.mark.parametrize(
    "name", ["*ST示例", "S*ST示例", "G*ST示例", "＊ＳＴ示例", "PT示例", "*ST Acme"]
)
def test_labels_from_star_st(name):
    assert labels(quarters({5: name, 6: name})) == "01111..0...."
    assert labels(quarters({5: name, 6: name}), same_date=True) == "000001100000"


@pytest.mark.parametrize("name", ["ST示例", "SST示例", "GST示例", "ST Acme"])
def test_plain_st_counts_only_on_request(name):
    assert labels(quarters({5: name})) == "00000000...."
    assert labels(quarters({5: name}), plain_st=True) == "01111.00...."


@pytest.mark.parametrize("name", ["STEEL Ltd", "PT Astra", "Stone"])
def test_ordinary_names_give_no_label(name):
    assert "risky" not in build(quarters({5: name}), plain_st=True)


def test_a_firm_that_vanishes_is_not_labelled_sound():
    records = quarters({})[:6] + quarters({11: "*ST别家"}, firm="000036")
    assert labels(records) == "00...." + "00000001...."


def test_a_name_that_is_the_id_stays_one_firm():
    records = [r | {"firm": "*ST示例" if n == 5 else "示例"} for n, r in enumerate(quarters())]
    assert set(build(records)["firm"]) == {"示例"}
    assert labels(records) == "01111.00...."


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"firm": 35, "date": "2021-01-05"}, "'35', where another input has '000035'"),
        ({"firm": "000035", "date": None}, "is not a date"),
        ({"firm": "000035", "date": "2021-01-05", "event": "撤销*ST"}, "not a risky event"),
    ],
)
def test_bad_events_are_named(event, message):
    with pytest.raises(LendwoodError, match=message):
        build(quarters(), events=[event])
