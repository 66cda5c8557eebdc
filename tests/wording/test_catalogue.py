"""Every language says the same things, and the code asks for just those."""

import ast
import re
from string import Formatter

import pytest

from lendwood.cli.commands import COMMANDS
from lendwood.requests.declaration import declared
from lendwood.wording.catalogue import FOLDER, LANGUAGES, entries
from tests.source import CODE, TREES


def catalogue(lang):
    topics = (path.stem for path in (FOLDER / lang).glob("*.toml"))
    return {id: text for topic in topics for id, text in entries(lang, topic).items()}


def fields(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


ENGLISH = catalogue("en")


@pytest.mark.parametrize("lang", sorted({*LANGUAGES, "zh"} - {"en"}))
def test_each_language_has_the_same_ids_and_fields(lang):
    assert {id: fields(text) for id, text in catalogue(lang).items()} == {
        id: fields(text) for id, text in ENGLISH.items()
    }


def test_no_chinese_entry_is_left_in_english():
    sentences = catalogue("zh").values()
    assert [text for text in sentences if re.search(r"\b[a-z]+ [a-z]+ [a-z]+ [a-z]+", text)] == []


@pytest.mark.parametrize(
    ("lang", "rivals"),
    [("en", "Alert|Caution|cutoff |backtest"), ("zh", "风险暴露|返回检验|注意|截断点|临界值")],
)
def test_each_thing_has_one_term(lang, rivals):
    assert [id for id, text in catalogue(lang).items() if re.search(rivals, text)] == []


def test_the_options_and_commands_that_sentences_name_exist():
    options = {entry.name for command in COMMANDS.values() for entry in command.entries}
    named = {name.partition("=")[0] for text in ENGLISH.values() for name in fields(text)}
    assert {name[1:] for name in named if name[0] == "@"} <= options
    assert {name[1:] for name in named if name[0] == "$"} <= set(COMMANDS)


def test_every_option_has_a_label_and_help():
    names = {entry.name for command in COMMANDS.values() for entry in declared(command.request)}
    assert {f"options.{name}.{part}" for name in names for part in ("label", "help")} <= set(
        ENGLISH
    )


def test_each_message_in_the_code_gives_the_fields_of_its_sentence():
    checked = 0
    for name, tree in TREES.items():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            maker = getattr(call.func, "id", "")
            if maker not in ("Message", "LendwoodError", "Finding"):
                continue
            if isinstance(call.args[-1], ast.Constant):
                id = "findings." * (maker == "Finding") + call.args[-1].value
                wanted = {field for field in fields(ENGLISH[id]) if field[0] not in "@$"}
                given = {keyword.arg for keyword in call.keywords}
                assert None in given or given == wanted, (name, id)
                checked += 1
    assert checked > 200


def test_every_sentence_is_used():
    """The last part of its id stands somewhere in the code, unless the code puts it together."""
    names = set(re.findall(r"\w+", " ".join(CODE.values())))
    built = r"terms\.|accounts\.guide|service\.status|findings\.(score|column)_"
    built += r"|options\.not_|commands\.needs_|\w+\.folds_|report\.\w+_figure"
    unused = [id for id in ENGLISH if id.rpartition(".")[2] not in names]
    assert [id for id in unused if not re.match(built, id)] == []
