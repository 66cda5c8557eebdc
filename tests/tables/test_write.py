import codecs
import csv

import openpyxl
import polars as pl
import pytest

from lendwood import LendwoodError
from lendwood.tables.read import read_table
from lendwood.tables.write import write_chunks, write_table

FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl"]
IDS = ["002415", "2415", "913301001234567891"]
FORMULAS = ['=HYPERLINK("x")', "+1+1", "-2+3", "@SUM(A1)", "\t=1", "{=1}", "<r><f>1</f></r>"]


def read_text(tmp_path, text):
    (tmp_path / "in.csv").write_text(text)
    return read_table(tmp_path / "in.csv", keep_text=True)


@pytest.mark.parametrize("extension", FORMATS)
def test_ids_are_unchanged_and_the_bytes_repeat(tmp_path, extension):
    table = read_text(tmp_path, "id,x\n" + "".join(f"{id},-1.5\n" for id in IDS))
    first, second = tmp_path / f"a.{extension}", tmp_path / f"b.{extension}"
    for path in (first, second):
        write_table(table.frame, path, like=table)
    assert read_table(first).frame["id"].to_list() == IDS
    assert first.read_bytes() == second.read_bytes()


def test_a_columns_type_is_decided_over_all_chunks(tmp_path):
    table = read_text(tmp_path, "id,x,n\n2415,1,1\n002415,-0.5,\n")
    write_chunks(table.frame.iter_slices(1), tmp_path / "out.parquet", like=table)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert written.dtypes == [pl.String, pl.Float64, pl.Int64]
    assert written.rows() == [("2415", 1.0, 1), ("002415", -0.5, None)]


def test_formulas_stay_text_in_csv_and_negative_numbers_stay_numbers(tmp_path):
    numbers = ["-3", "-1.5e-3", "-12.5%", "+4", "-1,200", "--", "-0.5"]
    write_table(pl.DataFrame({"=name": FORMULAS, "x": numbers}), tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["'=name", "x"]
    assert [row[0] for row in rows] == [f"'{text}" for text in FORMULAS[:5]] + FORMULAS[5:]
    assert [row[1] for row in rows] == numbers


def test_formulas_stay_text_in_xlsx(tmp_path):
    write_table(pl.DataFrame({"=name": FORMULAS}), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text, "s") for text in ["=name", *FORMULAS]
    ]


def test_numbers_around_a_mark_stay_numbers_in_xlsx(tmp_path):
    table = read_text(tmp_path, "x;y\n-1,5;a\nN/A;b\n")
    write_table(table.frame.with_columns(id=pl.Series([10**17 + 1, 2])), tmp_path / "o.xlsx", table)
    assert list(openpyxl.load_workbook(tmp_path / "o.xlsx").active.values)[1:] == [
        (-1.5, "a", "100000000000000001"),
        ("N/A", "b", 2),
    ]


def test_a_csv_keeps_one_decimal_mark(tmp_path):
    table = read_text(tmp_path, "x;y\n-1,5;a\n")
    write_table(table.frame.with_columns(pd=0.25, flags=pl.lit("")), tmp_path / "out.csv", table)
    assert (tmp_path / "out.csv").read_text() == "x;y;pd;flags\n-1,5;a;0,25;\n"


@pytest.mark.parametrize("texts", [["a", "b"], ["违约", "b"], ["a", "违约"]])
def test_excel_gets_its_byte_order_mark_only_where_it_needs_one(tmp_path, texts):
    write_chunks((pl.DataFrame({"x": [text]}) for text in texts), tmp_path / "out.csv")
    mark = codecs.BOM_UTF8 if "违约" in texts else b""
    assert (tmp_path / "out.csv").read_bytes() == mark + "\n".join(["x", *texts, ""]).encode()


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failure_midway_leaves_the_earlier_file_and_nothing_else(tmp_path, extension):
    def frames():
        yield pl.DataFrame({"x": [1]})
        raise LendwoodError("terms.text", text="a bad row")

    path = tmp_path / f"out.{extension}"
    path.write_text("earlier")
    with pytest.raises(LendwoodError, match="a bad row"):
        write_chunks(frames(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_refusals(tmp_path, monkeypatch):
    monkeypatch.setattr("lendwood.tables.write.SHEET_ROWS", 2)
    with pytest.raises(LendwoodError, match="limit of 2 rows in an Excel sheet"):
        write_table(pl.DataFrame({"x": [1, 2, 3]}), tmp_path / "out.xlsx")
    with pytest.raises(LendwoodError, match="32,767 characters"):
        write_table(pl.DataFrame({"x": ["x" * 40_000]}), tmp_path / "out.xlsx")
    with pytest.raises(LendwoodError, match=r"End its name in \.csv"):
        write_table(pl.DataFrame({"x": [1]}), tmp_path / "out.doc")
