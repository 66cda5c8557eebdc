"""The same made-up firm in the layouts whose items run down the rows, and in further vendors'."""

import math

import pandas as pd
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from tests.accounts.statements import FIGURES, ITEMS, LAST_QUARTER, build, row_of, statements
from tests.accounts.test_layouts import assert_hand_worked, save
from tests.workbooks import write_book

NOTHING = (None,) * 10


def balance_sheet(firm, period, now, year_start=NOTHING, unit="元"):
    (c, r, i, ca, ta, cl, e), (c0, r0, i0, ca0, ta0, cl0, e0) = now[:7], year_start[:7]
    year, month, day = map(int, period.split("-"))
    return [
        ["资产负债表"],
        [None] * 7 + ["会小企01表"],
        [
            f"编制单位：{firm}",
            None,
            None,
            f"{year}年{month}月{day}日",
            None,
            None,
            None,
            f"单位：{unit}",
        ],
        [
            "资　产",
            "行次",
            "期末余额",
            "年初余额",
            "负债和所有者权益",
            "行次",
            "期末余额",
            "年初余额",
        ],
        ["流动资产：", None, None, None, "流动负债：", None, None, None],
        ["  货币资金", 1, c, c0, "  短期借款", 31, 45000, 2022],
        ["  应收账款", 4, r, r0, "  应付账款", 33, 7, 8],
        ["  存货", 9, i, i0, "流动负债合计", 41, cl, cl0],
        ["流动资产合计", 15, ca, ca0, "所有者权益（或股东权益）合计", 52, e, e0],
        ["资产总计", 30, ta, ta0, "负债和所有者权益（或股东权益）总计", 53, ta, ta0],
    ]


def income_statement(firm, period, now, last_year=None):
    second = last_year[7:] if last_year else (1, 1, 1)
    labels = [
        "一、营业收入",
        "三、利润总额（亏损总额以“-”号填列）",
        "四、净利润（净亏损以“-”号填列）",
    ]
    return [
        ["利润表"],
        [f"编制单位：{firm}   {period[:4]}年{int(period[5:7])}月   单位：元"],
        ["项目", "行次", "本年累计金额", "上年金额" if last_year else "本月金额"],
        *([label, 1, a, b] for label, a, b in zip(labels, now[7:], second, strict=True)),
        ["其中：利息费用（收入以“-”号填列）", 19, None, None],
    ]


@pytest.mark.parametrize("saved_as", ["workbooks", "one sheet", "csv files"])
def test_a_folder_of_statutory_forms(tmp_path, saved_as):
    (tmp_path / "in" / "2023").mkdir(parents=True)
    for firm in ("甲贸易有限公司", "乙公司"):
        for number, (period, now) in enumerate(FIGURES.items()):
            start = FIGURES["2022-12-31"] if period > "2023" else NOTHING
            forms = balance_sheet(firm, period, now, start), income_statement(firm, period, now)
            path = (
                tmp_path / "in" / ("2023" if period > "2023" else "") / f"{len(firm)}{number}.xlsx"
            )
            if saved_as == "workbooks":
                write_book(path, 资产负债表=forms[0], 利润表=forms[1])
            elif saved_as == "one sheet":
                save(path, [*forms[0], [], *forms[1]])
            else:
                for half, form in zip("ab", forms, strict=True):
                    save(path.with_suffix(f".{half}.csv"), form, "gbk")
    (tmp_path / "in" / "~$40.xlsx").write_bytes(b"open in Excel")
    for _ in range(2):  # the second run must not read the first's output
        frame = lendwood.indicators(tmp_path / "in", output=tmp_path / "in" / "out.csv").frame
    assert_hand_worked(frame.filter(firm="乙公司"), "乙公司")
    assert frame["firm"].n_unique() == 2


def test_one_annual_form_gives_last_year_too_and_its_unit_counts(tmp_path):
    now, before = FIGURES["2022-12-31"], FIGURES["2022-03-31"]
    in_ten_thousands = [[x / 10_000 for x in figures] for figures in (now, before)]
    sheet = balance_sheet("甲", "2022-12-31", *in_ten_thousands, unit="万元")
    sheet[7][2] = None  # a form leaves nil blank
    path = write_book(
        tmp_path / "a.xlsx", b=sheet, i=income_statement("", "2022-12-31", now, before)
    )
    (row,) = lendwood.indicators(path).frame.to_dicts()
    assert row["firm"] == "甲"
    assert [row[key] for key in ("R2", "R5", "R8", "revenue_growth")] == pytest.approx(
        [340 / 215, 48 / 520, 0.1, 4]
    )


def test_a_form_without_a_date_is_refused(tmp_path):
    sheet = balance_sheet("甲", "2022-12-31", FIGURES["2022-12-31"])
    sheet[2][3] = None
    with pytest.raises(LendwoodError, match="row 4 is the header of a form without a date"):
        lendwood.indicators(save(tmp_path / "a.csv", sheet))
    assert len(lendwood.indicators(save(tmp_path / "a 2022年12月.csv", sheet)).frame) == 1


YAHOO = [
    *("Cash And Cash Equivalents", "Accounts Receivable", "Inventory", "Current Assets"),
    *("Total Assets", "Current Liabilities", "Stockholders Equity", "Total Revenue"),
    *("Pretax Income", "Net Income"),
]


@pytest.mark.parametrize("saved_as", ["frame", "csv", "xlsx"])
def test_items_down_the_rows_and_the_specific_header_wins(tmp_path, saved_as):
    frame = pd.DataFrame(FIGURES, YAHOO).rename(columns=pd.Timestamp).iloc[:, ::-1]
    frame = pd.concat([frame.loc[["Accounts Receivable"]].set_axis(["Receivables"]) * 3, frame])
    source = tmp_path / f"ACME_balance_sheet.{saved_as}"
    if saved_as != "frame":
        (frame.to_csv if saved_as == "csv" else frame.to_excel)(source)
    result = lendwood.indicators(frame if saved_as == "frame" else source)
    assert_hand_worked(result.frame, "firm" if saved_as == "frame" else "ACME")


def test_several_firms_down_the_rows_or_one_figure_to_a_row(tmp_path):
    long = pl.DataFrame(statements("A") + statements("B")).unpivot(
        index=["firm", "period"], variable_name="item"
    )
    for number, layout in enumerate(
        (long.sort("firm", "period"), long.pivot("period", values="value"))
    ):
        layout.write_csv(tmp_path / f"{number}.csv")
        assert_hand_worked(
            lendwood.indicators(tmp_path / f"{number}.csv").frame.filter(firm="B"), "B"
        )


VENDORS = {
    "East Money": """SECUCODE REPORT_DATE MONETARYFUNDS ACCOUNTS_RECE INVENTORY TOTAL_CURRENT_ASSETS
        TOTAL_ASSETS TOTAL_CURRENT_LIAB TOTAL_EQUITY OPERATE_INCOME TOTAL_PROFIT NETPROFIT
        FE_INTEREST_EXPENSE INTEREST_EXPENSE""",
    "Wind": """S_INFO_WINDCODE REPORT_PERIOD MONETARY_CAP ACCT_RCV INVENTORIES TOT_CUR_ASSETS
        TOT_ASSETS TOT_CUR_LIAB TOT_SHRHLDR_EQY_INCL_MIN_INT OPER_REV TOT_PROFIT
        NET_PROFIT_INCL_MIN_INT_INC a b""",
    "SEC": """cik period CashAndCashEquivalentsAtCarryingValue AccountsReceivableNetCurrent
        InventoryNet AssetsCurrent Assets LiabilitiesCurrent StockholdersEquity Revenues
        pretax_income NetIncomeLoss a b""",
    "units in headers": """firm period 货币资金(元) 应收账款（元） 存货 流动资产合计 资产总计
        流动负债合计 股东权益合计 一、营业收入 利润总额 净利润 a b""",
}


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_vendor_s_headers(tmp_path, vendor):
    rows = [
        [firm, period, *figures, 0, 999]
        for firm in ("900001", "900002")
        for period, figures in FIGURES.items()
    ]
    frame = lendwood.indicators(save(tmp_path / "v.csv", [VENDORS[vendor].split(), *rows])).frame
    assert_hand_worked(frame.filter(firm="900002"), "900002")


@pytest.mark.parametrize("stated", ["title", "English title", "header", "row of units", "column"])
def test_a_stated_unit_is_applied(tmp_path, stated):
    size = 1000 if stated == "English title" else 10_000
    header = [
        "firm",
        "period",
        *(f"{item}（万元）" if stated == "header" else item for item in ITEMS[:7]),
    ]
    rows = [["A", period, *(x / size for x in figures[:7])] for period, figures in FIGURES.items()]
    layouts = {
        "title": [["单位：万元"], header, *rows],
        "English title": [["Balance sheet (USD in thousands)"], header, *rows],
        "header": [header, *rows],
        "row of units": [header, ["没有单位"] * 2 + ["万元"] * 7, *rows],
        "column": [[*header, "单位"], *([*row, "万元"] for row in rows)],
    }
    income = pl.DataFrame(statements()).drop(ITEMS[:7])
    assert_hand_worked(
        lendwood.indicators(save(tmp_path / "b.csv", layouts[stated]), income).frame, "A"
    )


def test_a_unit_that_is_not_stated_is_never_wrong_in_silence():
    records = statements()
    records[-1] |= {item: 1000 * records[-1][item] for item in ITEMS}
    row = row_of(build(records, flows="year-to-date"))
    assert (row["R8"], row["revenue_growth"], row["R5"]) == (None, None, pytest.approx(60 / 560))
    assert "total assets jump" in row["flags"]
    row = row_of(build([r | {item: 10_000 * r[item] for item in ITEMS[7:]} for r in statements()]))
    assert (row["R5"], row["R6"]) == (None, pytest.approx(LAST_QUARTER["R6"]))
    assert "different units" in row["flags"]


@pytest.mark.parametrize(
    "stretch", ["税款所属期起止：2022-04-01至2022-06-30", "2022年4-6月", "2022年第2季度"]
)
def test_a_form_of_one_quarter_is_not_taken_for_the_year_to_date(tmp_path, stretch):
    for period, title in (("2022-03-31", "2022年1-3月"), ("2022-06-30", stretch)):
        income = [["利润表"], [title], ["项目", "本期金额"], ["营业收入", 300], ["净利润", 30]]
        save(
            tmp_path / f"{period}.csv",
            [*balance_sheet("甲", period, FIGURES["2022-03-31"]), [], *income],
        )
    with pytest.raises(LendwoodError, match="does not start in January"):
        lendwood.indicators(tmp_path)
    frame = lendwood.indicators(tmp_path, flows="quarterly").frame
    assert frame["asset_turnover"].to_list() == pytest.approx([1.2, 1.2])


def test_a_unit_below_a_form(tmp_path):
    form = balance_sheet("甲", "2022-03-31", FIGURES["2022-03-31"], unit="")
    save(tmp_path / "form.csv", [*form, ["单位：万元"]])
    assert lendwood.indicators(tmp_path).frame["log_assets"][0] == pytest.approx(math.log(1e7))
