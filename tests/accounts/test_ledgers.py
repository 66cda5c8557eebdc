import statistics
from datetime import date, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lendwood
from lendwood import LendwoodError, LendwoodWarning
from tests.accounts.statements import statements
from tests.accounts.test_layouts import save
from tests.workbooks import write_book

pytestmark = pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")
HEADER = ["firm", "number", "date", "buyer", "amount", "status", "due", "settled", "disputed"]
_ = None
INVOICES = [
    ["A", 1, "2022-01-10", "Core", 300, "valid", "2022-02-09", "2022-02-09", "no"],
    ["A", 2, "2022-12-31", "Gone", 100, "valid", "2023-01-30", "2023-02-09", "no"],
    ["A", 3, "2023-03-15", "Core", 400, "valid", "2023-04-14", "2023-04-04", "no"],
    ["A", 3, "2023-03-15", "Core", 400, "valid", "2023-04-14", "2023-04-04", "no"],
    ["A", 4, "2023-03-20", "Core", -100, "valid", _, _, "no"],
    ["A", 5, "2023-06-15", "New", 999, " void", _, _, "no"],
    ["A", 6, "2023-07-15", "New", 150, "valid", "2023-08-14", "2024-01-20", "yes"],
    ["A", 7, "2023-11-15", "New", 30, "valid", "2023-12-15", _, "no"],
    ["A", 8, "2023-12-21", "core", 20, "valid", "2024-01-20", _, "no"],
    ["A", 9, "2024-01-05", "Core", 777, "valid", "2024-02-04", _, "no"],
    ["B", 3, "2023-03-15", "Core", 400, "valid", "2023-04-14", "2023-04-04", "no"],
]
MONTHS = [300, 150, 30, 20, *[0] * 8]
BY_HAND = {
    "sales_12m": 500,
    "invoices_12m": 5,
    "sales_growth": 0.25,
    "sales_volatility": statistics.pstdev(MONTHS) / statistics.mean(MONTHS),
    "active_months": 4,
    "days_since_invoice": 10,
    "void_share": 1 / 6,
    "credit_note_share": 100 / 600,
    "buyer_count": 2,
    "buyer_concentration": 0.64**2 + 0.36**2,
    "buyer_retention": 0.75,
    "core_sales_share": 0.64,
    "core_months": 720 / 30.4375,
    "purchases_to_sales": 0.4,
    "days_to_collect": (100 * 40 + 400 * 20) / 500,
    "days_late": (100 * 10 + 150 * 139 + 30 * 16) / 680,
    "overdue_share": 180 / 200,
    "overdue_90_share": 150 / 200,
    "disputed_share": 150 / 600,
}
PURCHASES = {
    "firm": ["A", "A"],
    "date": ["2023-05-05", "2022-05-05"],
    "supplier": ["S", "S"],
    "amount": [200, 9],
}


def records(rows=INVOICES):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def at_year_end(**inputs):
    return lendwood.indicators(**inputs, as_of="2023-12-31").frame


def check(row, *absent):
    shown = {key: value for key, value in row.items() if key in BY_HAND}
    assert shown == pytest.approx(
        {key: value for key, value in BY_HAND.items() if not key.startswith(absent)}
    )


def test_each_indicator_by_hand():
    frame = at_year_end(
        sales=records(), purchases=PURCHASES, links={"firm": ["A"], "core": ["CORE"]}
    )
    check(frame.row(0, named=True))
    assert frame["firm", "sales_12m", "sales_growth", "purchases_to_sales"].row(1) == (
        "B",
        400,
        None,
        None,
    )
    assert "no whole year of sales before" in frame["flags"][1]


def vat_rows(partner="购方单位代号"):
    status = {"valid": "有效发票", " void": " 作废发票"}
    return [
        ["企业代号", "发票号码", "开票日期", partner, "金额", "税额", "价税合计", "发票状态"],
        *(
            [f, n, d.replace("-0", "-").replace("-", "/"), b, x, x / 4, 1.25 * x, status[s]]
            for f, n, d, b, x, s, *_ in INVOICES
        ),
    ]


PAYMENTS = "days_to", "days_late", "overdue", "disputed"


@pytest.mark.parametrize("dropped", [None, "金额"])
def test_a_vat_export(tmp_path, dropped):
    rows = vat_rows()
    rows = [
        [cell for cell, name in zip(row, rows[0], strict=True) if name != dropped] for row in rows
    ]
    frame = at_year_end(sales=save(tmp_path / "s.csv", rows, "gbk"))
    check(frame.row(0, named=True), *PAYMENTS, "core", "purchases")


def test_one_workbook_holds_both_sides_and_the_outcomes(tmp_path, cli):
    about = [
        ["企业代号", "企业名称", "信誉评级", "是否违约"],
        ["A", "***公司", "C", "是"],
        ["B", "***公司", "A", "否"],
    ]
    bought = [vat_rows("销方单位代号")[0], ["A", 1, "2023/5/5", "S", 200, 26, 226, "有效发票"]]
    path = write_book(
        tmp_path / "a.xlsx", 企业信息=about, 进项发票信息=bought, 销项发票信息=vat_rows()
    )
    cli(
        "indicators",
        "--sales",
        path,
        "--purchases",
        path,
        "--outcomes",
        path,
        "--as-of",
        "2023Q4",
        "-o",
        "o.csv",
    )
    row = pl.read_csv(tmp_path / "o.csv").row(0, named=True)
    check(row, *PAYMENTS, "core")
    assert (row["信誉评级"], row["risky"]) == ("C", 1)


def test_a_receivables_ledger_of_one_seller_with_american_dates(tmp_path):
    def us(day):
        return day and f"{int(day[5:7])}/{int(day[8:])}/{day[:4]}"

    header = [
        "customerID",
        "invoiceNumber",
        "InvoiceDate",
        "DueDate",
        "InvoiceAmount",
        "Disputed",
        "SettledDate",
    ]
    rows = [
        [b, n, us(d), us(due), x, q.title(), us(paid)]
        for f, n, d, b, x, s, due, paid, q in INVOICES
        if (f, s) == ("A", "valid")
    ]
    rows[2][-1], rows[3][-1] = (us("2023-04-04"),) * 2
    row = at_year_end(sales=save(tmp_path / "acme sales.csv", [header, *rows])).row(0, named=True)
    assert (row["firm"], row.pop("void_share")) == ("acme", 0)
    check(row, "void", "core", "purchases")


def test_exports_that_overlap_count_each_invoice_once_as_it_last_stood(tmp_path):
    (tmp_path / "in").mkdir()
    save(tmp_path / "in" / "a.xlsx", [HEADER, *([*row[:7], _, row[8]] for row in INVOICES[:7])])
    save(tmp_path / "in" / "b.csv", [HEADER, *reversed(INVOICES)])
    assert_frame_equal(at_year_end(sales=tmp_path / "in"), at_year_end(sales=records()))


def test_the_dates_are_the_statements_or_else_the_whole_quarters():
    frame = lendwood.indicators(statements(), sales=records()).frame
    assert frame.filter(firm="A")["period", "sales_12m"].row(-1) == (date(2023, 3, 31), 400)
    only_invoices = frame.filter(firm="B")
    assert only_invoices["period"].dt.month().to_list() == [3, 6, 9, 12]
    assert only_invoices["R1"].is_null().all()
    assert "no statement is public" in only_invoices["flags"][0]


def test_a_date_after_the_ledger_s_end_is_pointed_out():
    with pytest.warns(LendwoodWarning, match="last invoice is of 2024-01-05"):
        lendwood.indicators(sales=records(), as_of="2024-06-30")


def random_ledger(seed, count=1500):
    draws = np.random.default_rng(seed)
    day = np.datetime64("2020-01-01") + draws.integers(0, 1200, count).astype("timedelta64[D]")
    return pl.DataFrame(
        {
            "firm": draws.choice([*"ABCDE"], count),
            "number": draws.permutation(count) + 10_000 * seed,
            "date": day,
            "buyer": draws.choice([*"PQRSTUVW"], count),
            "amount": draws.integers(-20, 200, count),
            "status": draws.choice(["", "void"], count, p=[0.9, 0.1]),
            "due": day + np.timedelta64(30, "D"),
            "settled": day + draws.integers(0, 300, count).astype("timedelta64[D]"),
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_nothing_after_a_row_s_date_changes_it(seed):
    ledger, cut = random_ledger(seed), date(2021, 9, 30) + timedelta(17 * seed)
    then = ledger.filter(pl.col("date") <= cut).with_columns(
        pl.when(pl.col("settled") <= cut).then("settled")
    )
    later = random_ledger(seed + 9).filter(pl.col("date") > cut)
    options = {"as_of": [cut, "2021-02-28"], "links": {"firm": [*"AB"], "core": [*"PQ"]}}
    first, second = (
        lendwood.indicators(sales=rows, purchases=rows.rename({"buyer": "seller"}), **options).frame
        for rows in (then, pl.concat([later, ledger.reverse()]))
    )
    assert_frame_equal(first, second)
    in_year = then.filter(pl.col("date") > cut.replace(year=cut.year - 1), status="")
    assert (
        first.filter(period=cut)["sales_12m"].to_list()
        == in_year.group_by("firm").agg(pl.sum("amount")).sort("firm")["amount"].to_list()
    )


def test_the_template_takes_invoices_alone(tmp_path):
    lendwood.indicators_template(tmp_path / "book.xlsx")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    for record in records():
        book["sales"].append([record[cell.value] for cell in book["sales"][1]])
    book.save(tmp_path / "book.xlsx")
    check(at_year_end(statements=tmp_path / "book.xlsx").row(0, named=True), "core", "purchases")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"date": None}, {}, "row 1, column 'date': a blank is not a date"),
        ({"date": "2099-01-01"}, {}, "is in the future"),
        ({"amount": None}, {}, "a blank is not an amount"),
        ({"firm": "N/A"}, {}, "is not a firm"),
        ({"disputed": "perhaps"}, {}, "is not a yes or a no"),
        ({}, {"as_of": "soon"}, "as_of= is a date like"),
        ({}, {"as_of": "2001-01-01"}, "No firm has a statement or an invoice by"),
        ({}, {"purchases": records()}, "names buyers, in 'buyer', and no sellers"),
        ({}, {"paper": True}, "use no invoices"),
    ],
)
def test_bad_input_is_named(change, options, message):
    first, *rest = records()
    with pytest.raises(LendwoodError, match=message):
        lendwood.indicators(sales=[first | change, *rest], **options)
