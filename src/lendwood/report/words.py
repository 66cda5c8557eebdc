"""The wording of the pages. Each entry of a table in wording/ is [English, Chinese]."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from lendwood.model.glossary import label
from lendwood.validation.findings import LANGUAGES, Finding, check_language

FOLDER = Path(__file__).with_name("wording")


@cache
def read_wording(table: str, folder: Path = FOLDER) -> dict[str, list[str]]:
    return tomllib.loads((folder / f"{table}.toml").read_text(encoding="utf-8"))


class Words:
    """One page's wording and the common wording, in one language: `words("key", name=value)`."""

    def __init__(self, table: str, lang: str, folder: Path = FOLDER) -> None:
        self.table, self.lang = table, check_language(lang)
        entries = read_wording("common") | read_wording(table, folder)
        self.texts = {key: texts[LANGUAGES.index(lang)] for key, texts in entries.items()}

    def __call__(self, key: str, /, **values: object) -> str:
        return self.texts[key].format(**values)

    def term(self, kind: str, code: str) -> str:
        """The words for a code in a result. One that has none, such as a user's own, stays."""
        return self.texts.get(f"{kind}:{code}", code)

    def finding(self, found: Finding) -> str:
        """Its sentence, with methods and columns called as the page's tables call them."""
        figures = dict(found.figures)
        for key in figures.keys() & {"method", "over"}:
            figures[key] = self.term("method", figures[key])
        if "column" in figures:
            figures["column"] = label(figures["column"], self.lang)
        return replace(found, figures=figures).text(self.lang)
