"""The same made-up figures in each export's layout."""

import csv

import openpyxl
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from tests.accounts.statements import FIGURES, ITEMS, LAST_QUARTER, build, row_of, statements

CSMAR = [
    *("A001101000", "A001111000", "A001123000", "A001100000", "A001000000", "A002100000"),
    *("A003000000", "B001101000", "B001000000", "B002000000"),
]
CHINESE = [
    *("货币资金", "应收账款", "存货", "流动资产合计", "资产总计", "流动负债合计"),
    *("所有者权益(或股东权益)合计", "营业收入", "利润总额", "净利润"),
]
TUSHARE = [
    *("money_cap", "accounts_receiv", "inventories", "total_cur_assets", "total_assets"),
    *("total_cur_liab", "total_hldr_eqy_inc_min_int", "revenue", "total_profit", "n_income"),
]
HALVES = {"balance": slice(0, 7), "income": slice(7, 10)}


def save(path, rows, encoding="utf-8"):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".txt" else ",").writerows(rows)
    return path


def assert_hand_worked(frame, firm, rows=5):
    assert frame["firm"].to_list() == [firm] * rows
    assert {code: row_of(frame)[code] for code in LAST_QUARTER} == pytest.approx(LAST_QUARTER)


@pytest.mark.parametrize("suffix", [".xlsx", ".txt"])
def test_csmar_with_three_header_rows_parent_rows_and_opening_rows(tmp_path, suffix):
    restated = {"2023-01-01": [figure + 1 for figure in FIGURES["2022-12-31"]]}
    files = []
    for name, half in HALVES.items():
        rows = [
            ["Stkcd", "ShortName", "Accper", "Typrep", "DeclareDate", *CSMAR[half]],
            [
                "证券代码",
                "证券简称",
                "统计截止日期",
                "报表类型",
                "差错更正披露日期",
                *CHINESE[half],
            ],
            ["没有单位"] * 5 + ["元"] * len(CSMAR[half]),
        ]
        for period, figures in (FIGURES | restated).items():
            corrected = "2024-06-30" if period == "2022-12-31" else None
            rows.append(["000035", "示例科技", period, "B", None, *(7 * f for f in figures[half])])
            rows.append(["000035", "示例科技", period, "A", corrected, *figures[half]])
        files.append(save(tmp_path / f"{name}{suffix}", rows, "gbk"))
    frame = lendwood.indicators(*files).frame
    assert_hand_worked(frame, "000035")
    assert frame["risky"].to_list() == [0, None, None, None, None]


def test_an_opening_row_stands_in_for_an_absent_year_end():
    assert_hand_worked(build(statements(period={"2022-12-31": "2023-01-01"})), "A", rows=4)


def test_akshare_files_of_one_firm(tmp_path):
    files = []
    for name, half in HALVES.items():
        rows = [["", "报告日", "流动资产", *CHINESE[half], CHINESE[half][0], "公告日期", "类型"]]
        for index, (period, figures) in enumerate(reversed(FIGURES.items())):
            day, published = period.replace("-", ""), f"{int(period[:4]) + 1}0331"
            rows.append([index, day, "", *figures[half], "", published, "合并期末"])
        files.append(save(tmp_path / f"sh600000_{name}.csv", rows))
    assert_hand_worked(lendwood.indicators(files).frame, "sh600000")
    assert_hand_worked(lendwood.indicators(files, firm_id="示例").frame, "示例")


def test_tushare_with_repeated_rows_and_other_report_types(tmp_path):
    rows = [["ts_code", "end_date", "report_type", "total_revenue", *TUSHARE]]
    for period, figures in FIGURES.items():
        rows += [["000035.SZ", period.replace("-", ""), 1, 9999, *figures]] * 2
        rows += [["000035.SZ", period.replace("-", ""), 6, 9999, *(f + 1 for f in figures)]]
    assert_hand_worked(lendwood.indicators(save(tmp_path / "t.csv", rows)).frame, "000035.SZ")


def test_english_headers_in_any_case_and_a_mapped_one(tmp_path, cli):
    header = [item.replace("_", " ").title() for item in ITEMS]
    header[7] = "Umsatz"
    rows = [[period, *figures] for period, figures in FIGURES.items()]
    save(tmp_path / "acme.csv", [["Period", *header], *rows])
    assert "No statement has revenue" in cli("indicators", "acme.csv", "-o", "out.csv").stderr
    cli("indicators", "acme.csv", "--map", "revenue=umsatz", "-o", "out.csv")
    assert_hand_worked(pl.read_csv(tmp_path / "out.csv"), "acme")


def test_files_without_a_firm_column_are_each_a_firm(tmp_path):
    rows = [["period", *ITEMS], *([period, *figures] for period, figures in FIGURES.items())]
    files = [save(tmp_path / name, rows) for name in ("acme.csv", "buyer statements.csv")]
    frame = lendwood.indicators(files, links={"core": ["buyer"], "R13": [4]}).frame
    assert_hand_worked(frame, "acme")
    assert row_of(frame)["R11"] == pytest.approx(530 / 1100)


def test_yearly_statements():
    records = [
        statements()[3] | {"period": 2021, "equity": 420},
        statements()[3] | {"period": 2022},
    ]
    assert row_of(build(records), "2022-12-31")["R5"] == pytest.approx(48 / 480)


def test_the_template_can_be_filled_in_and_is_never_overwritten(tmp_path, cli):
    cli("indicators", "--template", "book.xlsx")
    assert "no statements yet" in cli("indicators", "book.xlsx", "-o", "o.csv", status=1).stderr
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    entries = {
        "statements": statements("007") + statements("C"),
        "links": [{"firm": "007", "core": "C", "core_rating": "AA", "industry_trend": 2}],
        "events": [{"firm": "007", "date": "2023-07-01"}],
    }
    for name, records in entries.items():
        header = [cell.value for cell in book[name][1]]
        for record in records:
            book[name].append([record.get(column) for column in header])
    book.save(tmp_path / "book.xlsx")
    frame = lendwood.indicators(tmp_path / "book.xlsx", observed_until="2024-12-31").frame
    assert_hand_worked(frame, "007")
    assert frame["core", "R9", "R16"].row(0) == ("C", "AA", 2)
    assert frame["risky"].to_list() == [0, 0, 1, 1, 1]
    assert (
        "may have been filled in" in cli("indicators", "--template", "book.xlsx", status=1).stderr
    )


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        (
            [*statements(), statements()[1] | {"cash": 43}],
            {},
            "duplicates for A on 2022-06-30: cash is 42 in .*row 2 and 43 in .*row 6",
        ),
        (statements(firm=None), {}, "column 'firm': a blank is not a firm"),
        (statements(period={"2022-06-30": None}), {}, "row 2.* is not a period"),
        ([statements()[0] | {"period": "2022-04-01"}], {}, "starts a month"),
        ([statements()[0] | {"period": "2022-01-01"}], {}, "dated 1 January"),
        (statements(published={"2022-06-30": "2022-05-01"}), {}, "before the period's end"),
        ([statements()[0] | {"cash": "4o"}], {}, "column 'cash': '4o' is not a number"),
        ([statements()[0] | {"period": "2099-12-31"}], {}, "is in the future"),
        ([{"firm": "A", "period": 2020, "x": 1}], {}, "no statement item"),
        ([{"firm": "A", "cash": 1}], {}, "no column 'period'.*mapping=.period=HEADER"),
        (statements(), {"mapping": {"sales": "x"}}, "'sales' is not a field"),
        (statements(), {"mapping": {"revenue": "x"}}, "No input has the column 'x'"),
        (statements(), {"horizon": 0}, "horizon= must be at least 1"),
        (statements(), {"observed_until": "soon"}, "a date like 2024-12-31"),
    ],
)
def test_bad_input_is_named(records, options, message):
    with pytest.raises(LendwoodError, match=message):
        build(records, **options)


def test_an_input_is_not_overwritten(tmp_path, cli):
    pl.DataFrame(statements()).write_csv(tmp_path / "s.csv")
    assert "is an input" in cli("indicators", "s.csv", "-o", "s.csv", status=1).stderr
