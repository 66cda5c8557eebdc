import shlex

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.workflows.demo.simulated import simulate_book
from lendwood.workflows.demo.steps import FILES


def test_the_demo_tells_the_whole_story(tmp_path, cli):
    printed = cli("demo").stdout
    folder = tmp_path / "lendwood-demo"
    commands = [shlex.split(line)[2:] for line in printed.splitlines() if line.startswith("$ ")]
    assert [words[0] for words in commands] == [
        "indicators",
        "compare",
        "train",
        "score",
        "portfolio",
        *("indicators", "train", "indicators", "score"),
        "price",
    ]
    assert printed.endswith("lendwood app lendwood-demo\n")
    assert len(printed.splitlines()) < 45
    assert "SME-2001, known only by its invoices: PD" in printed
    assert "simulated" in printed
    assert str(folder) in printed
    assert {path.name for path in folder.glob("[!.]*")} == set(FILES)
    assert lendwood.load(folder / "model.lendwood").schema.names[:19] == [
        *(f"R{n}" for n in range(1, 19)),
        "leverage",
    ]

    scored = (folder / "scored.csv").read_bytes()
    cli(*commands[3])
    assert (folder / "scored.csv").read_bytes() == scored
    cli("score", folder / "model.lendwood", folder / "indicators.csv", "-o", "history.csv")
    assert pl.read_csv(tmp_path / "history.csv")["pd"].is_between(0, 1).sum() > 2000


def test_the_demo_replaces_only_its_own_unchanged_files(tmp_path):
    def inputs_only(step):
        pass

    (tmp_path / "notes.txt").write_text("mine")
    lendwood.demo(tmp_path, inputs_only)
    lendwood.demo(tmp_path, inputs_only)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    for name in ("scored.csv", "links.csv"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(LendwoodError, match=f"{name} is not as the demo left it"):
            lendwood.demo(tmp_path, inputs_only)
        assert (tmp_path / name).read_text() == "mine"


def test_the_simulated_statements_add_up():
    book = simulate_book()
    parts = pl.col("cash") + pl.col("receivables") + pl.col("inventory")
    sound = (parts <= pl.col("current_assets") + 2) & (
        pl.col("equity") + pl.col("current_liabilities") <= pl.col("total_assets")
    )
    assert book.statements.select(sound.all()).item()
    assert book.statements.equals(simulate_book().statements)
