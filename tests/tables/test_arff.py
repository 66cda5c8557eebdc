from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lendwood import LendwoodError
from lendwood.tables.read import read_table

HEADER = """% A comment
@RELATION 'a book'

@attribute 'current ratio' REAL % another
@attribute sector {零售, 'steel, rolled', "it\\'s", '?'}
@attribute filed date "yyyy-MM-dd'T'HH:mm"
@attribute 状态{正常,违约}
@data
"""
WEKA_EXAMPLES = Path("/usr/share/doc/weka/examples")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "book.arff").write_bytes(text.encode())
        return read_table(tmp_path / "book.arff")

    return read


def test_quotes_comments_sparse_rows_weights_and_dates(read):
    table = read(
        HEADER + "1.5, 'steel, rolled', 2024-03-31T08:30, 违约, {2}\n"
        "% between rows\n"
        "?\t'?'\t?\t正常 % after a row\r\n"
        "{1 'it\\'s', 3 违约} {0.5}\n"
        "{}\n"
    )
    assert table.frame.columns == ["current ratio", "sector", "filed", "状态"]
    assert table.frame.rows() == [
        (1.5, "steel, rolled", datetime(2024, 3, 31, 8, 30), "违约"),
        (None, "?", None, "正常"),
        (0.0, "it's", datetime(1970, 1, 1), "违约"),
        (0.0, "零售", datetime(1970, 1, 1), "正常"),
    ]
    assert table.frame.schema["状态"] == pl.Enum(["正常", "违约"])
    assert list(table.weight) == [2, 1, 0.5, 1]
    assert list(table.row_numbers) == [9, 11, 12, 13]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1.5x,零售,?,正常", "row 9, column 'current ratio': '1.5x' is not a number"),
        (HEADER + "1,food,?,正常", "column 'sector': 'food' is not one of the values"),
        (HEADER + "1,零售,2024,正常", "'2024' is not a date"),
        (HEADER + "1,零售,正常", "row 9 has 3 values for 4 attributes"),
        (HEADER + "1,'零售,?,正常", "quote that is not closed"),
        (HEADER + "{3 违约, 0 1}", "index '0', which is out of order"),
        (HEADER + "1,零售,?,正常,{x}", "weight 'x'"),
        (HEADER, "no data rows"),
        (HEADER.replace("@data", ""), "no @data line"),
        ("@attribute bag relational\n", "type 'relational'"),
        ("@attribute a real\n@attribute a real\n", "row 2 declares 'a' a second time"),
    ],
    ids=range(11),
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(LendwoodError, match=message):
        read(text)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.floats(allow_nan=False), st.text("a ,%{}?'\"\\\n中")), min_size=1))
def test_any_float_and_any_quoted_text_come_back_exactly(read, rows):
    def quote(text):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    lines = "".join(f"{number!r},{quote(text)}\n" for number, text in rows)
    table = read("@relation r\n@attribute x numeric\n@attribute s string\n@data\n" + lines)
    assert table.frame.rows() == rows


@pytest.mark.parametrize("name", ["labor", "credit-g", "ionosphere", "vote"])
def test_wekas_examples_agree_with_scipy(name):
    from scipy.io import arff

    path = WEKA_EXAMPLES / f"{name}.arff"
    if not path.exists():
        pytest.skip("Debian's weka package is not installed")
    expected, _ = arff.loadarff(path)
    for column, field in zip(read_table(path).frame, expected.dtype.names, strict=True):
        if column.dtype == pl.Float64:
            np.testing.assert_array_equal(column.to_numpy(), expected[field])
        else:
            assert [cell or "?" for cell in column] == [c.decode() for c in expected[field]]


def test_the_polish_file_is_exactly_rounded(shared):
    path = shared / "data/raw/polish-5year.arff"
    lines = path.read_text().partition("@data")[2].split()
    expected = [[float(c.replace("?", "nan")) for c in line.split(",")[:-1]] for line in lines]
    np.testing.assert_array_equal(read_table(path).frame.drop("class").to_numpy(), expected)
