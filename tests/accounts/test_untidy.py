"""Made-up exports, as tax portals and bookkeeping programs write them."""

from datetime import date

import pytest

import lendwood
from lendwood import LendwoodError
from tests.accounts.statements import statements
from tests.workbooks import write_book

pytestmark = pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")


def invoices(header, *rows, **options):
    sales = [dict(zip(header.split(), row, strict=True), firm="A") for row in rows]
    return lendwood.indicators(sales=sales, as_of="2023-12-31", **options).frame.row(0, named=True)


def folder_of(tmp_path, names):
    for amount, name in enumerate(names, 1):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"date,amount\n2023-06-01,{amount}\n")
    table = lendwood.indicators(sales=tmp_path, as_of="2023-12-31").frame
    return dict(table.select("firm", "sales_12m").rows())


@pytest.mark.parametrize(
    ("names", "sales"),
    [
        (["甲/导出结果.csv", "乙/导出结果.csv"], {"甲": 1, "乙": 2}),
        (["甲/out/2023/销项发票.csv", "乙/out/2023/销项发票.csv"], {"甲": 1, "乙": 2}),
        (["供应商2001.csv", "供应商2002.csv"], {"供应商2001": 1, "供应商2002": 2}),
        (["甲2023.csv", "2024/甲_20240105.csv"], {"甲": 3}),
    ],
)
def test_files_without_a_firm_column_keep_their_firms_apart(tmp_path, names, sales):
    assert folder_of(tmp_path, names) == sales


def test_names_that_could_be_firms_or_exports_are_refused(tmp_path):
    with pytest.raises(LendwoodError, match="not clear whose"):
        folder_of(tmp_path, ["x/a.csv", "x/b.csv", "y/a.csv"])


def test_an_invoice_given_whole_and_by_lines_counts_once():
    invoice = {"firm": "A", "date": "2023-06-01"}
    lines = [invoice | {"number": "007", "item": item, "amount": 5} for item in "xy"]
    whole = [invoice | {"number": "7", "amount": 10}]
    table = lendwood.indicators(sales=[lines, whole], as_of="2023-12-31").frame
    assert table.select("sales_12m", "invoices_12m").rows() == [(10, 1)]


def test_invoices_differ_by_their_second_number():
    rows = (("--", number, "2023-06-01", 5) for number in ("a1", "a2", "a2"))
    assert invoices("发票号码 数电票号码 date amount", *rows)["sales_12m"] == 10


@pytest.mark.parametrize(("status", "sales"), [("无效", 1), ("Draft", 1), ("未作废", 3)])
def test_statuses(status, sales):
    rows = ("2023-06-01", 1, "正常"), ("2023-06-02", 2, status)
    assert invoices("date amount status", *rows)["sales_12m"] == sales


def test_a_buyer_goes_by_its_id_or_its_name():
    rows = [("2023-06-01", 1, *buyer) for buyer in [("9B", "核心"), (None, "核心"), (None, "甲")]]
    found = invoices(
        "date amount 购方识别号 购方名称", *rows, links=[{"firm": "A", "core": "核心"}]
    )
    assert (found["buyer_count"], found["core_sales_share"]) == pytest.approx((2, 2 / 3))


@pytest.mark.parametrize(
    ("settled", "paid", "share"),
    [("1/1/1900", None, 1), ("2023-07-01", 1, 1), ("2023-07-01", 9, 0)],
)
def test_an_invoice_is_open_until_it_is_paid(settled, paid, share):
    row = "2023-06-01", 9, "2023-07-01", settled, paid
    assert invoices("date amount due settled 回款金额", row)["overdue_share"] == share


def test_a_harmless_event_is_known_under_any_header():
    rows = statements()
    event = {"firm": rows[0]["firm"], "date": "2023-06-01"}

    def labels(grade):
        events = [event | {"五级分类": grade}]
        return lendwood.indicators(rows, events=events, observed_until="2025-12-31").frame["risky"]

    assert (labels("正常").max(), labels("次级").max()) == (0, 1)


@pytest.mark.parametrize(
    "title",
    [
        [["2023年第6期", "单位：", "万元"]],
        [["2023年01期至06期", "人民币万元"]],
        [["2023年上半年", "金额单位：万元（列至角分）"]],
        [["2023年", "6月", "30日", "单位：万元"]],
        [["2023年6月30日", "单位：万元"], ["制表时间：2024-03-20"]],
        [["2023年6月30日", "单位：万元"], ["Exported: 2024-03-31"], ["Seen 2024-04-02"]],
        [
            ["所属期起", "2023-01-01", "所属期止", "2023-06-30"],
            ["报送日期", "2023-08-20", "单位：万元"],
        ],
    ],
)
def test_the_date_and_unit_above_a_form(tmp_path, title):
    form = [
        ["核算单位：甲"],
        *title,
        ["项目", "期末余额"],
        ["资产总计", 100],
        ["存货", 5],
        ["项目", "本期金额", "上期金额", "累计数"],
        ["营业收入", 9, 8, 50],
        ["净利润", 1, 1, 5],
    ]
    write_book(tmp_path / "form.xlsx", Sheet1=form)
    found = lendwood.indicators(tmp_path / "form.xlsx").frame
    assert found.select("firm", "period", "asset_turnover").rows() == [("甲", date(2023, 6, 30), 1)]
    assert found["log_assets"].exp()[0] == pytest.approx(1e6)
