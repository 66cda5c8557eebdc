import json

import lendwood

BOOK = "样本\n证券代码;年度;ratio;after;状态\n" + "".join(
    f"{row // 2:06d};{2020 + row % 2};{'' if row % 4 == 0 else f'{row % 7},5'};{row % 3 == 0};"
    f"{'违约' if row % 3 == 0 else '正常'}\n"
    for row in range(40)
)


def test_it_shows_the_reading_the_roles_and_the_leak(cli, tmp_path):
    (tmp_path / "book.csv").write_bytes(BOOK.encode("gbk"))
    shown = " ".join(cli("inspect", "book.csv").stdout.split())
    assert "40 rows (CSV, gb18030, separator ';', decimal comma, header on row 2)" in shown
    assert "证券代码 firm 0.0% 20 different values" in shown
    assert "ratio predictor numeric 25.0% 0.5 to 6.5" in shown
    assert "状态 target 0.0% 正常 (26), 违约 (14)" in shown
    assert "Likely leak: 'after'" in shown
    document = json.loads(cli("inspect", "book.csv", "--ignore", "after", "--json").stdout)
    roles = [column["role"] for column in document["columns"]]
    assert roles == ["firm", "period", "predictor", "left out", "target"]
    assert document["leaks"] == []


def test_it_lists_every_unreadable_column_and_fails(cli, tmp_path):
    (tmp_path / "book.csv").write_text("a,b,y\n1.5,2.5,0\n2.5,x,1\n3..5,1.5,0\n")
    result = cli("inspect", "book.csv", status=1)
    assert "row 4, column 'a': '3..5'" in result.stderr
    assert "row 3, column 'b': 'x'" in result.stderr


def test_a_file_with_no_outcomes_has_no_target(shared):
    result = lendwood.inspect(shared / "data/raw/slovak-bankrupt-manufacture-2013.csv")
    assert [column.kind for column in result.columns] == [None] + ["numeric"] * 63
