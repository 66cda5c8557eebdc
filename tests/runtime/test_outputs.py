from pathlib import Path

import pytest

import lendwood
from lendwood import CreditModel, LendwoodError
from tests.panels import firms


@pytest.fixture(scope="module")
def model():
    return lendwood.train(firms(), risky=1, method="scorecard")


def train(seed=1, **outputs):
    return lendwood.train(firms(200, seed), risky=1, method="scorecard", **outputs)


def book(model):
    return model.score(firms(20)).with_columns(exposure=100)


WRITERS = {
    "m.lendwood": lambda model, path, **more: model.save(path, **more),
    "m.html": lambda model, path, **more: train(report=path, **more),
    "scored.csv": lambda model, path, **more: lendwood.score(model, firms(5), path, **more),
    "scored.xlsx": lambda model, path, **more: lendwood.score(model, firms(5), path, **more),
    "m.sql": lambda model, path, **more: lendwood.export_model(model, path, **more),
    "m.onnx": lambda model, path, **more: lendwood.export_model(model, path, **more),
    "loans.csv": lambda model, path, **more: lendwood.portfolio(book(model), output=path, **more),
    "folds.csv": lambda model, path, **more: lendwood.compare(
        firms(200), risky=1, method="dt", predictions=path, **more
    ),
    "ratios.csv": lambda model, path, **more: lendwood.indicators(
        {"firm": ["A"], "period": ["2023"], "revenue": [5]}, output=path, **more
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_only_our_own_earlier_output_is_replaced(model, tmp_path, name):
    path, theirs = tmp_path / name, b"firm,pd\nA,0.5\n"
    path.write_bytes(theirs)
    with pytest.raises(LendwoodError, match=r"not an earlier output.*overwrite=True"):
        WRITERS[name](model, path)
    assert path.read_bytes() == theirs
    WRITERS[name](model, path, overwrite=True)
    WRITERS[name](model, path)
    assert path.read_bytes() != theirs
    assert list(tmp_path.iterdir()) == [path]


def test_each_model_has_its_own_report(cli, tmp_path):
    firms(200).write_csv(tmp_path / "in.csv")
    for name in ("sme.v1", "sme.lendwood"):
        cli("train", "in.csv", "--risky", "1", "--method", "dt", "-o", name)
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["sme.html", "sme.v1.html"]


@pytest.mark.parametrize("is_first_run", [True, False])
@pytest.mark.parametrize("failing", ["write", "move"])
def test_a_model_and_its_report_change_together(tmp_path, monkeypatch, failing, is_first_run):
    outputs = {"output": tmp_path / "m.lendwood", "report": tmp_path / "m.html"}
    if not is_first_run:
        train(**outputs)
    before, move = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.replace

    def fail(*_, **__):
        raise PermissionError(13, "Permission denied")

    def move_all_but_the_model(path, target):
        return fail() if target == outputs["output"] else move(path, target)

    if failing == "write":
        monkeypatch.setattr(CreditModel, "save", fail)
    else:
        monkeypatch.setattr(Path, "replace", move_all_but_the_model)
    with pytest.raises((LendwoodError, PermissionError), match="Permission denied"):
        train(seed=2, **outputs)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_unwritable_folder_is_refused_before_the_data_is_read(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)  # since the tests may run as root
    with pytest.raises(LendwoodError, match=r"Cannot write .*m\.lendwood: Permission denied"):
        lendwood.train(tmp_path / "absent.csv", output=tmp_path / "m.lendwood")


def test_too_many_rows_for_a_sheet_are_refused_before_scoring(model, tmp_path, monkeypatch):
    firms(1000).write_csv(tmp_path / "in.csv")
    monkeypatch.setattr("lendwood.tables.write.SHEET_ROWS", 900)
    monkeypatch.setattr("lendwood.tables.delimited_file.BLOCK_CHARACTERS", 10_000)
    monkeypatch.delattr(CreditModel, "results")
    with pytest.raises(LendwoodError, match="limit of 900 rows in an Excel sheet"):
        lendwood.score(model, tmp_path / "in.csv", tmp_path / "out.xlsx")
