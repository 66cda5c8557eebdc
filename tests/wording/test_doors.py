"""One message, in each door's terms and in each language."""

import pickle
import re
import shutil
import subprocess
import sys
from functools import partial

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.cli.commands import COMMANDS
from lendwood.cli.flags import Terminal
from lendwood.service.terms import Page, Query
from lendwood.wording.messages import Message, speaking
from tests.panels import firms
from tests.source import PACKAGE

ENGLISH = re.compile(r"\b[A-Za-z]+ [a-z]{2,} [a-z]{2,}\b")


@pytest.mark.parametrize(
    ("door", "lang", "advice"),
    [
        (None, "en", 'Give dates="dmy" or dates="mdy".'),
        (Terminal(), "en", "Give --dates dmy or --dates mdy."),
        (Query(), "en", "Give ?dates=dmy or ?dates=mdy."),
        (Page(), "en", "Give “Order in dates: day first” or “Order in dates: month first”."),
        (Terminal(), "zh-CN", "请指定 --dates dmy 或 --dates mdy。"),
    ],
)
def test_an_option_is_named_as_the_door_names_it(door, lang, advice):
    with speaking(lang, door):
        assert str(Message("schema.two_orders")).endswith(advice)


def test_users_text_is_never_a_template_or_an_id():
    data = firms(50).rename({"debt": "{@firm} {name}"})
    with pytest.raises(LendwoodError, match=re.escape("'terms.language'") + ".*{@firm} {name}"):
        lendwood.train(data, risky=1, firm="terms.language")


def test_an_error_raised_on_another_thread_is_in_the_language_of_the_call():
    data = firms(50).with_columns(debt=pl.Series(["1.5"] * 49 + ["1..5"]))
    with pytest.raises(LendwoodError, match="不是数字") as caught:
        lendwood.train(data, risky=1, lang="zh", n_jobs=2)
    assert "is not a number" in str(pickle.loads(pickle.dumps(caught.value)))


def test_the_variable_sets_the_language_and_the_option_comes_first(cli, monkeypatch):
    monkeypatch.setenv("LENDWOOD_LANG", "zh_CN.UTF-8")
    assert cli("inspect", "none.csv", status=1).stderr == "错误：none.csv 不存在。\n"
    assert "does not exist" in cli("inspect", "none.csv", "--lang", "en", status=1).stderr
    with pytest.raises(LendwoodError, match="不存在"):
        lendwood.inspect("none.csv")
    monkeypatch.setenv("LENDWOOD_LANG", "xx")
    assert "no language 'xx'" in cli("inspect", "none.csv", status=1).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_mistakes_are_chinese_in_every_command(cli, command):
    assert not ENGLISH.findall(cli(command, "--help", "--lang", "zh").stdout)
    assert cli(command, "--lang=zh", "--nope", status=2).stderr.startswith("错误：没有选项")


def test_a_chinese_run_has_no_english_sentence_and_the_same_values(cli, tmp_path):
    def run(*arguments, status=0):
        result = cli(*arguments, "--lang", "zh", status=status)
        lines = (result.stdout + result.stderr).splitlines()
        assert not [line for line in lines if ENGLISH.search(line)]

    run("demo", "d")
    run("inspect", "d/indicators.csv")
    run("monitor", "d/model.lendwood", "d/indicators.csv", status=0)
    run("recalibrate", "d/model.lendwood", "d/indicators.csv", "-o", "new.lendwood")
    run("export", "d/model.lendwood", "-o", "m.sql")
    assert "R5: 所有者权益为负" in (tmp_path / "d/indicators.csv").read_text("utf-8")
    assert set(pl.read_csv(tmp_path / "d/scored.csv")["decision"]) - {"refer"} == {
        "approve",
        "refuse",
    }


def test_a_new_language_needs_only_its_own_folder(tmp_path):
    copy = partial(shutil.copytree, copy_function=shutil.copyfile)  # Wine 8 lacks CopyFile2
    package = copy(PACKAGE, tmp_path / "lendwood")
    words = copy(package / "wording/en", package / "wording/xx") / "tables.toml"
    words.write_text(words.read_text("utf-8").replace("does not exist", "xx-absent"), "utf-8")
    command = [sys.executable, "-m", "lendwood", "inspect", "none.csv", "--lang", "xx"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr == "Error: none.csv xx-absent.\n"
