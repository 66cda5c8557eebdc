import subprocess
import sys

import openpyxl
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from tests.panels import firms

EARLIER = "pd,grade,decision,flags\n0.5,C,refuse,\n"


@pytest.fixture(scope="module")
def model():
    grades = {"good": 0.1, "fair": 0.4, "poor": 1}
    return lendwood.train(firms(), risky=1, method="rs", cutoff=0.4, grades=grades, lang="zh")


def test_a_new_process_gives_the_same_output(model, cli, tmp_path):
    data = firms(50, seed=2).with_columns(pl.col("debt").shift(2))
    data.write_csv(tmp_path / "in.csv")
    model.save(tmp_path / "m")
    run = cli("score", "m", "in.csv", "-o", "out.parquet")
    assert run.stdout.endswith(" flagged.\nWrote out.parquet.\n")
    scored = pl.read_parquet(tmp_path / "out.parquet")
    assert scored.equals(model.score(data))
    assert set(scored["grade"]) == {"good", "fair", "poor"}
    assert "典型值" in scored["reason_1"].drop_nulls()[0]


def test_a_folder_of_parts_streams_to_the_result_of_one_batch(model, tmp_path):
    data, folder = firms(900, seed=3), tmp_path / "book"
    folder.mkdir()
    for number, part in enumerate(data.iter_slices(300)):
        part.write_parquet(folder / f"{number}.parquet")
    tally = lendwood.score(model, folder, tmp_path / "out.parquet")
    expected = model.score(data)
    assert pl.read_parquet(tmp_path / "out.parquet").equals(expected)
    assert (tally.rows, tally.refused) == (900, (expected["pd"] >= 0.4).sum())


def test_a_late_typo_leaves_the_earlier_output_unless_skipped(model, tmp_path):
    data = firms(1200).with_columns(pl.col("debt").cast(pl.String))
    data[1098, "debt"] = "0.4o"
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    data.write_csv(source)
    output.write_text(EARLIER)
    with pytest.raises(LendwoodError, match=r"row 1100, column 'debt'.*skip_bad_rows=True"):
        lendwood.score(model, source, output)
    assert output.read_text() == EARLIER
    tally = lendwood.score(model, source, output, skip_bad_rows=True)
    assert (tally.skipped, tally.flagged) == (1, 1)
    assert pl.read_csv(output, infer_schema=False)["pd"].is_null().arg_true().to_list() == [1098]


def test_the_model_is_never_overwritten(model, tmp_path):
    model.save(tmp_path / "m.csv")
    with pytest.raises(LendwoodError, match="is an input"):
        lendwood.score(tmp_path / "m.csv", firms(5), tmp_path / "m.csv")


def test_scoring_imports_nothing_slow(model, tmp_path):
    model.save(tmp_path / "m")
    firms(5).write_csv(tmp_path / "in.csv")
    script = "import lendwood, sys; lendwood.score('m', 'in.csv', 'o.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "polars" in loaded.split()
    assert not {"scipy.special", "scipy.stats", "sklearn", "pandas"} & set(loaded.split())


def test_a_workbook_that_the_user_has_added_to_is_not_replaced(tmp_path):
    model, path = lendwood.train(firms(200), risky=1, method="scorecard"), tmp_path / "out.xlsx"
    lendwood.score(model, firms(20), path)
    book = openpyxl.load_workbook(path)
    book.create_sheet("Minutes")
    book.save(path)
    with pytest.raises(lendwood.LendwoodError, match="overwrite"):
        lendwood.score(model, firms(20), path)
