import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lendwood import LendwoodError
from lendwood.requests.data import ReadOptions
from lendwood.tables import delimited_file, limits
from lendwood.tables.read import read_chunks, read_table

NAMES = ["证券代码", "行业", "流动比率", "staff", "状态"]
ROWS = [
    ["002415", "制造业", "1.25", "12", "正常"],
    ["2415", "批发和零售业", "0.5", "7", "违约"],
    ["600000", "制造业", "-3.5", "120", "正常"],
]
HEADER = ",".join(NAMES) + "\n"
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = HEADER + BODY
reusing_tmp_path = settings(max_examples=60, suppress_health_check=list(HealthCheck))


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "book.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options), keep_text=True)

    return read


SAVED_AGAIN = {
    "gbk": CLEAN.encode("gbk"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode("gbk")),
    "semicolons": CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "".join("".join(f"{c:>12}" for c in r) + " \n" for r in [NAMES, *ROWS]),
    "section line": CLEAN.replace("违约\n", "违约\n\n\nLoans outside the policy\n"),
    "joined end to end": CLEAN.replace("违约\n", "违约\n\ufeff" + HEADER),
    "bars": CLEAN.replace(",", "|"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "quotes after spaces": "".join(", ".join(f'"{c}"' for c in r) + "\n" for r in [NAMES, *ROWS]),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "中小企业样本,,,,\n,,,,\n" + CLEAN,
    "details": "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
    "title with commas": "Loans, by firm, sector, and year, 2024\n\n" + CLEAN,
    "group names": "firm,firm,ratios,ratios,outcome\n" + CLEAN,
    "merged header": "证券代码,行业,指标,,状态\n,,流动比率,staff,\n".replace("指标", "流动比率")
    + BODY,
    "csmar": HEADER + "代码,行业名称,比率,人数,状态名\n没有单位,没有单位,元,人,没有单位\n" + BODY,
    "no units": HEADER + ",,-,-,\n" + BODY,
    "one unit": HEADER + ",,$,-,\n" + BODY,
    "empty rows": CLEAN.replace("违约\n", "违约\n\n,,,,\n   \n") + "\n,,,,\n",
    "source note": CLEAN + "\n\n数据来源：Wind,,,,\n",
    "note with commas": CLEAN + "Source: annual reports, CSMAR, own work\n",
    "plain note": CLEAN + "\nUnaudited\n",
    "total": CLEAN + "合计,,-1.75,139,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_a_file_saved_another_way_reads_as_the_clean_one(read, way):
    table = read(SAVED_AGAIN[way])
    assert table.frame.columns == NAMES
    assert table.frame.rows() == list(map(tuple, ROWS))


def test_what_was_passed_over_is_named_and_rows_keep_their_numbers(read):
    table = read("Title\n\n" + CLEAN.replace("违约\n", "违约\n\n") + "Source: us\n")
    assert (table.header_row, list(table.row_numbers)) == (3, [4, 5, 7])
    assert tuple(map(str, table.omitted.notes)) == (
        "Passed over row 1 (above the header): 'Title'.",
        "Passed over row 8 (below the data): 'Source: us'.",
        "Passed over 1 empty row.",
    )


@pytest.mark.parametrize(
    "row", ["Acme Trading Ltd,,,,", "000001,,,,", "Total,制造业,1.5,3,正常", "Acme,--,N/A,--,"]
)
def test_a_sparse_or_oddly_named_firm_is_still_a_row(read, row):
    assert len(read(f"{CLEAN}{row}\n")) == len(read(f"{HEADER}{row}\n{BODY}")) == 4


def test_a_typo_in_the_first_row_is_not_taken_for_units(read):
    assert len(read("firm,ratio,status\nA,abc,good\nB,1.5,bad\nC,2.5,bad\n")) == 3


def test_blank_and_repeated_names(read):
    assert read(",cash,cash\n0,1,2\n").frame.columns == ["column 1", "cash", "cash (2)"]
    assert read("0,1,2\n0.5,1,2\n").frame.columns == ["0", "1", "2"]


def test_gbk_that_starts_far_down_is_read_or_refused_but_never_garbled(read):
    near, far = (
        ("a,b\n" + "x,1.5\n" * n + "批发和零售业,2.5\n").encode("gbk") for n in (9_000, 90_000)
    )
    assert read(near).frame["a"][-1] == read(far, encoding="gbk").frame["a"][-1] == "批发和零售业"
    with pytest.raises(LendwoodError, match="Name its encoding"):
        read(far)


@reusing_tmp_path
@given(
    st.text(st.characters(categories=["L", "Sm", "Sc"], min_codepoint=128), min_size=1, max_size=3)
)
def test_valid_utf8_is_never_misread(read, word):
    assert read(f"firm,ratio\nA{word},1.5\nB,2.5\n").frame["firm"][0] == f"A{word}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (HEADER, "has no data rows"),
        ("1.5,2.5,0\n3.5,1.5,1\n", "row 1 holds data where column names belong"),
        ("x,62.5,rent,bad\ny,40.5,own,good\n", "Add a header row"),
        ("x,rent,bad\ny,own,good\nx,rent,good\ny,own,bad\n", "Add a header row"),
        (CLEAN + "7,制造业,1.5", "row 5 has 3 cells where the header has 5"),
        (HEADER + "7,1.5,3,正常\n" + BODY, "row 2 has 4 cells where the header has 5"),
        (CLEAN + "7,制造业,1,500,3,正常\n" + BODY, "row 5 has 6 cells where the header has 5"),
        (HEADER + '7,"制造业,1,3,正常\n' + BODY, "row 2 has a quote that is not closed"),
        ("a,b\n1," + "x" * 100_001, "row 2, column 'b'.*limit of 100,000 characters"),
        ("a,b\n1," + "x" * 200_000, "row 2.* limit of 100,000 characters"),
        (",".join(f"c{i}" for i in range(5001)), "limit of 5,000 columns"),
        ("<html><table><tr><td>1", "web page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged gzip"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(LendwoodError, match=message):
        read(content)


def test_a_named_encoding_is_used_and_checked(read):
    assert read("a,b\nЖук,1\n".encode("cp1251"), encoding="cp1251").frame["a"][0] == "Жук"
    with pytest.raises(LendwoodError, match=r"not utf-8 text.*encoding="):
        read(CLEAN.encode("gbk"), encoding="utf-8")
    with pytest.raises(LendwoodError, match="no text encoding named 'klingon'"):
        read(CLEAN, encoding="klingon")


def test_limits_on_size(read, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_UNPACKED_BYTES", 100_000)
    with pytest.raises(LendwoodError, match="bytes unpacked"):
        read(gzip.compress(b"a,b\n" + b"1,2\n" * 100_000))
    monkeypatch.setattr(limits, "FILE_BYTES", 50)
    with pytest.raises(LendwoodError, match="limit of 50 bytes"):
        read(CLEAN)


def test_every_chunk_has_the_decimal_mark_that_only_the_last_row_shows(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited_file, "BLOCK_CHARACTERS", 2000)
    path = tmp_path / "book.csv"
    path.write_text("a;b\n" + "1,234;x\n" * 2000 + "0,5;y\n")
    chunks = list(read_chunks(path))
    assert len(chunks) > 5
    assert {chunk.decimal for chunk in chunks} == {","}


@pytest.mark.parametrize(
    ("late_row", "message"),
    [("7,1.5", "row 402 has 2 cells"), ("7,1.5,2,x", "row 402 has 4 cells")],
)
def test_a_misfit_far_down_is_found_on_the_fast_path(tmp_path, late_row, message):
    path = tmp_path / "book.csv"
    path.write_text("id,a,b\n" + "1,0.5,x\n" * 400 + f"{late_row}\n" + "1,0.5,x\n" * 100)
    with pytest.raises(LendwoodError, match=message):
        read_table(path)


@pytest.mark.parametrize("late_row", ["002415,0.25,", "002415,N/A,x", "\n,,\n1,2,x", '1, "2",x'])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_fast_path_reads_what_the_careful_one_does(tmp_path, late_row, line_end):
    path = tmp_path / "book.csv"
    text = "id,a,b\n" + "2415,0.5,x\n" * 400 + f"{late_row}\n" + "1,0.5,x\n"
    path.write_text(text, newline=line_end)
    fast, careful = read_table(path), read_table(path, keep_text=True)
    assert fast.frame.cast(pl.String).rows()[:-2] == careful.frame.rows()[:-2]
    assert fast.frame.drop("a").equals(careful.frame.drop("a"))
    assert (
        fast.frame["a"]
        .cast(float, strict=False)
        .equals(careful.frame["a"].cast(float, strict=False))
    )
    assert list(fast.row_numbers) == list(careful.row_numbers)


@reusing_tmp_path
@given(
    cells=st.lists(st.text('ab1,;"\n\t 中', max_size=6), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t"),
    block=st.integers(1, 400),
)
def test_whatever_the_csv_module_writes_is_read_back(
    tmp_path, monkeypatch, cells, separator, block
):
    monkeypatch.setattr(delimited_file, "BLOCK_CHARACTERS", block)
    rows = [[str(i), cell.lstrip(" "), "0.5", cell.lstrip(" ")] for i, cell in enumerate(cells * 8)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "a", "x", "b"], *rows])
    path = tmp_path / "book.csv"
    path.write_bytes(text.getvalue().encode())
    table = read_table(path, keep_text=True)
    assert table.frame.fill_null("").rows() == list(map(tuple, rows))
    assert list(table.row_numbers) == list(range(2, len(rows) + 2))
