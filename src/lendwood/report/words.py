"""The wording of the pages. Each entry of a table in wording/ is [English, Chinese]."""

import tomllib
from functools import cache
from pathlib import Path

from lendwood.errors import LendwoodError

LANGUAGES = ("en", "zh")
FOLDER = Path(__file__).with_name("wording")


@cache
def read_wording(table: str) -> dict[str, list[str]]:
    return tomllib.loads((FOLDER / f"{table}.toml").read_text(encoding="utf-8"))


class Words:
    """One page's wording and the common wording, in one language: `words("key", name=value)`."""

    def __init__(self, table: str, lang: str) -> None:
        if lang not in LANGUAGES:
            raise LendwoodError(f"There is no language {lang!r}. Choose en or zh.")
        self.table, self.lang = table, lang
        entries = read_wording("common") | read_wording(table)
        self.texts = {key: texts[LANGUAGES.index(lang)] for key, texts in entries.items()}

    def __call__(self, key: str, /, **values: object) -> str:
        return self.texts[key].format(**values)
