"""Amounts in two currencies are never added up or divided."""

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.schema.units import stated_currency, stated_unit
from tests.accounts.statements import FIGURES, LAST_QUARTER, build, row_of, statements
from tests.accounts.test_forms import balance_sheet, income_statement
from tests.accounts.test_layouts import save


@pytest.mark.parametrize(
    ("text", "currency", "unit"),
    [
        ("单位：万元", "CNY", 1e4),
        ("单位：人民币千元", "CNY", 1e3),
        ("单位：万欧元", "EUR", 1e4),
        ("单位：元  币种：港币", "HKD", 1),
        ("單位：新台幣仟元", "TWD", 1e3),
        ("Revenue (in thousands of USD)", "USD", 1e3),
        ("Sales (HK$'000)", "HKD", 1e3),
        ("编制单位：欧元贸易有限公司", None, None),
        ("Made in Europe", None, None),
    ],
)
def test_what_a_title_states(text, currency, unit):
    assert (stated_currency(text), stated_unit(text)) == (currency, unit)


def test_a_firms_forms_in_two_currencies_stop_the_run(tmp_path):
    day = "2022-12-31"
    forms = (
        balance_sheet("甲", day, FIGURES[day], unit="美元"),
        income_statement("甲", day, FIGURES[day]),
    )
    save(tmp_path / "forms.csv", [*forms[0], [], *forms[1]])
    with pytest.raises(LendwoodError, match=r"甲 are in USD in .*, and in CNY in "):
        lendwood.indicators(tmp_path / "forms.csv")


def test_a_change_of_currency_stops_the_run_however_it_is_spelled():
    spellings = dict(zip(FIGURES, ["CNY", "人民币", "rmb", None, "人民币元"], strict=True))
    assert row_of(build(statements(currency=spellings)))["R8"] == pytest.approx(0.2)
    with pytest.raises(LendwoodError, match=r"in CNY in .*, and in SGD"):
        build(statements(currency=spellings | {"2023-03-31": "sgd"}))
    renamed = pl.DataFrame(statements()).rename(
        {"revenue": "revenue (USD)", "equity": "equity (万元)"}
    )
    with pytest.raises(LendwoodError, match=r"in CNY in .*, and in USD"):
        lendwood.indicators(renamed)


def test_a_firm_in_another_currency_keeps_its_ratios_and_not_its_size():
    firms = {"A": "CNY", "B": "CNY", "C": "USD"}
    frame = build(
        [row | {"币种": code} for firm, code in firms.items() for row in statements(firm)]
    )
    foreign = row_of(frame, firm="C")
    assert (foreign["R5"], foreign["log_assets"]) == (pytest.approx(LAST_QUARTER["R5"]), None)
    assert "log_assets: in another currency" in foreign["flags"]
    assert frame.filter(pl.col("firm") != "C")["log_assets"].null_count() == 0


def test_invoices_in_two_currencies_are_not_summed():
    sales = {"firm": ["A", "A", "B", "C"], "date": ["2023-01-05", *["2023-03-30"] * 3]}
    amounts = ["¥100", "￥200", "CNY 50", "$70"]
    assert lendwood.indicators(sales=sales | {"amount": amounts}).frame["sales_12m"].to_list() == [
        300,
        50,
        None,
    ]
    with pytest.raises(LendwoodError, match=r"A are in USD in .*, and in CNY"):
        lendwood.indicators(sales=sales | {"amount": ["$100", *amounts[1:]]})


def test_an_exporters_ledger_is_read_from_its_converted_amounts():
    sales = {"date": ["2023-01-05", "2023-03-30"], "结算币种": ["Renminbi", "USD"]}
    sales |= {"金额": [100, 10], "本位币金额": [100, 72]}
    with pytest.raises(LendwoodError, match="converted amounts"):
        lendwood.indicators(sales=sales)
    assert (
        lendwood.indicators(sales=sales, mapping={"amount": "本位币金额"}).frame["sales_12m"][0]
        == 172
    )
