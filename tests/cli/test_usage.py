import subprocess
import sys

import pytest

from lendwood.cli.commands import COMMANDS
from lendwood.cli.terminal import WIDTH, cell_width


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian", "no command 'trian'. Did you mean 'train'?"),
        ("train -o m", "This is missing: DATA"),
        ("train a.csv", "This is missing: -o, --output MODEL"),
        ("train a.csv -o m --taget y", "no option '--taget'. Did you mean '--target'?"),
        ("train a.csv -o m --seed x", "--seed needs a whole number"),
        ("train a.csv -o m --seed", "Write this option as: --seed N"),
        ("train my book.csv -o m", "too many arguments"),
    ],
)
def test_a_mistake_is_named(cli, line, message):
    assert message in cli(*line.split(), status=2).stderr


def test_errors_name_options_by_their_flags(cli):
    assert "--jobs cannot be 0" in cli("compare", "a.csv", "--jobs", 0, status=1).stderr
    refusal = cli("train", "a.csv", "-o", "m", "--default-rate", 3, status=1).stderr
    assert refusal.endswith(
        "--default-rate must be above 0.0005 and below 1, not 3. Write 3% as 0.03.\n"
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_help_lists_the_commands_and_fits_the_terminal(cli, lang):
    listed = cli("--lang", lang, "--help").stdout
    assert [line.split()[0] for line in listed.split("\n\n")[2].splitlines()[1:]] == list(COMMANDS)
    lines = cli("train", "--help", "--lang", lang).stdout.splitlines()
    assert max(map(cell_width, lines)) <= WIDTH


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "lendwood", "train", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr.split()
    assert "click" in imported
    assert not {"numpy", "polars", "numba", "rich"} & set(imported)


def test_a_wildcard_in_an_option_stays_as_typed(tmp_path, cli):
    (tmp_path / "firST").mkdir()
    (tmp_path / "loans1.csv").write_text("a,b\n")
    (tmp_path / "loans[1].csv").write_text("x,status\n1,*ST\n2,sound\n")
    assert "*ST (1)" in cli("inspect", "loans[1].csv", "--risky", "*ST").stdout


def test_a_printed_command_is_quoted_for_the_command_prompt(monkeypatch):
    keywords = {"data": "past loans.csv", "risky": ["*ST"], "ratios": False, "output": "模型"}
    monkeypatch.setattr("sys.platform", "win32")
    line = COMMANDS["train"].line(keywords)
    assert line == 'lendwood train "past loans.csv" -o 模型 --risky "*ST" --no-ratios'
