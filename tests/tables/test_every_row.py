"""No firm is lost among totals and notes, and none of those becomes a firm."""

import csv
import warnings

import numpy as np
import pytest

import lendwood
from lendwood import LendwoodWarning
from lendwood.tables import delimited_file
from lendwood.tables.read import read_table
from tests.panels import firms
from tests.workbooks import write_book

HEADER = ["firm", "R1", "debt", "noise", "sector", "exposure"]


def applicants(count, seed=2):
    amounts = np.random.default_rng(seed).integers(10_000, 900_000, count).tolist()
    rows = firms(count, seed).drop("risky").rows()
    return [
        [f, *(round(x, 4) for x in xs), s, a] for (f, *xs, s), a in zip(rows, amounts, strict=True)
    ]


def summary(name, rows, how=sum):
    return [name, *(None if j == 4 else round(how([r[j] for r in rows]), 4) for j in range(1, 6))]


@pytest.fixture(params=["csv", "xlsx"])
def save(request, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited_file, "BLOCK_CHARACTERS", 4000)

    def save(rows):
        path = tmp_path / f"in.{request.param}"
        if request.param == "xlsx":
            return write_book(path, loans=[HEADER, *rows])
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
        return path

    return save


A, B = applicants(150), applicants(130, seed=3)
_ = None
LAYOUTS = {
    "sums": [*A, *B, summary("Total", A + B)],
    "means": [*A, *B, summary("Average", A + B, lambda xs: sum(xs) / len(xs))],
    "nameless": [*A, *B, summary(_, A + B)],
    "on top": [summary("All firms, total", A + B), *A, *B],
    "by group": [
        *A,
        summary("North total", A),
        *B,
        summary("华南合计", B),
        summary("Total", A + B),
    ],
    "one stale amount": [*A, *B, ["TOTAL exposure", _, _, _, _, 453154000]],
    "pasted before a loan was deleted": [*A, *B, summary("Total", [*A, *B, A[0]])],
    "under any name": [*A, *B, summary("Gesamt", A + B)],
    "of scattered rows": [*A, *B, summary("Subtotal CORE-03", A[::3])],
    "under a note": [*A, *B, [], ["Unaudited"], summary("Total", A + B)],
    "pages": [*A, [], ["Page two"], HEADER, *B],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_is_a_firm_or_is_accounted_for(save, layout):
    table = read_table(save(LAYOUTS[layout]))
    assert table.frame["firm"].to_list() == [row[0] for row in A + B]
    omitted = table.omitted
    assert len(table) + len(omitted.passed_over) + omitted.empty_rows == len(LAYOUTS[layout])


@pytest.mark.parametrize("name", ["Total", "Total Logistics Ltd", "联合计算机", "Mean", _])
def test_a_firm_may_be_named_like_a_total(save, name):
    odd = [name, *B[0][1:]]
    for rows in ([odd, *A], [A[0], odd], [*A, odd]):
        assert len(read_table(save(rows))) == len(rows)
    assert len(read_table(save([*A, odd, summary("Total", [*A, odd])]))) == len(A) + 1


@pytest.mark.parametrize(
    "rows",
    [
        [["TotalEnergies", 1.5, _, _, _, 5000]],
        [["来源科技有限公司", 0.8, _, _, _, _]],
        [[], ["F2x000999", *[_] * 5], B[0]],
    ],
)
def test_a_firm_with_few_figures_is_no_total_note_or_heading(save, rows):
    assert len(read_table(save([*A, *rows]))) == len(A) + sum(map(bool, rows))


@pytest.mark.parametrize(
    ("lines", "message"),
    [('"C,3,4"\nD,5,6', "row 3 has 1 cells"), ('"C,3,4\nD,5,6\nE",7,8', "row 3 has a quote")],
)
def test_stray_quotes_swallow_no_firm(tmp_path, lines, message):
    (tmp_path / "in.csv").write_text(f"firm,x,y\nA,1,2\n{lines}\nF,9,1\nG,2,3\n")
    with pytest.raises(lendwood.LendwoodError, match=message):
        read_table(tmp_path / "in.csv")


@pytest.mark.parametrize("header", ["months,debt,risky", "audited,days_late,quick"])
def test_utf_8_after_a_long_plain_start_is_not_misread(tmp_path, header):
    lines = f"{header}\n" + "12,0.5,true\n" * 30_000 + "1,2,é\n"
    (tmp_path / "in.csv").write_text(lines, "utf-8")
    assert read_table(tmp_path / "in.csv").frame[-1, -1] == "é"


@pytest.fixture(scope="module")
def model():
    return lendwood.train(firms(), risky=1, method="scorecard")


def test_a_firm_that_gives_only_words_is_referred(save, model):
    scored = model.score(save([["NewCo", "pending", "pending", "pending", _, _], *A]))
    assert len(scored) == len(A) + 1
    assert scored.select("firm", "pd", "decision").row(0) == ("NewCo", None, "refer")


def test_python_and_the_terminal_say_what_was_passed_over(save, model, cli, tmp_path):
    path = save([*A, ["Empty Ltd", *[_] * 5], ["TOTAL exposure", _, _, _, _, 453154000]])
    with pytest.warns(LendwoodWarning, match="row 153 .a total.*TOTAL exposure") as caught:
        tally = lendwood.score(model, path, tmp_path / "out.csv")
    assert caught[0].filename == __file__
    assert (tally.rows, tally.skipped, tally.omitted.passed_over[0].row) == (151, 1, 153)
    assert tally.approved + tally.referred + tally.refused == tally.rows
    with warnings.catch_warnings(action="error", category=LendwoodWarning):
        model.score(path, log=lambda line: None)
    model.save(tmp_path / "m")
    run = cli("score", "m", path, "-o", "out.csv")
    assert "Passed over row 153" in run.stderr
    assert "referred (1 without a PD)" in run.stdout
    book = lendwood.portfolio(tmp_path / "out.csv", log=lambda line: None)
    assert book.loans["exposure"].sum() == sum(row[-1] for row in A)
