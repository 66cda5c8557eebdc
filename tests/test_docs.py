"""The manual's examples run, and its links and options are real."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lendwood.cli.commands import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run(["lendwood", "demo"], cwd=folder, env=SETTINGS, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    for language, code in examples(page):
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        run = subprocess.run(command, cwd=tmp_path, env=SETTINGS, capture_output=True, text=True)
        assert run.returncode == 0, f"{code}\n{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_names_every_command_and_option():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    commands = {name: command.parser() for name, command in COMMANDS.items()}
    options = {
        o
        for command in commands.values()
        for p in command.params
        for o in p.opts + p.secondary_opts
    }
    assert {o for o in options if o.startswith("--")} - {"--ratios", "--reasons"} == (
        set(re.findall(r"--[a-z][\w-]*", reference)) - {"--help", "--version"}
    )
    assert all(f"## `{name}`" in reference for name in commands)
