"""The sentences of each language. The id `tables.empty` is the key `empty` of tables.toml."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
DEFAULT_LANGUAGE = "en"
LANGUAGES = tuple(sorted(path.parent.name for path in FOLDER.glob("*/terms.toml")))


@cache
def entries(lang: str, topic: str) -> dict[str, str]:
    """One file's sentences by id. Files are read on first use, which keeps the start quick."""
    path = FOLDER / lang / f"{topic}.toml"
    return dict(_flat(topic, tomllib.loads(path.read_text("utf-8")))) if path.is_file() else {}


def _flat(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, entry in table.items():
        if isinstance(entry, dict):
            yield from _flat(f"{prefix}.{key}", entry)
        else:
            yield f"{prefix}.{key}", entry
