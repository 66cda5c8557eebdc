import ast
import re
from collections import Counter
from pathlib import Path

import lendwood
from tests.source import CODE, PACKAGE, TREES


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name.lstrip("_")
        for tree in TREES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_command_line_spells_a_flag():
    def flags(text):
        text = re.sub(r"<style>.*?</style>|style=\"[^\"]*\"", "", text, flags=re.S)
        return re.findall(r"(?<![\w-])--[a-z]", text)

    assert flags(CODE["cli/app.py"])
    assert [name for name, text in CODE.items() if flags(text) and name[:4] != "cli/"] == []


def test_editors_see_the_names_that_are_exported():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text())
    homes = {n.names[0].name: n.module for n in stub.body if isinstance(n, ast.ImportFrom)}
    assert homes == {name: getattr(lendwood, name).__module__ for name in lendwood.__all__}


def test_the_architecture_page_lists_the_folders_in_their_order_of_imports():
    root = Path(__file__).parents[1]
    page = (root / "docs" / "architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| (`\w+/`.*?) \|", page, re.M)
    layers = re.search(r"layers = \[(.*?)\]", (root / "pyproject.toml").read_text(), re.S)[1]
    expected = [set(re.findall(r"\w+", layer)) for layer in re.findall('"(.*)"', layers)]
    assert [set(re.findall(r"\w+", row)) for row in rows] == expected[:0:-1]
