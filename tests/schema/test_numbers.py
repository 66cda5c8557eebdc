import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lendwood import LendwoodError
from lendwood.requests.data import ReadOptions
from lendwood.schema.numbers import parse_numbers, read_numbers
from lendwood.tables.read import read_table


def numbers(*cells, decimal=None):
    return list(read_numbers(read_table({"x": cells}, ReadOptions(decimal=decimal)), "x"))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("12.3%", 0.123),
        ("12,5 %", 0.125),
        ("1,234.50", 1234.5),
        ("1.234,50", 1234.5),
        ("1,234,567", 1234567),
        ("1.234.567", 1234567),
        ("12,34,567.5", 1234567.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("0,123", 0.123),
        ("(300)", -300),
        ("($1,200.50)", -1200.5),
        ("(12.5)%", -0.125),
        ("300-", -300),
        ("−3", -3),
        ("－１２．５％", -0.125),
        ("¥1,200.00", 1200),
        ("-￥5", -5),
        ("12,50 €", 12.5),
        ("3.5万元", 35000),
        ("1.2亿", 120_000_000),
        ("1,5E-03", 0.0015),
        (" 7 ", 7),
    ],
)
def test_the_number_meant(text, meant):
    assert numbers(text) == [meant]


@pytest.mark.parametrize(
    "text", ["1.2.3", "1,23.4", "12 34", "1O", "(3", "3)", "-3-", "(-3)", "1-2", ">5", "1e", "5 kg"]
)
def test_a_malformed_number_is_an_error(text):
    with pytest.raises(LendwoodError, match=r"the data, row 2, column 'x': .* is not a number"):
        numbers("0.5", text, "1.5")


@pytest.mark.parametrize("text", ["1,234", "¥1,200", "(1,234)"])
def test_two_readings_are_refused_until_something_settles_them(text):
    with pytest.raises(LendwoodError, match=r"column 'x'.*two ways.*decimal=.point"):
        numbers("5", text)
    assert abs(numbers(text, decimal="point")[0]) == abs(numbers(text, "0.5")[0]) > 1000
    assert abs(numbers(text, decimal="comma")[0]) == abs(numbers(text, "0,5")[0]) < 2


def test_a_point_before_three_digits_is_in_doubt_only_beside_semicolons(tmp_path):
    path = tmp_path / "book.csv"
    path.write_text("x,y\n1.234,5\n")
    assert read_numbers(read_table(path), "x") == [1.234]
    path.write_text("x;y\n1.234;5\n")
    with pytest.raises(LendwoodError, match="two ways"):
        read_numbers(read_table(path), "x")


def test_a_cell_with_the_other_mark_is_an_error():
    with pytest.raises(LendwoodError, match=r"row 3.*'1,5'.*decimal point"):
        numbers("0.5", "2.5", "1,5")


def test_infinities_and_marks_are_missing_and_counted():
    cells = ["1.2", "inf", "-Infinity", "#DIV/0!", "--", "N/A", "NULL", "\\N", None, " ", "NaN"]
    parsed = parse_numbers(read_table({"x": cells}), "x")
    np.testing.assert_array_equal(parsed.values, [1.2] + [np.nan] * 10)
    assert (list(parsed.infinite), list(parsed.marked)) == ([1, 2], [3, 4, 5, 6, 7])
    assert len(parsed.unreadable) == 0


@given(
    st.lists(st.decimals(-(10**12), 10**12, places=2), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["-{}", "({})", "{}-", "−{}", "-¥{}", "{} €-"]),
)
def test_any_amount_in_any_style_is_exactly_rounded(amounts, marks, negative):
    digits = [f"{abs(amount):,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    texts = [negative.format(d) if a < 0 else d for a, d in zip(amounts, digits, strict=True)]
    assert numbers(*texts) == list(map(float, amounts))
