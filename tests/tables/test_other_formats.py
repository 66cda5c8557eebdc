import json
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlwt

from lendwood import LendwoodError
from lendwood.requests.data import ReadOptions
from lendwood.tables import limits, parquet
from lendwood.tables.read import read_chunks, read_table

GRID = [
    ["Stkcd", "Accper", "A001101000", "staff"],
    ["证券代码", "会计期间", "货币资金", "员工人数"],
    ["没有单位", "没有单位", "元", "人"],
    ["002415", "2023-12-31", 1.5, 12],
    [],
    ["2415", "2023-12-31", -0.25, 7],
    [],
    ["数据来源：Wind"],
]
DATA = [("002415", "2023-12-31", 1.5, 12), ("2415", "2023-12-31", -0.25, 7)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_csmar_workbook_that_declares_only_column_a(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "full.xlsx", data=GRID)) as source,
        zipfile.ZipFile(tmp_path / "book.xlsx", "w") as copy,
    ):
        assert b'ref="A1:D8"' in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'ref="A1:D8"', b'ref="A1:A8"'))
    table = read_table(tmp_path / "book.xlsx")
    assert (table.frame.columns, table.frame.rows()) == (GRID[0], DATA)
    assert list(table.row_numbers) == [4, 6]


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate(GRID):
        for column, cell in enumerate(cells):
            sheet.write(row + 1, column + 1, cell)
    book.save(tmp_path / "book.xls")
    assert read_table(tmp_path / "book.xls").frame.rows() == DATA


def test_text_named_xls_is_read_as_text(tmp_path):
    (tmp_path / "export.xls").write_text("a\tb\n1\t2\n")
    assert read_table(tmp_path / "export.xls").frame.rows() == [("1", "2")]


def test_the_choice_of_sheet(tmp_path):
    path = workbook(tmp_path / "book.xlsx", notes=[["Read me"]], data=GRID, more=[["x"], [1]])
    table = read_table(path)
    assert (table.sheet, table.other_sheets) == ("data", ("notes", "more"))
    assert read_table(path, ReadOptions(sheet="More")).frame.rows() == [(1,)]
    assert read_table(path, ReadOptions(sheet=3)).sheet == "more"
    with pytest.raises(
        LendwoodError, match=r"no sheet 'x'. Its sheets are 'notes', 'data', 'more'"
    ):
        read_table(path, ReadOptions(sheet="x"))


def test_late_text_and_errors_in_a_column_of_numbers_are_kept(tmp_path):
    rows = [["x", "day"], *[[1.234, date(2024, 3, 31)]] * 1200, ["1.2.3"], ["#DIV/0!"]]
    table = read_table(workbook(tmp_path / "book.xlsx", data=rows))
    assert table.frame["x"].tail(3).to_list() == ["1.234", "1.2.3", "#DIV/0!"]
    assert (table.decimal, table.frame.schema["day"]) == (".", pl.Date)


def test_true_numbers_follow_the_decimal_comma_of_the_text_beside_them(tmp_path):
    table = read_table(workbook(tmp_path / "book.xlsx", data=[["x"], [1.234], ["0,5"]]))
    assert (table.decimal, table.frame["x"].to_list()) == (",", ["1,234", "0,5"])


def test_workbooks_that_are_damaged_or_too_large(tmp_path, monkeypatch):
    path = workbook(tmp_path / "book.xlsx", data=GRID)
    (tmp_path / "cut.xlsx").write_bytes(path.read_bytes()[:900])
    with pytest.raises(LendwoodError, match="as an Excel workbook"):
        read_table(tmp_path / "cut.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(LendwoodError, match="limit of 50,000,000 cells in a sheet"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(LendwoodError, match="limit of 1,000 bytes unpacked"):
        read_table(path)


def test_a_folder_of_parquet_streams_in_natural_order(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "CHUNK_CELLS", 30)
    folder = tmp_path / "book [1]" / "firm=002415"
    folder.mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    for part in (10, 2):
        pl.DataFrame({"part": [part] * 40, "x": 0.5}).write_parquet(folder / f"part-{part}.parquet")
    assert max(map(len, read_chunks(folder.parent))) <= 10
    table = read_table(folder.parent)
    assert table.frame.rows() == [(2, 0.5, "002415")] * 40 + [(10, 0.5, "002415")] * 40
    assert list(table.row_numbers) == list(range(1, 81))
    pl.DataFrame({"part": [1]}).write_parquet(folder / "part-11.parquet")
    with pytest.raises(LendwoodError, match=r"part-11.parquet has a column 'x'"):
        read_table(folder.parent)


def test_json_lines_with_long_ids_absent_keys_and_mixed_types(tmp_path):
    records = [{"id": 913301001234567891, "x": 1.5}, {"id": 10**20 + 1, "x": "N/A", "late": True}]
    path = tmp_path / "book.jsonl"
    path.write_text("\n\n".join(map(json.dumps, records)))
    assert read_table(path).frame.rows() == [
        ("913301001234567891", "1.5", None),
        ("100000000000000000001", "N/A", True),
    ]
    path.write_text('{"x": 1}\n[1]\n')
    with pytest.raises(LendwoodError, match="row 2 is not a JSON object"):
        read_table(path)


def test_pandas_frames():
    frame = pd.DataFrame(
        {
            "x": [1.5, float("nan")],
            "count": pd.array([None, 3], "Int64"),
            "mixed": [1, "--"],
            "band": pd.Categorical([1, 2]),
            "day": pd.to_datetime(["2024-03-31", None]),
            7: ["a", None],
        },
        index=pd.Index(["002415", "2415"], name="firm"),
    )
    table = read_table(frame)
    assert table.frame.columns == ["firm", "x", "count", "mixed", "band", "day", "7"]
    assert table.frame.rows() == [
        ("002415", 1.5, None, "1", "1", "2024-03-31", "a"),
        ("2415", None, 3, "--", "2", None, None),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.csv", "absent.csv does not exist"),
        (3, "Cannot read data of type int"),
        ({"a": [1], "b": [1, 2]}, "not all of one length"),
        ({"a": 1}, "Column 'a' must be a list"),
        ([], "no data rows"),
    ],
)
def test_sources_that_are_no_table(source, message):
    with pytest.raises(LendwoodError, match=message):
        read_table(source)
