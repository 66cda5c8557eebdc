import pandas as pd
import pyreadstat
import pytest

from lendwood import LendwoodError
from lendwood.schema.numbers import read_numbers
from lendwood.tables.read import read_table

DATA = pd.DataFrame({"firm": ["002415", "B", "C"], "ratio": [0.1, None, 9.0], "bad": [1.0, 0, 1]})


@pytest.mark.parametrize(
    ("extension", "writer"), [("sav", "sav"), ("dta", "dta"), ("xpt", "xport")]
)
def test_each_program_s_file_gives_the_same_rows(tmp_path, extension, writer):
    path = tmp_path / f"book.{extension}"
    getattr(pyreadstat, f"write_{writer}")(DATA, path)
    assert read_table(path).frame.rows() == [("002415", 0.1, 1), ("B", None, 0), ("C", 9, 1)]


def test_labels_stand_for_codes_only_if_most_have_one(tmp_path):
    labels = {"bad": {0: "正常", 1: "违约"}, "ratio": {9: "unknown", 8: "refused"}}
    pyreadstat.write_sav(DATA, tmp_path / "book.sav", variable_value_labels=labels)
    assert read_table(tmp_path / "book.sav").frame.row(2) == ("C", 9, "违约")


def test_a_code_without_a_label_changes_no_other_row(tmp_path):
    labels = {"bad": {0: "paid", 1: "lost"}}
    pyreadstat.write_sav(
        DATA.assign(bad=[1.0, 0, 7]), tmp_path / "book.sav", variable_value_labels=labels
    )
    assert read_table(tmp_path / "book.sav").frame["bad"].to_list() == ["lost", "paid", "7"]


def test_stata_s_short_floats_and_categories(tmp_path):
    data = DATA.astype({"ratio": "float32"}).assign(bad=pd.Categorical(["lost", "paid", "lost"]))
    data.to_stata(tmp_path / "book.dta", write_index=False)
    table = read_table(tmp_path / "book.dta")
    assert (read_numbers(table, "ratio")[0], table.frame["bad"][1]) == (0.1, "paid")


@pytest.mark.parametrize("extension", ["sas7bdat", "sav", "dta"])
def test_a_damaged_file_is_named_with_its_program(tmp_path, extension):
    (tmp_path / f"book.{extension}").write_bytes(b"not that kind of file" * 50)
    with pytest.raises(LendwoodError, match=r"as a (SAS|SPSS|Stata) file"):
        read_table(tmp_path / f"book.{extension}")
