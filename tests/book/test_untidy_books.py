"""Units, currencies, repeated loans and signs of default, as lenders' exports have them."""

from functools import partial

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError, LendwoodWarning
from tests.applicants import simulate
from tests.workbooks import write_book

APPLICANT = {"firm": ["A"], "pd": [0.01], "core": ["K"], "core_pd": [0.001]}
TWO = {"pd": [0.01, 0.02]}


@pytest.mark.parametrize(
    ("header", "cells"),
    [("币种", ["人民币", "USD"]), ("贷款币种", ["人民币", "美元"]), ("币种代码", [156, 840])],
)
def test_two_currencies_stop_the_run_unless_the_amounts_are_converted(header, cells):
    with pytest.raises(
        LendwoodError, match="is in USD, another currency than the first loan's CNY"
    ):
        lendwood.portfolio(TWO | {header: cells, "exposure": [700, 100]})
    for converted in ("折人民币余额", "本位币余额", "exposure_rmb"):
        book = TWO | {header: cells, converted: [700, 100]}
        assert lendwood.portfolio(book, mapping={"exposure": converted}).exposure == 800


def test_every_amount_is_in_the_exposures_currency():
    applicant = APPLICANT | {"申请金额(万元)": [100]}
    for more in (
        {"应收账款(万美元)": [20]},
        {"应收账款": [20], "应收账款币种": ["美元"], "币种": ["156"]},
    ):
        with pytest.raises(LendwoodError, match=r"应收账款.*another currency"):
            lendwood.price(applicant | more)
    with pytest.raises(LendwoodError, match="another currency"):
        lendwood.price(applicant, book={"core": ["K"], "余额(万美元)": [20]}, core_cap=110)


def test_a_column_of_units():
    assert (
        lendwood.portfolio(TWO | {"exposure": [5000, 2], "单位": ["元", "万元"]}).exposure == 25_000
    )
    assert lendwood.portfolio(TWO | {"exposure": [5, 2], "金额单位": ["万元"] * 2}).exposure == 7
    assert (
        lendwood.portfolio(TWO | {"exposure": [5, 2], "单位": ["甲公司", "乙公司"]}).exposure == 7
    )


@pytest.mark.parametrize(
    ("above", "below", "limit"),
    [("单位：万元\n", "", 40), ("", "万元,万元", 40), ("", "万元,元", None)],
)
def test_a_unit_that_is_stated_outside_the_cells_outlasts_scoring(tmp_path, above, below, limit):
    model = lendwood.train(simulate(), risky=1, method="scorecard", cutoff=0.999)
    firms = simulate(20).select(
        pl.lit(200).alias("exposure"), pl.lit(50).alias("应收账款(万元)"), pl.exclude("risky")
    )
    header, _, rows = firms.write_csv().partition("\n")
    below = below and below + "," * (firms.width - 2) + "\n"
    (tmp_path / "new.csv").write_text(f"{above}{header}\n{below}{rows}", "utf-8")
    lendwood.score(model, tmp_path / "new.csv", tmp_path / "scored.csv", log=len)
    if limit is None:
        with pytest.raises(LendwoodError, match="is not a unit"):
            lendwood.price(tmp_path / "scored.csv")
    else:
        assert lendwood.price(tmp_path / "scored.csv").offers["limit"].max() == limit


def test_a_unit_that_only_one_column_states_is_checked_against_the_sizes():
    def limit(request, header, lent):
        book = {"firm": ["B"], "core": ["K"], header: [lent]}
        (cap,) = next(iter(request.values()))
        return lendwood.price(APPLICANT | request, book=book, core_cap=5 * cap).offers["limit"][0]

    assert limit({"申请金额(万元)": [100]}, "余额", 450) == 50
    assert limit({"申请金额": [1e6]}, "余额(万元)", 450) == 500_000
    with pytest.raises(LendwoodError, match="'余额' states no unit"):
        limit({"申请金额(万元)": [100]}, "余额", 4_500_000)
    with pytest.raises(LendwoodError, match="'申请金额' states no unit"):
        limit({"申请金额": [100]}, "余额(万元)", 450)


def test_a_loan_on_two_rows_is_not_counted_twice():
    book = {"loan": ["L1", "L2", None, None], "pd": [0.1] * 4, "exposure": [5, 7, 1, 1]}
    assert lendwood.portfolio(book).exposure == 14
    book["loan"][1] = "L1"
    with pytest.raises(LendwoodError, match=r"row 2, column 'loan'.*count twice"):
        lendwood.portfolio(book)
    assert lendwood.portfolio(book, ignore="loan").exposure == 14
    lent = book | {"firm": ["B"] * 4, "core": ["K"] * 4}
    offers = lendwood.price(APPLICANT | {"request": [9]}, book=lent, core_cap=20, ignore="loan")
    assert offers.offered == 6


@pytest.mark.parametrize(
    "sign",
    [{"逾期天数": [200]}, {"风险分类": ["可疑"]}, {"贷款状态": ["已核销"]}, {"是否违约": ["是"]}],
)
def test_a_borrower_in_default_in_the_book_is_known_by_its_name_alone(sign):
    applicant = {"客户编号": ["C1"], "客户名称": ["乙公司"], "pd": [0.01], "request": [9]}
    book = {"客户名称": ["乙公司"], "core": ["K"], "exposure": [5]}
    assert lendwood.price(applicant, book=book | {"贷款状态": [1]}, log=len).offered == 9
    assert (
        lendwood.price(applicant, book=book | sign, log=len).offers["no_offer"][0] == "in_default"
    )


def test_a_book_that_has_lost_its_zeros_stops_the_run():
    book = {"firm": ["1234"], "core": ["K"], "exposure": [5]}
    with pytest.raises(LendwoodError, match="001234"):
        lendwood.price(APPLICANT | {"firm": ["001234"], "request": [9]}, book=book)


def test_an_outcome_counts_as_a_default_only_when_asked():
    book = TWO | {"exposure": [5, 5], "是否违约": ["是", "否"]}
    with pytest.warns(LendwoodWarning, match="marks 1 row as defaulted"):
        assert lendwood.portfolio(book).loans["stage"].to_list() == [1, 1]
    asked = lendwood.portfolio(book, mapping={"in_default": "是否违约"})
    assert asked.loans["stage"].to_list() == [3, 1]


def test_a_core_with_a_failed_borrowers_short_number_is_named():
    book = {"firm": ["1", "2"], "pd": [1, 0.1], "exposure": [5, 5], "core": [None, "1"]}
    with pytest.warns(LendwoodWarning, match="'1' have the same short numbers"):
        result = lendwood.portfolio(book | {"core_pd": [None, 0.01]})
    assert result.loans["core_pd"][1] == 0.01


def test_a_repaid_or_extended_loan_is_not_overdue():
    book = {"firm": ["A", "A", "B", "C"], "pd": [0.01] * 4, "exposure": [0, 5, 5, 5]}
    book |= {"到期日": ["2023-06-30", "2024-06-30", "2023-06-30", "2023-06-30"]}
    book |= {"展期到期日": [None, None, "2024-06-30", None]}
    assert lendwood.portfolio(book, as_of="2023-12-31").loans["stage"].to_list() == [1, 1, 1, 3]


def test_statuses_are_read_or_named():
    book = {
        "pd": [0.01] * 4,
        "exposure": [5] * 4,
        "贷款状态": ["正常", "已代偿", "Non-accrual", "诉讼中"],
    }
    with pytest.warns(LendwoodWarning, match="'贷款状态', '诉讼中' count as not"):
        assert lendwood.portfolio(book).loans["stage"].to_list() == [1, 3, 3, 1]
    with pytest.warns(LendwoodWarning, match="'风险等级' marks 1 row"):
        lendwood.portfolio(TWO | {"exposure": [5, 5], "风险等级": ["正常", "损失"]})


def test_a_row_of_units_can_say_percent(tmp_path):
    (tmp_path / "book.csv").write_text(
        "firm,exposure,pd,lgd\n,万元,%,\nA,100,0.5,0.4\nB,100,2,0.4\n", "utf-8"
    )
    assert lendwood.portfolio(tmp_path / "book.csv", log=len).expected_loss == pytest.approx(1)


@pytest.mark.parametrize("saved", ["with a footer", "by portfolio", "without a unit"])
def test_a_book_keeps_its_unit_and_its_defaults(tmp_path, saved):
    path, applicants = (
        tmp_path / "book.csv",
        {"firm": ["A", "C"], "pd": [0.01] * 2, "core": ["K"] * 2},
    )
    text = (
        "firm,core,core_pd,pd,exposure,五级分类\nB,K,0.001,0.01,500,正常\nC,K,0.001,0.01,300,损失\n"
    )
    path.write_text(text + "注：金额单位为万元\n" * (saved != "without a unit"), "utf-8")
    if saved == "by portfolio":
        lendwood.portfolio(path, output=(path := tmp_path / "losses.csv"), log=len)
    price = partial(
        lendwood.price, applicants | {"request": [3e6, 4e6]}, book=path, core_cap=1e7, log=len
    )
    if saved == "without a unit":
        with pytest.raises(LendwoodError, match="states no unit"):
            price()
    else:
        assert price().offers["limit"].to_list() == [2e6, 0]


def test_sheets_in_two_currencies_are_not_added_up(tmp_path):
    rows = [["firm", "pd", "exposure"], ["A", 0.01, 5], ["B", 0.01, 5]]
    write_book(tmp_path / "two.xlsx", 甲=[["单位：万元"], *rows], 乙=[["单位：万美元"], *rows])
    with pytest.raises(LendwoodError, match="more than one unit"):
        lendwood.portfolio(tmp_path / "two.xlsx", sheet="all")


def test_a_default_in_the_book_must_be_traced_to_its_borrower():
    applicant = APPLICANT | {"request": [9]}
    book = {"core": ["K"], "exposure": [5], "五级分类": ["损失"]}
    price = partial(lendwood.price, core_cap=99, log=len)
    assert price(applicant, book=book | {"五级分类": ["正常"]}).offered == 9
    assert price(applicant, book=book | {"借款人编号": ["A"]}).offered == 0
    assert price(applicant, book=book | {"户名": ["A"]}, mapping="firm=户名").offered == 0
    with pytest.raises(LendwoodError, match="no column of borrowers"):
        price(applicant, book=book | {"户名": ["A"]})
    with pytest.raises(LendwoodError, match="no column of borrowers"):
        price({"户名": applicant.pop("firm")} | applicant, book=book | {"firm": ["A"]})
