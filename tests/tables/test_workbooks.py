import pytest
import xlsxwriter
import xlwt

from lendwood import LendwoodError
from lendwood.requests.data import ReadOptions
from lendwood.tables.read import read_table
from tests.workbooks import write_book

ROWS = [["firm", "year", "ratio"], [35, 2022, 1.5], [2415, 2023, 2.5], [600000, 2023, 0.5]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def with_formula(path, result):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
        sheet.write_formula(2, 2, "=5/2", None, result)
    return path


def test_a_formula_counts_only_once_it_is_calculated(path):
    assert read_table(with_formula(path, 2.5)).frame["ratio"][1] == 2.5
    problem = r"row 3 has a formula in column 'ratio' that was never calculated"
    with pytest.raises(LendwoodError, match=problem):
        read_table(with_formula(path, 0))
    with pytest.raises(LendwoodError, match=problem):
        read_table(write_book(path, a=[*ROWS[:2], [2415, 2023, "=5/2"]]))
    assert len(read_table(write_book(path, a=ROWS, b=[["=1+1"]]))) == 3


def test_one_calculated_formula_vouches_for_no_other_column(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ROWS[0])
        sheet.write_row(1, 0, [35, 2022, "=5/2"])
        sheet.write_formula(1, 1, "=2021+1", None, 2022)
    with pytest.raises(LendwoodError, match="column 'ratio' that was never calculated"):
        read_table(path)


def test_ids_are_read_as_the_sheet_shows_them(path):
    def dress(sheet):
        for cell in sheet["A"]:
            cell.number_format = "000000"
        sheet.merge_cells("A2:A3")

    assert read_table(write_book(path, dress, a=ROWS)).frame["firm"].to_list() == [
        *("000035", "000035", "600000")
    ]
    book, padded = xlwt.Workbook(), xlwt.easyxf(num_format_str="000000")
    sheet = book.add_sheet("a")
    sheet.write_merge(1, 2, 0, 0, 35, padded)
    for row, column, cell in [(0, 0, "firm"), (0, 1, "ratio"), (1, 1, 1.5), (2, 1, 2.5)]:
        sheet.write(row, column, cell)
    book.save(path.with_suffix(".xls"))
    assert read_table(path.with_suffix(".xls")).frame.rows() == [("000035", 1.5), ("000035", 2.5)]


def test_a_merged_amount_is_not_counted_twice(path):
    table = read_table(write_book(path, lambda sheet: sheet.merge_cells("C2:C3"), a=ROWS))
    assert table.frame["ratio"].to_list() == [1.5, None, 0.5]


def test_an_id_that_excel_has_rounded_is_refused(path):
    rows = [ROWS[0], ["91110000MA001234X5", 2023, 1.5], [911100001234567890, 2023, 2.5]]
    with pytest.raises(LendwoodError, match=r"row 3 has an id in column 'firm'.*15 digits"):
        read_table(write_book(path, a=rows))


def test_several_sheets_make_one_table(path):
    south = [["South"], ["ratio", "firm", "year"], ["0.7x", 7, 2023]]
    write_book(path, north=ROWS, notes=[["Made by us"]], south=south, blank=[])
    assert read_table(path).omitted.sheets_left == ("notes", "south")
    for sheets in ("all", ["north", 3]):
        table = read_table(path, ReadOptions(sheet=sheets))
        assert table.frame["firm"].to_list() == [35, 2415, 600000, 7]
        assert table.omitted.sheets_left == ("notes",)
        assert str(table.place(3)).endswith("sheet 'south', row 3")
    write_book(path, north=ROWS, south=[["firm", "year", "Ratio (%)"], [7, 2023, 70]])
    with pytest.raises(LendwoodError, match="only one of the sheets 'north', 'south'"):
        read_table(path, ReadOptions(sheet="all"))
