"""The manual's examples run and print what it shows, and its links and options are real."""

import re
import shutil

import pytest

from docs import refresh
from lendwood.cli.commands import COMMANDS

PAGES = [*refresh.DOCS.parent.glob("README*.md"), *refresh.PAGES]
WITH_EXAMPLES = [page for page in PAGES if re.search("```(sh|python)\n", page.read_text("utf-8"))]


def name_of(page):
    return f"{page.parent.name}/{page.stem}"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    if not shutil.which("bash"):
        pytest.skip("the examples are written for bash")
    refresh.run_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)
def test_examples_run_and_print_what_is_shown(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    text = page.read_text("utf-8")
    if "import onnxruntime" in text:
        pytest.importorskip("onnxruntime")
    assert refresh.shape(refresh.with_real_output(text, tmp_path)) == refresh.shape(text)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_is_what_the_requests_give():
    assert refresh.COMMANDS_PAGE.read_text("utf-8") == refresh.commands_page()


def test_the_manual_names_no_option_that_does_not_exist():
    parameters = [p for command in COMMANDS.values() for p in command.parser().params]
    options = {name for p in parameters for name in p.opts + p.secondary_opts}
    pages = (page for page in PAGES if page.name != "benchmarks.md")
    named = {name for p in pages for name in re.findall(r"--[a-z][\w-]*", p.read_text("utf-8"))}
    assert named - options == {"--help", "--version"}
